#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "vecprop/error.hpp"
#include "vecprop/execution.hpp"

namespace vecprop::testing {

/// Holds if no pair differs by more than `tolerance`; NaN is close to nothing.
::testing::AssertionResult all_near(const std::vector<double>& actual,
                                    const std::vector<double>& expected, double tolerance);

::testing::AssertionResult same_bits(const std::vector<double>& actual,
                                     const std::vector<double>& expected);

::testing::AssertionResult mentions(std::string_view text,
                                    std::initializer_list<std::string_view> words);

/// Holds if `action` throws a `Kind` whose text has all the words.
template <class Kind, class Action>
::testing::AssertionResult refused(const Action& action,
                                   std::initializer_list<std::string_view> words) {
  try {
    static_cast<void>(action());
  } catch (const Kind& error) {
    return mentions(error.what(), words);
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

class BackendTest : public ::testing::TestWithParam<Backend> {
 protected:
  [[nodiscard]] static Execution execution() { return {.backend = GetParam()}; }
};

std::string backend_name(const ::testing::TestParamInfo<Backend>& info);

/// Declares a suite whose TEST_P cases run on each back end of this CPU.
#define ON_EVERY_BACKEND(Suite)        \
  class Suite : public BackendTest {}; \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::ValuesIn(available_backends()), backend_name)

}  // namespace vecprop::testing
