#include "engine/train/setup/splits.hpp"

#include <fmt/format.h>

#include "engine/data/holdout.hpp"
#include "engine/model/parts.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

Schema schema_of(const TrainData& data) {
  if (data.from) {
    const Schema& kept = data.from->schema();
    if (!data.schema.classes.empty() && data.schema.classes != kept.classes) {
      throw DataError(fmt::format(
          "the classes are {}, but the model to go on from has {}",
          fmt::join(data.schema.classes, ", "),
          kept.classes.empty() ? "none" : fmt::format("{}", fmt::join(kept.classes, ", "))));
    }
    return kept;
  }
  const RowSource& rows = data.rows;
  if (rows.inputs.columns == 0 || rows.targets.columns == 0) {
    throw DataError("training data: there must be at least one input and one target column");
  }
  const std::size_t classes = data.schema.classes.size();
  return completed(data.schema, rows.inputs.columns, classes > 0 ? classes : rows.targets.columns);
}

}  // namespace

CheckedData checked_data(const TrainData& data, const TrainOptions& options, Workers& workers) {
  const Schema schema = schema_of(data);
  const auto given = [&](const std::optional<RowSource>& rows, std::optional<double> fraction,
                         std::string_view name) -> std::optional<Sample> {
    if (!rows) return std::nullopt;
    if (fraction > 0) {
      throw UsageError(fmt::format("there are {0} rows already; leave out the {0} fraction", name));
    }
    return checked_sample(*rows, schema, fmt::format("{} data", name), workers);
  };
  CheckedData checked{schema,
                      checked_sample(data.rows, schema, "training data", workers),
                      given(data.validation, options.validation, "validation"),
                      given(data.test, options.test, "test"),
                      data.from,
                      data.same_rate};
  if (const double share = options.test.value_or(0); share > 0) {
    checked.test =
        hold_out(checked.rows, schema.classes.size(), share, 1, Purpose::test, options.seed)[0];
    const auto all = static_cast<double>(checked.rows.rows.count());
    checked.rows = checked.rows.without(*checked.test);
    checked.kept_share = static_cast<double>(checked.rows.rows.count()) / all;
  }
  return checked;
}

std::vector<Split> splits_of(const CheckedData& data, const TrainOptions& options,
                             std::size_t members) {
  const double share = std::min(1.0, options.validation.value_or(0) / data.kept_share);
  if (data.validation || share == 0) return {{data.rows, data.validation}};
  std::vector<Split> splits;
  for (Sample& part :
       hold_out(data.rows, data.schema.classes.size(), share,
                options.rotate_validation ? members : 1, Purpose::validation, options.seed)) {
    splits.push_back({data.rows.without(part), std::move(part)});
  }
  return splits;
}

}  // namespace vecprop
