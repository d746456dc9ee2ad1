#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/python/arrays.hpp"
#include "vecprop/columns.hpp"

namespace vecprop::python {

/// The inputs of a network, and what keeps them.
struct Encoded {
  MatrixView rows;
  std::optional<Dataset> dataset = {};
  std::vector<std::string> warnings = {};
};

/// What Python calls X: a matrix, or the columns that _inputs.py makes of all else. Only its
/// construction and destruction need the GIL.
class Inputs {
 public:
  /// With a model, the columns that it does not read may be left blank.
  explicit Inputs(nb::handle x, const Model* model = nullptr);

  /// Null unless they are one matrix that a model with plain columns takes as it is.
  [[nodiscard]] const MatrixView* direct(const Model& model) const;

  /// Empty unless they are a frame that begins with the columns of such a model, all of numbers.
  [[nodiscard]] std::vector<MatrixView> direct_columns(const Model& model) const;
  /// f32 if every column is.
  [[nodiscard]] Precision precision_of_columns() const;

  /// Goes by name if both sides have names, and else by position.
  [[nodiscard]] Encoded for_model(const Model& model, std::size_t threads) const;

  /// Finds the columns of a new model. The first piece of a stream says too little to leave any
  /// out.
  [[nodiscard]] Encoded for_training(const MatrixView& targets, bool stream,
                                     std::size_t threads) const;

 private:
  [[nodiscard]] std::vector<FrameColumn> columns() const;

  std::optional<Array> matrix_;
  std::vector<Array> owners_;
  std::vector<FrameColumn> columns_;
  std::vector<std::string> categories_;  ///< the numbers of the columns whose type says so
};

}  // namespace vecprop::python
