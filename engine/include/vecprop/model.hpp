#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "vecprop/execution.hpp"
#include "vecprop/matrix.hpp"
#include "vecprop/network.hpp"
#include "vecprop/schema.hpp"

namespace vecprop {

inline constexpr std::size_t max_members = 1024;

/// scaled = (raw - center) / spread, for each column. Empty means no scaling. A spread of 0 marks
/// a constant column: as an input it is ignored, and as an output it is always its center.
struct Scaling {
  std::vector<double> center;
  std::vector<double> spread;
  /// For inputs: the raw value that stands in for a missing one. If empty, the center does.
  std::vector<double> fill = {};

  bool operator==(const Scaling&) const = default;
};

/// The parts of a Model.
struct ModelParts {
  /// One network, or the members of an ensemble, which share a shape and a precision.
  std::vector<Network> networks;
  /// Empty lists of names are filled with x1, x2, ... and y (or y1, y2, ...).
  Schema schema = {};
  Scaling input_scaling = {};
  Scaling output_scaling = {};
  /// The training options that made it, as the command line spells them.
  std::map<std::string, std::string> settings = {};
};

/// A network, or several whose outputs are averaged, and all that lies between it and raw columns.
/// Immutable, cheap to copy, and safe to use from many threads at once.
class Model {
 public:
  /// Throws DataError if the parts do not fit each other, or a number is not finite.
  explicit Model(ModelParts parts);

  [[nodiscard]] const ModelParts& parts() const { return *parts_; }
  [[nodiscard]] std::size_t members() const { return parts_->networks.size(); }
  [[nodiscard]] const Network& network() const { return parts_->networks.front(); }
  /// Throws UsageError if there is no such member; they are counted from 0.
  [[nodiscard]] const Network& network(std::size_t member) const;
  [[nodiscard]] const Schema& schema() const { return parts_->schema; }
  [[nodiscard]] std::size_t inputs() const { return network().shape().inputs; }
  [[nodiscard]] std::size_t outputs() const { return network().shape().outputs(); }

  /// Raw inputs to outputs in raw units, or to one probability a class.
  void predict(MatrixView inputs, MutableMatrixView outputs, Execution execution = {}) const;
  /// The same into a new row-major vector.
  [[nodiscard]] std::vector<double> predict(MatrixView inputs, Execution execution = {}) const;
  /// The number of each row's most probable class; `schema().classes` has the labels.
  [[nodiscard]] std::vector<std::size_t> classify(MatrixView inputs,
                                                  Execution execution = {}) const;

  /// For each output, the sample standard deviation of an ensemble's members about `predict`.
  [[nodiscard]] std::vector<double> spread(MatrixView inputs, Execution execution = {}) const;

  /// The derivatives of what `predict` gives by the raw inputs. A row of `results` has outputs() ×
  /// inputs() columns: that of output k by input i is column k × inputs() + i. Unless `outputs` is
  /// empty, it gets the predictions, which cost nothing more.
  void derivatives(MatrixView inputs, MutableMatrixView results, MutableMatrixView outputs = {},
                   Execution execution = {}) const;
  /// The same into a new row-major vector.
  [[nodiscard]] std::vector<double> derivatives(MatrixView inputs, Execution execution = {}) const;

  /// One member of an ensemble, counted from 0, as a model of its own.
  [[nodiscard]] Model member(std::size_t number) const;
  [[nodiscard]] Model with_precision(Precision precision) const;
  /// The model whose outputs are the values of hidden layer `layer`, counted from 1. Of an
  /// ensemble it takes the first member, since the members' units have nothing in common.
  [[nodiscard]] Model up_to_layer(std::size_t layer) const;

  /// The weights and scaling as the kernels read them. Internal.
  struct Prepared;
  [[nodiscard]] const Prepared& prepared() const { return *prepared_; }

 private:
  std::shared_ptr<const ModelParts> parts_;
  std::shared_ptr<const Prepared> prepared_;
};

class Inference;

/// Predicts again and again with scratch memory that it keeps: on one thread it never allocates
/// after construction. Each calling thread needs a Predictor of its own.
class Predictor {
 public:
  explicit Predictor(const Model& model, Execution execution = {.threads = 1});
  Predictor(Predictor&& other) noexcept;
  Predictor& operator=(Predictor&& other) noexcept;
  ~Predictor();

  /// As Model::predict, with the same bits.
  void predict(const MatrixView& inputs, const MutableMatrixView& outputs);
  /// As Model::spread. Unless `outputs` is empty, it gets the predictions, which cost nothing more.
  void spread(const MatrixView& inputs, const MutableMatrixView& spreads,
              const MutableMatrixView& outputs = {});
  /// As Model::derivatives, with the same bits. The first call makes their scratch memory.
  void derivatives(const MatrixView& inputs, const MutableMatrixView& results,
                   const MutableMatrixView& outputs = {});

 private:
  std::unique_ptr<Inference> inference_;
};

}  // namespace vecprop
