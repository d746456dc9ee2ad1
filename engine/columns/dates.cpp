#include "engine/columns/dates.hpp"

#include <algorithm>
#include <chrono>
#include <span>
#include <string>

#include "engine/columns/spelling.hpp"

namespace vecprop {
namespace {

constexpr std::string_view months[] = {"january",   "february", "march",    "april",
                                       "may",       "june",     "july",     "august",
                                       "september", "october",  "november", "december"};
constexpr std::string_view weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                         "friday", "saturday", "sunday"};

constexpr auto digits = [](char c) { return c >= '0' && c <= '9'; };
constexpr auto letters = [](char c) { return c >= 'a' && c <= 'z'; };
constexpr auto spaces = [](char c) { return c == ' '; };
constexpr auto marks = [](char c) {
  return c == ' ' || c == ',' || c == '-' || c == '.' || c == '/';
};

/// Removes the run of such characters at the start of `text`, and returns it.
template <class Such>
std::string_view take_run(std::string_view& text, Such such) {
  std::size_t length = 0;
  while (length < text.size() && such(text[length])) ++length;
  const std::string_view run = text.substr(0, length);
  text.remove_prefix(length);
  return run;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

int value_of(std::string_view few_digits) {
  int value = 0;
  for (const char digit : few_digits) value = 10 * value + (digit - '0');
  return value;
}

/// The number from 1 of the name that `word` is or abbreviates; 0 for none.
int number_among(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find_if(names, [&](auto name) { return name.starts_with(word); });
  return word.size() < 3 || found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

/// As POSIX reads two digits.
int full_year(int year) { return year + (year < 69 ? 2000 : 1900); }

/// The numbers of a date, and the month if a word names it.
struct Fields {
  std::array<std::string_view, 3> numbers;
  std::size_t count = 0;
  int month = 0;
  char mark = 0;  ///< that follows the first number
};

std::optional<Fields> fields_of(std::string_view text) {
  Fields fields;
  while (!text.empty()) {
    if (const std::string_view number = take_run(text, digits); !number.empty()) {
      if (fields.count == 3 || number.size() == 3 || number.size() > 4) return {};
      if (fields.count == 0 && !text.empty()) fields.mark = text.starts_with("年") ? '-' : text[0];
      fields.numbers[fields.count++] = number;
      if (text.empty() || marks(text[0])) continue;
      for (const char* suffix : {"st", "nd", "rd", "th", "年", "月", "日"}) take(text, suffix);
    } else if (const std::string_view word = take_run(text, letters); !word.empty()) {
      if (number_among(weekdays, word) != 0) continue;
      if (fields.month != 0 || (fields.month = number_among(months, word)) == 0) return {};
    } else if (take_run(text, marks).empty()) {
      return {};
    }
  }
  return fields;
}

}  // namespace

std::optional<Moment> Moment::parse(std::string_view text) {
  if (text.size() > 64) return {};
  const std::string lower = folded(text);
  text = lower;
  Moment moment;
  if (const std::size_t colon = text.find(':'); colon != text.npos) {
    std::size_t start = colon;
    while (start > 0 && digits(text[start - 1])) --start;
    if (!moment.read_time(text.substr(start))) return {};
    if (start == 0) return moment;
    if (text[start - 1] != ' ' && text[start - 1] != 't') return {};
    text = text.substr(0, start - 1);
  }
  return moment.read_date(text) ? std::optional(moment) : std::nullopt;
}

bool Moment::read_date(std::string_view text) {
  const std::optional<Fields> fields = fields_of(text);
  if (!fields) return false;
  const auto [first, second, third] = fields->numbers;
  const auto is_year = [](std::string_view number) { return number.size() == 4; };
  const auto years = std::ranges::count_if(fields->numbers, is_year);
  const bool marked = fields->mark == '-' || fields->mark == '/';
  const int year = value_of(is_year(first) ? first : second);
  const int other = value_of(is_year(first) ? second : first);  // the day or the month
  has_date_ = true;
  year_first_ = true;
  if (fields->month != 0 && fields->count == 1 && years == 1) {
    parts_ = {year, fields->month, 1};
  } else if (fields->month != 0 && fields->count == 2 && (years == 1 || second.size() == 2)) {
    parts_ = {years == 1 ? year : full_year(year), fields->month, other};
  } else if (fields->month == 0 && fields->count == 2 && years == 1 && marked) {
    parts_ = {year, other, 1};
  } else if (fields->month == 0 && fields->count == 3 && (marked || fields->mark == '.')) {
    parts_ = {value_of(first), value_of(second), value_of(third)};
    year_first_ = is_year(first);
    short_year_ = years == 0;
    dotted_ = fields->mark == '.';
    if (short_year_ && third.size() != 2) return false;
  } else {
    return false;
  }
  return days(DateOrder::dmy) || days(DateOrder::mdy) || days(DateOrder::ymd);
}

bool Moment::read_time(std::string_view text) {
  const auto two_digits = [&](int& value) {
    if (text.size() < 2 || !digits(text[0]) || !digits(text[1])) return false;
    value = value_of(text.substr(0, 2));
    text.remove_prefix(2);
    return value <= 60;
  };
  const std::string_view hour_digits = take_run(text, digits);
  int minute = 0;
  int second = 0;
  if (hour_digits.empty() || hour_digits.size() > 2 || !take(text, ":") || !two_digits(minute) ||
      (take(text, ":") && !two_digits(second))) {
    return false;
  }
  seconds_ = 60 * minute + second;
  if (take(text, ".") || take(text, ",")) {
    double unit = 1;
    for (const char digit : take_run(text, digits)) seconds_ += (digit - '0') * (unit /= 10);
  }
  int hour = value_of(hour_digits);
  take_run(text, spaces);
  if (const bool late = take(text, "pm"); late || take(text, "am")) {
    if (hour > 12) return false;
    hour = hour % 12 + (late ? 12 : 0);
  }
  seconds_ += 3600 * hour;

  take_run(text, spaces);
  for (const char* zone : {"z", "utc", "gmt"}) take(text, zone);
  if (const bool east = take(text, "+"); east || take(text, "-")) {
    int hours = 0;
    int minutes = 0;
    if (!two_digits(hours)) return false;
    take(text, ":");
    if (!text.empty() && !two_digits(minutes)) return false;
    seconds_ += (east ? -60 : 60) * (60 * hours + minutes);
  }
  return text.empty() && hour <= 24;
}

std::optional<DateOrder> Moment::evident_order() const {
  if (!needs_order() || short_year_) return {};
  if (parts_[1] > 12) return DateOrder::mdy;
  if (parts_[0] > 12) return DateOrder::dmy;
  return {};
}

std::optional<double> Moment::days(std::optional<DateOrder> order) const {
  const double fraction = seconds_ / 86'400;
  if (!has_date_) return fraction;
  if (year_first_) order = DateOrder::ymd;
  if (!order || (order == DateOrder::ymd && !year_first_ && !short_year_)) return {};
  const auto [first, second, third] = parts_;
  const int year = order == DateOrder::ymd ? first : third;
  const int month = order == DateOrder::mdy ? first : second;
  const int day = order == DateOrder::dmy ? first : order == DateOrder::mdy ? second : third;
  if (month > 12 || day > 31) return {};
  const auto date = std::chrono::year(short_year_ ? full_year(year) : year) / month / day;
  if (!date.ok()) return {};
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) + fraction;
}

}  // namespace vecprop
