#include "kernels/table.hpp"
#include "kernels/targets/targets.hpp"

namespace vecprop::kernels {

#if defined(__x86_64__)

// The compiler's test also asks whether the operating system saves the wide registers.
const Table* avx2_table() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &targets::avx2 : nullptr;
}

const Table* avx512_table() {
  const bool runs = avx2_table() != nullptr && __builtin_cpu_supports("avx512f") &&
                    __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl");
  return runs ? &targets::avx512 : nullptr;
}

#else

const Table* avx2_table() { return nullptr; }
const Table* avx512_table() { return nullptr; }

#endif

#if defined(__aarch64__)
const Table* neon_table() { return &targets::neon; }
#else
const Table* neon_table() { return nullptr; }
#endif

}  // namespace vecprop::kernels
