#pragma once

#include "kernels/table.hpp"

// Constant data, so that no instruction of a target runs before the CPU is known to have it.
namespace vecprop::kernels::targets {

extern const Table avx2;
extern const Table avx512;
extern const Table neon;

}  // namespace vecprop::kernels::targets
