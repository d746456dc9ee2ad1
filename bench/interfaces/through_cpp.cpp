// Times one job through the C++ library, in a folder that samples.py has filled:
//
//   through_cpp JOB FILE [WORD...]

#include <string>

#include "bench/interfaces/timing.hpp"
#include "vecprop/columns.hpp"
#include "vecprop/compare.hpp"
#include "vecprop/exchange.hpp"
#include "vecprop/files.hpp"
#include "vecprop/increment.hpp"
#include "vecprop/names.hpp"
#include "vecprop/report.hpp"

namespace vecprop::bench {
namespace {

/// FILE and what follows it.
using Words = std::vector<std::string>;

/// The rows of x.f32, and as many of a file of targets.
struct Arrays {
  explicit Arrays(const std::string& targets, std::size_t outputs = 1)
      : x(read_floats("x.f32")), y(read_floats(targets)) {
    const std::size_t count = y.size() / outputs;
    rows = {{x.data(), count, x.size() / count}, {y.data(), count, outputs}};
  }

  std::vector<float> x;
  std::vector<float> y;
  RowSource rows;
};

/// The options after FILE, as the command line takes them. `--task` stands for the three classes of
/// classes.f32, and `--outputs` counts the columns of targets.
struct Training {
  explicit Training(const Words& words) {
    for (std::size_t i = 1; i + 1 < words.size(); i += 2) {
      const std::string& value = words[i + 1];
      if (words[i] == "--task") {
        schema.classes = {"0", "1", "2"};
      } else if (words[i] == "--outputs") {
        outputs = std::stoul(value);
      } else if (words[i] == "--threads") {
        execution.threads = std::stoul(value);
      } else {
        set_option(options, words[i].substr(2), value);
      }
    }
  }

  TrainOptions options;
  Execution execution;
  Schema schema;
  std::size_t outputs = 1;
};

template <class Job>
void time_training(const Words& words, const Job& job) {
  const Training training(words);
  const Arrays arrays(words[0], training.outputs);
  const TrainData data{arrays.rows, training.schema};
  print_least_seconds([&] { job(data, training.options, training.execution); });
}

/// A model, the rows of x.f32, and room for the answers, which every call reuses.
template <class Job>
void time_answers(const Words& words, bool derivatives, const Job& job) {
  const Model model = load_model(words[0]);
  const Execution execution = Training(words).execution;
  const std::vector<float> x = read_floats("x.f32");
  const MatrixView rows(x.data(), x.size() / model.inputs(), model.inputs());
  const std::size_t width = model.outputs() * (derivatives ? model.inputs() : 1);
  std::vector<float> y(rows.rows * width);
  const MutableMatrixView answers(y.data(), rows.rows, width);
  print_least_seconds([&] { job(model, rows, answers, execution); });
}

/// Hands `use` a call that predicts one row.
template <class Use>
void with_one_row(const Words& words, const Use& use) {
  const Model model = load_model(words[0]);
  Predictor predictor(model);
  const std::vector<float> x(model.inputs());
  std::vector<float> y(model.outputs());
  use([&] { predictor.predict({x.data(), 1, x.size()}, {y.data(), 1, y.size()}); });
}

template <class Job>
void time_labelled(const Words& words, const Job& job) {
  const Model model = load_model(words[0]);
  const Arrays arrays(words.at(1));
  print_least_seconds([&] { job(model, arrays.rows); });
}

template <class Job>
void time_model(const Words& words, const Job& job) {
  const Model model = load_model(words[0]);
  print_least_seconds([&] { job(model); });
}

void write_report(const TrainData& data, const TrainOptions& options, Execution execution) {
  Report page;
  page.add("Training", data, train(data, options, execution));
  OutputFile file("page.html");
  file.write(page.html());
  file.commit();
}

void convert(const std::string& path) {
  TableReader reader(path);
  OutputFile file("converted.table");
  convert_table(reader, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

/// False for an unknown job.
bool time_job(const std::string& job, const Words& words) {
  const std::string& file = words[0];
  if (job == "start") {
    with_one_row(words, [](const auto& call) { call(); });
  } else if (job == "row") {
    with_one_row(words, [](const auto& call) { print_least_seconds(call); });
  } else if (job == "train") {
    time_training(words, [](const auto&... all) { return train(all...); });
  } else if (job == "increment") {
    time_training(words,
                  [](auto& data, auto&... all) { return train_increment(data, {}, all...); });
  } else if (job == "search") {
    time_training(words, [](auto& data, auto& options, Execution) {
      return search(data, options, {parse_sizes("5,10,20")});
    });
  } else if (job == "report") {
    time_training(words, write_report);
  } else if (job == "train-table") {
    const Table table = Table::read(file);
    print_least_seconds([&, options = Training(words).options] {
      const Dataset dataset = Dataset::for_training(table);
      return train({dataset.rows(), dataset.schema()}, options);
    });
  } else if (job == "predict") {
    time_answers(words, false, [](auto& model, auto&... all) { model.predict(all...); });
  } else if (job == "classify") {
    time_answers(words, false, [](auto& model, auto& x, auto&...) { return model.classify(x); });
  } else if (job == "spread") {
    time_answers(words, false, [](auto& model, auto& x, auto& y, Execution execution) {
      Predictor(model, execution).spread(x, y);
    });
  } else if (job == "derivatives") {
    time_answers(words, true,
                 [](auto& model, auto& x, auto& y, auto&) { model.derivatives(x, y); });
  } else if (job == "predict-table") {
    time_model(words, [table = Table::read(words.at(1))](const Model& model) {
      return model.predict(Dataset::for_prediction(table, model).rows().inputs);
    });
  } else if (job == "evaluate") {
    time_labelled(words, [](auto& model, auto& rows) { return evaluate(model, rows); });
  } else if (job == "compare") {
    time_labelled(words, [](auto& model, auto& rows) { return compare(model, rows, Loss::mse); });
  } else if (job == "evaluate-file") {
    time_model(words, [&](const Model& model) {
      TableReader reader(words.at(1), reading_for(model));
      return evaluate(model, reader);
    });
  } else if (job == "convert") {
    print_least_seconds([&] { convert(file); });
  } else if (job == "load") {
    print_least_seconds([&] { return load_model(file); });
  } else if (job == "import") {
    print_least_seconds([&] { save_model(import_model(file).model, "saved.model"); });
  } else if (job == "save") {
    time_model(words, [](const Model& model) { save_model(model, "saved.model"); });
  } else if (job == "export") {
    const ExportOptions options{parse_name<ExportFormat>(words.at(1))};
    time_model(words, [&](const Model& model) { export_model(model, words.at(2), options); });
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace vecprop::bench

int main(int count, char** words) try {
  return count >= 3 && vecprop::bench::time_job(words[1], {words + 2, words + count}) ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
