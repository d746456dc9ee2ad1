#include "engine/exchange/scanner.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <utility>

#include "engine/exchange/source.hpp"
#include "vecprop/error.hpp"

namespace vecprop::exchange {
namespace {

constexpr int end_of_file = std::char_traits<char>::eof();
constexpr std::size_t longest_word = 400;  // printf's %f spells the largest double in 316 letters
constexpr std::size_t longest_line = 1 << 26;

bool is_blank(int letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

}  // namespace

std::optional<double> number_in(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  double value = 0;
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  // Newer versions of fast_float report a range error, yet still give zero or infinity.
  const bool right = error != std::errc::invalid_argument && stop == end && std::isfinite(value);
  return right ? std::optional(value) : std::nullopt;
}

Scanner::Scanner(std::istream& stream, std::string name, std::string_view marks)
    : bytes_(*stream.rdbuf()), name_(std::move(name)), marks_(marks) {
  if (bytes_.sgetc() != 0xEF) return;
  if (bytes_.snextc() != 0xBB || bytes_.snextc() != 0xBF) fail("this is no plain text");
  bytes_.sbumpc();
}

bool Scanner::at_line_end() {
  while (is_blank(bytes_.sgetc())) bytes_.sbumpc();
  return bytes_.sgetc() == '\n' || bytes_.sgetc() == end_of_file;
}

bool Scanner::at_end() {
  for (; at_line_end(); ++line_) {
    if (bytes_.sbumpc() == end_of_file) return true;
  }
  return false;
}

const std::string& Scanner::word() {
  word_.clear();
  if (at_end()) return word_;
  for (int next = bytes_.sgetc(); next != end_of_file && next != '\n' && !is_blank(next);
       next = bytes_.sgetc()) {
    if (next == 0) fail("this is no plain text; save it as UTF-8 or ASCII");
    const bool mark = marks_.contains(static_cast<char>(next));
    if (mark && !word_.empty()) break;
    word_ += static_cast<char>(bytes_.sbumpc());
    if (mark) break;
    if (word_.size() > longest_word) fail(fmt::format("a word has over {} letters", longest_word));
  }
  return word_;
}

std::string Scanner::rest_of_line() {
  std::string rest;
  while (bytes_.sgetc() != '\n' && bytes_.sgetc() != end_of_file) {
    rest += static_cast<char>(bytes_.sbumpc());
    if (rest.size() > longest_line) fail(fmt::format("the line has over {} bytes", longest_line));
  }
  return rest;
}

void Scanner::expect(std::string_view wanted) {
  if (word() != wanted) fail_for_want_of(in_quotes(wanted));
}

double Scanner::number() {
  const std::optional<double> value = number_in(word());
  if (!value) fail_for_want_of("a finite number");
  return *value;
}

std::size_t Scanner::count() {
  const std::string& digits = word();
  const char* end = digits.data() + digits.size();
  std::size_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error != std::errc{} || stop != end) fail_for_want_of("a whole number");
  return value;
}

void Scanner::fail(std::string_view cause) const {
  throw DataError(fmt::format("{}, line {}: {}", name_, line_, cause));
}

void Scanner::fail_for_want_of(std::string_view wanted) const {
  if (word_.empty()) {
    throw DataError(fmt::format("{} is cut short: it ends where {} must follow", name_, wanted));
  }
  fail(fmt::format("expected {}, but found {}", wanted, in_quotes(word_.substr(0, 40))));
}

}  // namespace vecprop::exchange
