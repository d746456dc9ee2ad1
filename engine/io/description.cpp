#include "engine/io/description.hpp"

#include <fmt/core.h>

#include <utility>

#include "vecprop/names.hpp"

namespace vecprop {
namespace {

std::vector<std::string> names(const Json& description, std::string_view key) {
  std::vector<std::string> result;
  if (!description.contains(key)) return result;
  for (const Json& name : list(description.at(key), key)) {
    result.push_back(word(name, fmt::format("each of {}", key)));
  }
  return result;
}

Scaling scaling(const Json& description, std::string_view key) {
  if (!description.contains(key)) return {};
  const Json& object = description.at(key);
  refuse_unknown_keys(object, std::array<std::string_view, 3>{"center", "spread", "fill"}, key);
  const auto part = [&](std::string_view name) {
    return numbers(member(object, name, key), fmt::format("{}.{}", key, name));
  };
  if (!object.contains("fill")) return {part("center"), part("spread")};
  if (object.size() == 1) return {{}, {}, part("fill")};
  return {part("center"), part("spread"), part("fill")};
}

bool truth(const Json& object, std::string_view key, bool usual) {
  if (!object.contains(key)) return usual;
  expect(object.at(key).is_boolean(), object.at(key), key, "true or false");
  return object.at(key).get<bool>();
}

std::vector<InputColumn> columns(const Json& description) {
  std::vector<InputColumn> result;
  if (!description.contains("columns")) return result;
  for (const Json& object : list(description.at("columns"), "columns")) {
    const std::string place = fmt::format("columns[{}]", result.size());
    refuse_unknown_keys(
        object, std::array<std::string_view, 5>{"name", "kind", "categories", "indicator", "order"},
        place);
    const auto text = [&](std::string_view key) {
      return word(member(object, key, place), fmt::format("{}.{}", place, key));
    };
    result.push_back({text("name"), parse_name<ColumnKind>(text("kind")),
                      names(object, "categories"), truth(object, "indicator", false)});
    if (object.contains("order")) result.back().order = parse_name<DateOrder>(text("order"));
  }
  return result;
}

Json object_of(const InputColumn& column) {
  Json object = {{"name", column.name}, {"kind", name_of(column.kind)}};
  if (!column.categories.empty()) object["categories"] = column.categories;
  if (column.indicator) object["indicator"] = true;
  if (column.order) object["order"] = name_of(*column.order);
  return object;
}

}  // namespace

Json description_of(const Model& model) {
  const ModelParts& parts = model.parts();
  Json description = {{"inputs", parts.schema.inputs}, {"outputs", parts.schema.targets}};
  if (!parts.schema.classes.empty()) description["classes"] = parts.schema.classes;
  for (const InputColumn& column : parts.schema.columns) {
    description["columns"].push_back(object_of(column));
  }
  if (!parts.schema.left_out.empty()) description["left_out"] = parts.schema.left_out;
  if (!parts.schema.missing.empty()) description["missing"] = parts.schema.missing;
  if (!parts.schema.named) description["named"] = false;
  const auto add = [&](const char* key, const Scaling& by) {
    if (!by.center.empty()) description[key] = {{"center", by.center}, {"spread", by.spread}};
    if (!by.fill.empty()) description[key]["fill"] = by.fill;
  };
  add("input_scaling", parts.input_scaling);
  add("output_scaling", parts.output_scaling);
  if (!parts.settings.empty()) description["settings"] = parts.settings;
  return description;
}

Model described_model(std::vector<Network> networks, const Json& description) {
  ModelParts parts{
      .networks = std::move(networks),
      .schema = {.inputs = names(description, "inputs"),
                 .targets = names(description, "outputs"),
                 .classes = names(description, "classes"),
                 .named = truth(description, "named", true) &&
                          (description.contains("inputs") || description.contains("columns")),
                 .columns = columns(description),
                 .left_out = names(description, "left_out"),
                 .missing = names(description, "missing")},
      .input_scaling = scaling(description, "input_scaling"),
      .output_scaling = scaling(description, "output_scaling")};
  if (const auto settings = description.find("settings"); settings != description.end()) {
    expect(settings->is_object(), *settings, "settings", "an object");
    for (const auto& item : settings->items()) {
      parts.settings[item.key()] = word(item.value(), "settings." + item.key());
    }
  }
  return Model(std::move(parts));
}

}  // namespace vecprop
