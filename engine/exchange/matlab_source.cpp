#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/exchange/dense.hpp"
#include "engine/exchange/formats.hpp"
#include "engine/exchange/manual.hpp"
#include "engine/exchange/pipeline.hpp"
#include "engine/exchange/source.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop::exchange {
namespace {

constexpr std::string_view file_form = R"(function $results$ = $name$(X)
% $results$ = $name$(X) predicts each row of X, in MATLAB (from R2016b) or Octave.
$manual$% X is a matrix, or a cell array in which categories may be text and [] is missing.
$labels_help$
persistent stored
if isempty(stored)
  stored = stored_model();
end
if ndims(X) ~= 2 || size(X, 2) ~= $columns$
  error('$name$:columns', 'X must have $columns$ columns and one row a sample, not %d by %d.', ...
        size(X, 1), size(X, 2));
end
if iscell(X)
  X = numbers_of_cells(X, stored);
elseif ~isnumeric(X) && ~islogical(X)
  error('$name$:type', 'X must be a matrix of numbers or a cell array, as table2cell gives.');
end
X = double(X);
$markers$$encode$[~, unfilled] = find(isnan(X));
X(isnan(X)) = stored.fill(unfilled);
X = (X - stored.center) .* stored.factor;

Y = 0;
for member = 1:$members$
  Z = X;
$layers$  Y = Y + Z;
end
Y = Y / $members$ .* stored.output_spread + stored.output_center;
$labels$end

function X = numbers_of_cells(given, stored)
X = NaN(size(given));
unseen = {};
for column = 1:size(given, 2)
  for sample = 1:size(given, 1)
    value = given{sample, column};
    if isempty(value)
      continue
    elseif (isnumeric(value) || islogical(value)) && isscalar(value)
      X(sample, column) = value;
    elseif isnumeric(value) || isempty(stored.codes{column})
      error('$name$:text', 'X{%d, %d} must be a number.', sample, column);
    else
      codes = [stored.codes{column}(strcmp(char(value), stored.categories{column})), Inf];
      X(sample, column) = codes(1);
      if isscalar(codes) && isempty(unseen)
        unseen = {sample, column, char(value)};
      end
    end
  end
end
if ~isempty(unseen)
  warning('$name$:unseen', ['X{%d, %d} is "%s", which counts as an unseen category. ', ...
          'Spell categories exactly, and give [] for a missing one.'], unseen{:});
end
end

function stored = stored_model()
stored.codes = cell(1, $columns$);
stored.categories = cell(1, $columns$);
$tables$end
)";

constexpr std::string_view markers_form =
    "X(ismember(X, stored.markers) & stored.literal) = NaN;\n";

constexpr std::string_view encode_form = R"(
% A column gives its value or one input a category, and then perhaps one that marks a gap.
parts = cell(1, $columns$);
for column = 1:$columns$
  part = X(:, column);
  if ~isempty(stored.codes{column})
    part = double(part == stored.codes{column});
    part(~any(part, 2), :) = NaN;
  end
  if stored.indicator(column)
    part = [part, isnan(X(:, column))];
  end
  parts{column} = part;
end
X = [parts{:}];

)";

constexpr std::string_view shares_form = R"(  Z = Z - min(0, min(Z, [], 2));
  Z(all(Z == 0, 2), :) = 1;
  Z = Z ./ sum(Z, 2);
)";

constexpr std::string_view labels_form = R"(if nargout > 1
  [top, best] = max(Y, [], 2);
  labels = reshape(stored.labels(best), [], 1);
  labels(isnan(top)) = {''};
end
)";

/// The keywords of either language, and the functions that the file calls or defines.
constexpr std::string_view taken_names =
    " break case catch classdef continue do else elseif end end_try_catch end_unwind_protect"
    " endarguments endclassdef endenumeration endevents endfor endfunction endif endmethods"
    " endparfor endproperties endspmd endswitch endwhile for function global if otherwise parfor"
    " persistent return spmd switch try until unwind_protect unwind_protect_cleanup while"
    " Inf NaN all any cell char double error exp find iscell isempty islogical ismember isnan"
    " isnumeric isscalar max min nargout native2unicode ndims numbers_of_cells reshape single size"
    " stored stored_model strcmp sum tanh uint8 warning ";

constexpr std::string_view continuation = " ...\n  ";

void check_name(std::string_view name) {
  constexpr std::string_view allowed =
      "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name.empty() || name.size() > 63 || name.find_first_not_of(allowed) != name.npos ||
      allowed.find(name[0]) <= allowed.find('_')) {
    throw UsageError(fmt::format(
        "a MATLAB function has the name of its file, and {} is none: begin with a letter, and use "
        "up to 63 letters, digits and underscores, as in my_model.m",
        in_quotes(name)));
  }
  if (taken_names.contains(fmt::format(" {} ", name))) {
    throw UsageError(fmt::format(
        "a MATLAB function has the name of its file, and \"{0}\" is taken; try {0}_model.m", name));
  }
}

std::string_view statements_of(Activation activation) {
  switch (activation) {
    case Activation::sigmoid:
      return "  Z = 1 ./ (1 + exp(-Z));\n";
    case Activation::tanh:
      return "  Z = tanh(Z);\n";
    case Activation::relu:
      return "  Z(Z < 0) = 0;\n";  // max would turn NaN into 0
    case Activation::silu:
      return "  Z = Z ./ (1 + exp(-Z));\n";
    case Activation::softmax:
      return "  Z = exp(Z - max(Z, [], 2));\n  Z = Z ./ sum(Z, 2);\n";
    case Activation::linear:
      break;
  }
  return "";
}

std::string row_of(const std::vector<double>& values, Precision precision = Precision::f64) {
  WrappedList list(continuation);
  for (const double value : values) {
    list.add(std::isnan(value) ? "NaN" : digits_of(value, precision));
  }
  // The digits of an f32 mean that very number only once they are rounded to one.
  const bool narrow = precision == Precision::f32;
  std::string row;
  append(row, {narrow ? "double(single([" : "[", list.take(), narrow ? "]))" : "]"});
  return row;
}

/// Beyond plain ASCII a text is given by its bytes, whatever encoding the reader assumes.
std::string text_of(std::string_view text) {
  if (!std::ranges::all_of(text, [](unsigned char byte) { return byte >= ' ' && byte <= '~'; })) {
    WrappedList bytes(continuation);
    for (const unsigned char byte : text) bytes.add(std::to_string(byte));
    return fmt::format("native2unicode(uint8([{}]), 'UTF-8')", bytes.take());
  }
  std::string literal = "'";
  for (const char letter : text) literal.append(letter == '\'' ? 2 : 1, letter);
  return literal + "'";
}

std::string cells_of(const std::vector<std::string>& texts) {
  WrappedList list(continuation);
  for (const std::string& text : texts) list.add(text_of(text));
  return fmt::format("{{{}}}", list.take());
}

std::string tables_of(const Model& model, const Pipeline& pipeline) {
  std::string text;
  const auto store = [&](std::string_view field, const std::string& value) {
    append(text, {"stored.", field, " = ", value, ";\n"});
  };
  std::vector<double> indicator;
  std::vector<double> literal;
  for (const Column& column : pipeline.columns) {
    indicator.push_back(column.indicator ? 1 : 0);
    literal.push_back(column.literal ? 1 : 0);
    if (column.codes.empty()) continue;
    store(fmt::format("codes{{{}}}", literal.size()), row_of(column.codes));
    store(fmt::format("categories{{{}}}", literal.size()), cells_of(column.categories));
  }
  if (!pipeline.plain()) store("indicator", row_of(indicator));
  if (!pipeline.markers.empty()) {
    store("literal", row_of(literal));
    store("markers", row_of(pipeline.markers));
  }
  if (pipeline.classifier) store("labels", cells_of(pipeline.output_names));
  store("fill", row_of(pipeline.fill));
  store("center", row_of(pipeline.center));
  store("factor", row_of(pipeline.factor));
  store("output_center", row_of(pipeline.output_center));
  store("output_spread", row_of(pipeline.output_spread));

  const Precision precision = model.network().precision();
  for (std::size_t member = 0; member < model.members(); ++member) {
    std::size_t k = 0;
    for (const Dense& layer : layers_of(model.network(member))) {
      const std::string place = fmt::format("{{{}, {}}}", member + 1, ++k);
      store("bias" + place, row_of(layer.bias, precision));
      append(text, {"stored.weights", place, " = reshape(", row_of(layer.weights, precision),
                    fmt::format(", {}, {}).';\n", layer.units(), layer.inputs())});
    }
  }
  return text;
}

}  // namespace

std::string to_matlab(const Model& model, std::string_view stem) {
  check_name(stem);
  const Pipeline pipeline(model);
  std::string layers;
  std::size_t k = 0;
  for (const Layer& layer : model.network().shape().layers) {
    layers +=
        fmt::format("  Z = Z * stored.weights{{member, {0}}} + stored.bias{{member, {0}}};\n{1}",
                    ++k, statements_of(layer.activation));
  }
  if (pipeline.scores) layers += shares_form;

  Blanks blanks = {{"name", std::string(stem)},
                   {"results", pipeline.classifier ? "[Y, labels]" : "Y"},
                   {"manual", manual_of(model, pipeline, "% ", 1)},
                   {"columns", std::to_string(pipeline.columns.size())},
                   {"members", std::to_string(model.members())},
                   {"layers", layers}};
  blanks["tables"] = tables_of(model, pipeline);
  blanks["markers"] = pipeline.markers.empty() ? "" : markers_form;
  blanks["encode"] = pipeline.plain() ? "" : filled(encode_form, blanks);
  blanks["labels"] = pipeline.classifier ? labels_form : "";
  blanks["labels_help"] =
      pipeline.classifier ? "% labels is a cell array with each row's most probable class.\n" : "";
  return filled(file_form, blanks);
}

}  // namespace vecprop::exchange
