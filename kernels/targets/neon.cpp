#include "kernels/simd/make_table.hpp"
#include "kernels/targets/targets.hpp"

namespace vecprop::kernels {

constinit const Table targets::neon = make_table<xsimd::neon64>();

}  // namespace vecprop::kernels
