#pragma once

#include <thread>

namespace vecprop {

/// Waits for a thread that is known to be at work and nearly done. Sleeping would cost more than
/// such a wait lasts; yielding lets that thread run if it shares this core.
template <class Condition>
void spin_until(const Condition& holds) {
  for (int polls = 0; !holds(); ++polls) {
    if (polls < 4000) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      asm volatile("isb");  // `yield` takes no time on most cores
#endif
    } else {
      polls = 4000;
      std::this_thread::yield();
    }
  }
}

}  // namespace vecprop
