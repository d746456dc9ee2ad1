#pragma once

#include <string>
#include <string_view>

#include "vecprop/execution.hpp"
#include "vecprop/functions.hpp"
#include "vecprop/model.hpp"
#include "vecprop/options.hpp"
#include "vecprop/train.hpp"

namespace vecprop {

// The words for Activation, Loss, Precision, Backend, Task, Trainer, Schedule, Scale and Stop, as
// the command line and the files spell them.

template <class Enum>
[[nodiscard]] std::string_view name_of(Enum value);

/// Ignores letter case. Throws UsageError, with the legal words, for any other.
template <class Enum>
[[nodiscard]] Enum parse_name(std::string_view word);

/// All legal words, as in "f32|f64".
template <class Enum>
[[nodiscard]] std::string names_of();

/// Layer sizes, as in "2-9-1".
[[nodiscard]] std::string describe(const Shape& shape);

}  // namespace vecprop
