#include "kernels/simd/make_table.hpp"
#include "kernels/targets/targets.hpp"

namespace vecprop::kernels {

// Plain xsimd::avx2 would not fuse its multiply-adds.
constinit const Table targets::avx2 = make_table<xsimd::fma3<xsimd::avx2>>();

}  // namespace vecprop::kernels
