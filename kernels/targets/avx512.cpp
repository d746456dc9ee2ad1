#include "kernels/simd/make_table.hpp"
#include "kernels/targets/targets.hpp"

namespace vecprop::kernels {

constinit const Table targets::avx512 = make_table<xsimd::avx512f>();

}  // namespace vecprop::kernels
