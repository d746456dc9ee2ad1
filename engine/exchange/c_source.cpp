#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "engine/exchange/c_forms.hpp"
#include "engine/exchange/dense.hpp"
#include "engine/exchange/formats.hpp"
#include "engine/exchange/manual.hpp"
#include "engine/exchange/pipeline.hpp"
#include "engine/exchange/source.hpp"
#include "vecprop/names.hpp"

namespace vecprop::exchange {
namespace {

constexpr std::string_view next_c_line = "\n  ";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Bytes beyond ASCII are spelt in hex, so that files with different names still link together.
std::string identifier(std::string_view stem) {
  std::string name = !stem.empty() && is_letter(stem[0]) ? "" : "model_";
  for (const char c : stem) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte > 127) {
      name += fmt::format("{:02x}", byte);
    } else {
      name += is_letter(c) || (c >= '0' && c <= '9') ? c : '_';
    }
  }
  return name;
}

std::string in_capitals(std::string name) {
  for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

/// An octal escape ends after three digits, whatever follows. Question marks could be trigraphs.
std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte > '~') {
      literal += fmt::format("\\{:03o}", byte);
      continue;
    }
    if (byte == '"' || byte == '\\' || byte == '?') literal += '\\';
    literal += static_cast<char>(byte);
  }
  return literal + '"';
}

std::string literal_of(double value, Precision precision) {
  return digits_of(value, precision) + (precision == Precision::f32 ? "f" : "");
}

std::string list_of(const std::vector<std::string>& texts) {
  WrappedList list(next_c_line);
  for (const std::string& text : texts) list.add(string_literal(text));
  return list.take();
}

/// Zero weights fill a layer up to whole vectors, unless most of one would be empty.
std::size_t padded(std::size_t units) { return units < 3 ? units : (units + 3) / 4 * 4; }

class CWriter {
 public:
  CWriter(const Model& model, std::string_view stem)
      : model_(model),
        shape_(model.network().shape()),
        pipeline_(model),
        precision_(model.network().precision()),
        narrow_(precision_ == Precision::f32),
        blanks_{{"p", identifier(stem)},
                {"P", in_capitals(identifier(stem))},
                {"real", narrow_ ? "float" : "double"},
                {"f", narrow_ ? "f" : ""},
                {"manual", manual_of(model, pipeline_, " * ", 0)}} {
    set("columns", pipeline_.columns.size());
    set("inputs", model.inputs());
    set("outputs", model.outputs());
    set("members", model.members());
    for (const char* part :
         {"declarations", "tables", "functions", "encode", "markers", "calls", "definitions"}) {
      blanks_[part] = "";
    }
  }

  std::string text() {
    write_columns();
    write_weights();
    write_activations();
    write_layers();
    if (pipeline_.classifier) {
      add("declarations", c_forms::classify_declaration);
      add("definitions", c_forms::classify);
    }
    return filled(c_forms::file, blanks_);
  }

 private:
  void set(std::string_view key, std::size_t number) { blanks_[key] = std::to_string(number); }
  void add(std::string_view part, std::string_view form) { blanks_[part] += filled(form, blanks_); }

  void add_table(std::string_view type, std::string_view name, const std::string& values) {
    append(blanks_["tables"],
           {"\n", type, " ", blanks_["p"], "_", name, " = {\n  ", values, "};\n"});
  }

  void add_numbers(std::string_view name, const std::vector<double>& values) {
    WrappedList list(next_c_line);
    for (const double value : values) {
      list.add(std::isnan(value) ? blanks_["P"] + "_MISSING" : digits_of(value));
    }
    add_table("static const double", name, list.take());
  }

  void write_columns() {
    add_table("const char *const", "input_names[]", list_of(pipeline_.input_names));
    add_table("const char *const", "output_names[]", list_of(pipeline_.output_names));
    add_numbers("fill[]", pipeline_.fill);
    add_numbers("center[]", pipeline_.center);
    add_numbers("factor[]", pipeline_.factor);
    add_numbers("output_center[]", pipeline_.output_center);
    add_numbers("output_spread[]", pipeline_.output_spread);
    if (pipeline_.plain() && pipeline_.markers.empty()) return add("encode", c_forms::encode_plain);

    WrappedList columns(next_c_line);
    std::vector<double> codes(model_.inputs());
    std::vector<std::string> categories(model_.inputs());
    for (const Column& column : pipeline_.columns) {
      columns.add(fmt::format("{{{}, {}, {:d}, {:d}, {:d}}}", column.first, column.values(),
                              !column.codes.empty(), column.indicator, column.literal));
      std::ranges::copy(column.codes, &codes[column.first]);
      std::ranges::copy(column.categories, &categories[column.first]);
    }
    add_table(fmt::format("static const {}", c_forms::columns_type), "columns[]", columns.take());
    add_numbers("codes[]", codes);
    for (const double marker : pipeline_.markers) {
      blanks_["marker"] = digits_of(marker);
      add("markers", c_forms::marker);
    }
    add("encode", c_forms::encode_columns);
    if (!pipeline_.has_categories()) return;
    add_table("static const char *const", "categories[]", list_of(categories));
    add("declarations", c_forms::category_declaration);
    add("definitions", c_forms::category);
  }

  void write_weights() {
    std::vector<std::string> tables(shape_.layers.size());
    for (std::size_t member = 0; member < model_.members(); ++member) {
      std::string* table = tables.data();
      for (const Dense& layer : layers_of(model_.network(member))) {
        WrappedList list("\n   ");
        for (std::size_t line = 0; line <= layer.inputs(); ++line) {
          const double* values =
              line == 0 ? layer.bias.data() : &layer.weights[(line - 1) * layer.units()];
          for (std::size_t unit = 0; unit < padded(layer.units()); ++unit) {
            list.add(unit < layer.units() ? literal_of(values[unit], precision_) : "0");
          }
        }
        append(*table++, {member == 0 ? "{" : ",\n  {", list.take(), "}"});
      }
    }
    add("tables",
        "\n/* For each member: the biases, then the weights from each input, padded with 0. */");
    std::size_t total = 0;
    for (std::size_t k = 0; k < tables.size(); ++k) {
      const std::size_t count = (shape_.inputs_of(k) + 1) * padded(shape_.layers[k].units);
      add_table("static const " + blanks_["real"], fmt::format("weights{}[][{}]", k + 1, count),
                tables[k]);
      total += count;
    }
    set("weight_bytes", model_.members() * total * (narrow_ ? 4 : 8));
  }

  /// The C library's functions would take most of the time, and keep the loops from vectorising.
  void write_exponential() {
    const int mantissa = narrow_ ? 23 : 52;
    const int bias = narrow_ ? 127 : 1023;
    // Few enough bits that its product with any n is exact.
    const double ln2_high = std::ldexp(std::round(std::ldexp(std::numbers::ln2, 12)), -12);
    constexpr double ln2_rest = 2.3190468138462996e-17;  // what f64 drops of ln 2
    blanks_["bits"] = narrow_ ? "uint32_t" : "uint64_t";
    set("mantissa", mantissa);
    set("bias", bias);
    set("limit", narrow_ ? 80 : 700);
    blanks_["log2_e"] = literal_of(std::numbers::log2e, precision_);
    blanks_["shifter"] = literal_of(std::ldexp(1.5, mantissa) + bias, precision_);
    blanks_["ln2_high"] = literal_of(ln2_high, precision_);
    blanks_["ln2_low"] = literal_of(std::numbers::ln2 - ln2_high + ln2_rest, precision_);
    std::string& series = blanks_["series"];
    const int degree = narrow_ ? 7 : 13;  // the next term is below the rounding for |r| < 0.35
    double factorial = 1;
    for (int power = 2; power <= degree; ++power) {
      factorial *= power;
      series.insert(0, fmt::format("  sum = {}{};\n", power < degree ? "sum * r + " : "",
                                   literal_of(1 / factorial, precision_)));
    }
    add("functions", c_forms::exponential);
  }

  void write_activations() {
    std::set<Activation> used;
    for (const Layer& layer : shape_.layers) used.insert(layer.activation);
    used.erase(Activation::linear);
    if (used.erase(Activation::relu) > 0) add("functions", c_forms::relu);
    if (!used.empty()) write_exponential();
    if (used.contains(Activation::sigmoid)) add("functions", c_forms::sigmoid);
    if (used.contains(Activation::tanh)) add("functions", c_forms::tanh);
    if (used.contains(Activation::silu)) add("functions", c_forms::silu);
    if (used.contains(Activation::softmax)) add("functions", c_forms::softmax);
    if (pipeline_.scores) add("functions", c_forms::shares);
  }

  /// The layers write to two arrays in turn.
  void write_layers() {
    std::array<std::size_t, 2> widest = {1, 1};
    blanks_["last"] = "scaled";
    for (std::size_t k = 0; k < shape_.layers.size(); ++k) {
      const auto [units, activation] = shape_.layers[k];
      const std::size_t fan_in = shape_.inputs_of(k);
      widest[k % 2] = std::max(widest[k % 2], padded(units));
      set("k", k + 1);
      set("width", padded(units));
      set("fan_in", fan_in);
      set("fours", fan_in / 4 * 4);
      blanks_["sums"] = "";
      if (fan_in >= 4) add("sums", c_forms::sums_by_four);
      if (fan_in % 4 != 0) add("sums", c_forms::sums_by_one);
      blanks_["activation"] = activation == Activation::linear || activation == Activation::softmax
                                  ? ""
                                  : fmt::format("{}_{}", blanks_["p"], name_of(activation));
      add("functions", c_forms::layer);
      add("calls", "    $p$_layer$k$(member, work->$last$, ");
      blanks_["last"] = k % 2 == 0 ? "odd" : "even";
      add("calls", "work->$last$);\n");
      if (activation == Activation::softmax) add("calls", "    $p$_softmax(work->$last$);\n");
    }
    if (pipeline_.scores) add("calls", "    $p$_shares(work->$last$);\n");
    set("odd", widest[0]);
    set("even", widest[1]);
    set("work_bytes", (shape_.inputs + widest[0] + widest[1]) * (narrow_ ? 4 : 8));
  }

  const Model& model_;
  const Shape& shape_;
  Pipeline pipeline_;
  Precision precision_;
  bool narrow_;
  Blanks blanks_;
};

}  // namespace

std::string to_c(const Model& model, std::string_view stem) { return CWriter(model, stem).text(); }

}  // namespace vecprop::exchange
