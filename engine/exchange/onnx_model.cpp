#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "engine/exchange/dense.hpp"
#include "engine/exchange/formats.hpp"
#include "engine/exchange/manual.hpp"
#include "engine/exchange/onnx_graph.hpp"
#include "engine/exchange/pipeline.hpp"
#include "engine/exchange/source.hpp"
#include "vecprop/error.hpp"

namespace vecprop::exchange {
namespace {

using onnx::Type;
using onnx::Value;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
/// At this offset, the steps between f32 values are about a thousandth of a column's spread.
constexpr double most_narrow_offset = 1e4;
/// Up to this offset, a center that is folded into the biases costs the sums no more than 2 bits.
constexpr double most_folded_offset = 4;
/// Up to this width, ONNX Runtime takes longer to repeat a row than to expand it to the batch.
constexpr std::size_t most_expanded_width = 16;
constexpr std::size_t most_bytes = std::numeric_limits<std::int32_t>::max();  // protobuf's limit

double rounded(double value, Type type) {
  return type == Type::f32 ? static_cast<float>(value) : value;
}

/// Whether f32 can hold a column's values, and its scaling once that is part of the weights.
bool suits_f32(double center, double spread) {
  const double size = std::abs(spread);
  return std::abs(center) < 1e30 && (size == 0 || (size > 1e-20 && size < 1e20 &&
                                                   std::abs(center) <= most_narrow_offset * size));
}

/// The first column that f32 would spoil, if any.
const Column* wide_column(const Pipeline& pipeline) {
  for (const Column& column : pipeline.columns) {
    if (!suits_f32(pipeline.center[column.first], pipeline.spread[column.first]) ||
        std::ranges::any_of(column.codes, [](double code) { return std::abs(code) >= 1 << 24; }) ||
        std::set<float>(column.codes.begin(), column.codes.end()).size() != column.codes.size()) {
      return &column;
    }
  }
  return nullptr;
}

std::vector<double> picked(const std::vector<double>& values,
                           const std::vector<std::size_t>& places) {
  std::vector<double> chosen;
  chosen.reserve(places.size());
  for (const std::size_t place : places) chosen.push_back(values[place]);
  return chosen;
}

void check_size(std::size_t bytes) {
  if (bytes <= most_bytes) return;
  throw DataError(
      fmt::format("an ONNX file holds under 2 GiB, and this one needs {} bytes", bytes));
}

class OnnxWriter {
 public:
  OnnxWriter(const Model& model, bool doubles, std::vector<std::string>& notes)
      : model_(model),
        pipeline_(model),
        type_(model.network().precision() == Precision::f32 ? Type::f32 : Type::f64),
        port_type_(doubles ? Type::f64 : Type::f32),
        output_type_(type_) {
    check_size(model.members() * model.network().shape().parameter_count() *
               (type_ == Type::f32 ? 4 : 8));
    if (const Column* column = doubles ? nullptr : wide_column(pipeline_)) {
      port_type_ = Type::f64;
      notes.push_back(fmt::format("the ONNX file takes doubles: floats cannot hold the column {}",
                                  in_quotes(column->name)));
    }
    input_type_ = port_type_ == Type::f64 ? Type::f64 : type_;
    for (std::size_t i = 0; i < model.outputs() && output_type_ == Type::f32; ++i) {
      if (suits_f32(pipeline_.output_center[i], pipeline_.output_spread[i])) continue;
      output_type_ = Type::f64;
      notes.push_back(fmt::format("the ONNX file gives doubles: floats cannot hold the output {}",
                                  in_quotes(pipeline_.output_names[i])));
    }
  }

  std::string bytes() {
    Value raw = graph_.input({"input", port_type_, pipeline_.columns.size()});
    if (port_type_ != input_type_) raw = graph_.cast(raw, input_type_);
    write_members(write_inputs(without_markers(raw)));
    const Value outputs = graph_.output(
        {pipeline_.classifier ? "probabilities" : "output", output_type_, model_.outputs()});
    if (pipeline_.classifier) write_labels(outputs);
    std::string file =
        graph_.model("vecprop", manual_of(model_, pipeline_, "", 0), metadata_of(pipeline_));
    check_size(file.size());
    return file;
  }

 private:
  /// Which of the `values` are these `numbers`, as the caller's type rounds them.
  Value equal(const Value& values, std::vector<double> numbers) {
    for (double& number : numbers) number = rounded(number, port_type_);
    return graph_.node("Equal", {values, graph_.row(input_type_, numbers)});
  }

  /// Applies an operator to each row of `values` and these `numbers`.
  Value by_row(std::string_view operation, const Value& values, Type type,
               const std::vector<double>& numbers) {
    Value row = graph_.row(type, numbers);
    if (numbers.size() > 1 && numbers.size() <= most_expanded_width) {
      row = graph_.node("Expand", {row, graph_.node("Shape", {values})});
    }
    return graph_.node(operation, {values, row});
  }

  Value without_markers(Value raw) {
    for (const double marker : pipeline_.markers) {
      std::vector<double> by_column;
      for (const Column& column : pipeline_.columns) {
        by_column.push_back(column.literal ? marker : not_a_number);
      }
      const Value marked = equal(raw, by_column);
      raw = graph_.node("Where", {marked, graph_.scalar(input_type_, not_a_number), raw});
    }
    return raw;
  }

  Value sum_of_rows(const Value& value) {
    return graph_.node("ReduceSum", {value, graph_.integers({1})});
  }

  /// `places` rise.
  Value columns_at(const Value& raw, const std::vector<std::int64_t>& places) {
    if (places.size() == pipeline_.columns.size()) return raw;
    return graph_.node("Gather", {raw, graph_.integers(places)}, {{"axis", 1}});
  }

  Value filled_in(const Value& values, const std::vector<double>& fills) {
    return graph_.node("Where",
                       {graph_.node("IsNaN", {values}), graph_.row(input_type_, fills), values});
  }

  /// A runtime pays for each node, so all values go through together, and then all indicators.
  /// `order_` tells the first layer.
  Value encoded(const Value& raw) {
    order_.clear();
    std::vector<Value> parts;
    std::vector<std::int64_t> valued;
    std::vector<std::int64_t> indicated;
    std::vector<std::size_t> value_inputs;
    std::vector<std::size_t> indicator_inputs;
    for (std::int64_t place = 0; const Column& column : pipeline_.columns) {
      if (column.codes.empty()) {
        valued.push_back(place);
        value_inputs.push_back(column.first);
      } else {
        parts.push_back(one_hot(columns_at(raw, {place}), column));
        for (std::size_t i = 0; i < column.values(); ++i) order_.push_back(column.first + i);
      }
      if (column.indicator) {
        indicated.push_back(place);
        indicator_inputs.push_back(column.first + column.values());
      }
      ++place;
    }
    if (!valued.empty()) {
      parts.push_back(filled_in(columns_at(raw, valued), picked(pipeline_.fill, value_inputs)));
    }
    if (!indicated.empty()) {
      parts.push_back(graph_.cast(graph_.node("IsNaN", {columns_at(raw, indicated)}), input_type_));
    }
    order_.insert(order_.end(), value_inputs.begin(), value_inputs.end());
    order_.insert(order_.end(), indicator_inputs.begin(), indicator_inputs.end());
    return graph_.node("Concat", parts, {{"axis", 1}});
  }

  Value one_hot(const Value& codes, const Column& column) {
    const Value hot = graph_.cast(equal(codes, column.codes), input_type_);
    const Value known = graph_.cast(sum_of_rows(hot), Type::truth);
    const Value fills = graph_.row(input_type_, {&pipeline_.fill[column.first], column.values()});
    return graph_.node("Where", {known, hot, fills});
  }

  /// Runtimes are slow at element-wise steps, so as much of the scaling as is safe is left for the
  /// first layer's weights: `center_` and `factor_`.
  Value write_inputs(const Value& raw) {
    const bool narrowed = input_type_ != type_;
    const bool shifted =
        narrowed || largest_offset(pipeline_.center, pipeline_.spread) > most_folded_offset;
    std::vector<double> shift;
    for (const double center : pipeline_.center) {
      shift.push_back(shifted ? rounded(center, input_type_) : 0);
      center_.push_back(center - shift.back());
    }
    const auto centered = [&](const Value& values) {
      return shifted ? by_row("Sub", values, input_type_, picked(shift, order_)) : values;
    };
    order_.resize(model_.inputs());
    std::ranges::iota(order_, 0);
    Value inputs;
    if (!pipeline_.plain()) {
      inputs = centered(encoded(raw));
    } else if (std::isnan(pipeline_.fill[0])) {
      inputs = centered(raw);
    } else {
      // One sum shows that a batch has no gaps, in a fraction of the time that filling takes.
      const Value total = graph_.node("ReduceSum", {raw}, {{"keepdims", 0}});
      inputs = graph_.choice(
          graph_.node("IsNaN", {total}), input_type_, model_.inputs(),
          [&] { centered(filled_in(raw, pipeline_.fill)); },
          [&] { shifted ? centered(raw) : graph_.node("Identity", {raw}); });
    }
    factor_ = narrowed ? std::vector<double>(model_.inputs(), 1) : pipeline_.factor;
    if (!narrowed) return inputs;
    return graph_.cast(by_row("Mul", inputs, input_type_, picked(pipeline_.factor, order_)), type_);
  }

  Value activated(const Value& sums, Activation activation, bool last) {
    const auto over_one_plus_exp = [&](const Value& top) {
      const Value power = graph_.node("Exp", {graph_.node("Neg", {sums})});
      return graph_.node("Div", {top, graph_.node("Add", {power, graph_.scalar(type_, 1)})});
    };
    switch (activation) {
      case Activation::sigmoid:
        // ONNX Runtime's own is near in absolute terms only, which shares of small scores show.
        return last && pipeline_.scores ? over_one_plus_exp(graph_.scalar(type_, 1))
                                        : graph_.node("Sigmoid", {sums});
      case Activation::silu:
        // ONNX Runtime 1.29 fuses the product into an operator that it has for f32 alone.
        return type_ == Type::f64 ? over_one_plus_exp(sums)
                                  : graph_.node("Mul", {sums, graph_.node("Sigmoid", {sums})});
      case Activation::tanh:
        return graph_.node("Tanh", {sums});
      case Activation::relu:
        return graph_.node("Relu", {sums});
      case Activation::softmax:
        return graph_.node("Softmax", {sums});
      case Activation::linear:
        break;
    }
    return sums;
  }

  Value shares_of(const Value& scores) {
    const Value zero = graph_.scalar(type_, 0);
    const Value least = graph_.node("ReduceMin", {scores}, {{"axes", 1, true}});
    const Value raised = graph_.node("Sub", {scores, graph_.node("Min", {least, zero})});
    const Value total = sum_of_rows(raised);
    return graph_.node("Where", {graph_.node("Equal", {total, zero}),
                                 graph_.scalar(type_, 1 / static_cast<double>(model_.outputs())),
                                 graph_.node("Div", {raised, total})});
  }

  void write_members(const Value& inputs) {
    const auto members = static_cast<double>(model_.members());
    const bool folded = output_type_ == type_ && !pipeline_.classifier &&
                        model_.network().shape().layers.back().activation == Activation::linear;
    std::vector<double> spread = pipeline_.output_spread;
    for (double& each : spread) each /= members;
    const std::vector<double> zeros(model_.outputs(), 0);

    std::vector<Value> votes;
    for (std::size_t member = 0; member < model_.members(); ++member) {
      std::vector<Dense> layers = layers_of(model_.network(member));
      layers.front().fold_inputs(center_, factor_);
      layers.front().reorder_inputs(order_);
      // The last member brings the center, so that the others' sum is not rounded at its size.
      const bool last = member + 1 == model_.members();
      if (folded) layers.back().fold_sums(last ? pipeline_.output_center : zeros, spread);
      Value values = inputs;
      for (const Dense& layer : layers) {
        const Value weights =
            graph_.constant(type_, layer.weights, {layer.inputs(), layer.units()});
        values = graph_.node("Gemm", {values, weights, graph_.row(type_, layer.bias)});
        values = activated(values, layer.activation, &layer == &layers.back());
      }
      votes.push_back(pipeline_.scores ? shares_of(values) : values);
    }
    Value outputs = votes.size() == 1 ? votes[0] : graph_.node("Sum", votes);
    if (folded) return;
    if (output_type_ != type_) outputs = graph_.cast(outputs, output_type_);
    if (spread != std::vector<double>(spread.size(), 1)) {
      outputs = by_row("Mul", outputs, output_type_, spread);
    }
    if (pipeline_.output_center != zeros) {
      by_row("Add", outputs, output_type_, pipeline_.output_center);
    }
  }

  /// Labels that are all whole numbers come back as such.
  void write_labels(const Value& probabilities) {
    const std::vector<std::string>& labels = pipeline_.output_names;
    std::vector<std::int64_t> numbers;
    for (const std::string& label : labels) {
      std::int64_t number = 0;
      std::from_chars(label.data(), label.data() + label.size(), number);
      if (std::to_string(number) == label) numbers.push_back(number);
    }
    const bool whole = numbers.size() == labels.size();
    const Value best = graph_.node("ArgMax", {probabilities}, {{"axis", 1}, {"keepdims", 0}});
    graph_.node("Gather", {whole ? graph_.integers(numbers) : graph_.texts(labels), best});
    graph_.output({"label", whole ? Type::i64 : Type::text, 0});
  }

  const Model& model_;
  Pipeline pipeline_;
  Type type_;        ///< of the weights
  Type port_type_;   ///< that the caller gives
  Type input_type_;  ///< until the inputs are scaled
  Type output_type_;
  onnx::Graph graph_;
  std::vector<std::size_t> order_;  ///< of the network's inputs in the graph
  std::vector<double> center_;
  std::vector<double> factor_;
};

}  // namespace

std::string to_onnx(const Model& model, bool doubles, std::vector<std::string>& notes) {
  return OnnxWriter(model, doubles, notes).bytes();
}

}  // namespace vecprop::exchange
