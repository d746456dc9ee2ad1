// Scores a model on a stream of tables.

#include "engine/evaluate/overflow.hpp"
#include "engine/table/cells.hpp"
#include "vecprop/columns.hpp"
#include "vecprop/error.hpp"

namespace vecprop {

Evaluation evaluate(const Model& model, TableReader& reader, const ColumnOptions& columns,
                    Execution execution, const std::function<void(const RowSource&)>& each_piece) {
  Evaluator evaluator(model, execution);
  std::optional<Dataset> data;
  std::string source;
  std::size_t added = 0;
  while (const std::optional<Table> piece = reader.next()) {
    data = data ? data->next_piece(*piece) : Dataset::for_model(*piece, model, columns);
    source = piece->source();
    try {
      evaluator.add(data->rows());
    } catch (const OverflowError& error) {
      throw OverflowError(piece->cells().first_row + data->table_row(error.row - added), source);
    }
    if (each_piece) each_piece(data->rows());
    added += data->rows().rows();
  }
  if (evaluator.rows() == 0) {
    throw DataError(source + " has no row with a target, or none with a weight above 0");
  }
  return {evaluator.metrics(), source, data.value().notes()};
}

}  // namespace vecprop
