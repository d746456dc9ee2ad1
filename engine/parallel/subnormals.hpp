#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace vecprop {

/// While it lives, this thread treats subnormal numbers as zero. The moments of dead units decay
/// into that range, where many CPUs are a hundred times slower.
class FlushSubnormals {
 public:
  explicit FlushSubnormals(bool enabled = true) : saved_(mode()) {
    if (enabled) set_mode(saved_ | flush);
  }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { set_mode(saved_); }

 private:
#if defined(__x86_64__)
  using Mode = unsigned;
  static constexpr Mode flush = 0x8040;  // MXCSR: flush to zero, and denormals are zero
  static Mode mode() { return _mm_getcsr(); }
  static void set_mode(Mode bits) { _mm_setcsr(bits); }
#elif defined(__aarch64__)
  using Mode = std::uint64_t;
  static constexpr Mode flush = 1 << 24;  // FPCR.FZ
  static Mode mode() {
    Mode bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void set_mode(Mode bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#else
#error "vecprop runs on x86-64 and AArch64"
#endif

  Mode saved_;
};

}  // namespace vecprop
