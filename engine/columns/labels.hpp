#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/columns/selection.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// The class labels of the target columns, in order, or none if the task is regression. Throws
/// UsageError if no task is given and the values suit both.
[[nodiscard]] std::vector<std::string> find_classes(const Table& table, const Columns& targets,
                                                    std::optional<Task> task);

/// Each row's class number, from one label column or from one-hot columns.
[[nodiscard]] std::vector<double> class_numbers(const Table& table, const Columns& targets,
                                                const std::vector<std::string>& classes);

}  // namespace vecprop
