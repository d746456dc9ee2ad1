#include "tests/support/checks.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

#include "vecprop/names.hpp"

namespace vecprop::testing {
namespace {

template <class Match>
::testing::AssertionResult all_match(const std::vector<double>& actual,
                                     const std::vector<double>& expected, Match match) {
  if (actual.size() != expected.size() || actual.empty()) {
    return ::testing::AssertionFailure() << actual.size() << " values for " << expected.size();
  }
  for (std::size_t at = 0; at < actual.size(); ++at) {
    if (!match(actual[at], expected[at])) {
      return ::testing::AssertionFailure()
             << "value " << at << " is " << actual[at] << ", not " << expected[at];
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace

::testing::AssertionResult all_near(const std::vector<double>& actual,
                                    const std::vector<double>& expected, double tolerance) {
  return all_match(actual, expected,
                   [&](double a, double b) { return std::abs(a - b) <= tolerance; });
}

::testing::AssertionResult same_bits(const std::vector<double>& actual,
                                     const std::vector<double>& expected) {
  return all_match(actual, expected, [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  });
}

::testing::AssertionResult mentions(std::string_view text,
                                    std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    if (!text.contains(word)) {
      return ::testing::AssertionFailure() << '"' << text << "\" lacks \"" << word << '"';
    }
  }
  return ::testing::AssertionSuccess();
}

std::string backend_name(const ::testing::TestParamInfo<Backend>& info) {
  return std::string(name_of(info.param));
}

}  // namespace vecprop::testing
