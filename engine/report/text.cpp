#include "engine/report/text.hpp"

#include <fmt/core.h>

#include <cmath>
#include <vector>

namespace vecprop::report {
namespace {

std::vector<std::string_view> characters_of(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    std::size_t length = 1;
    while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
    characters.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return characters;
}

/// The second block of controls, those that turn the direction of all that follows, and the two
/// characters that XML forbids. UTF-8 sorts as the code points do.
bool is_hidden(std::string_view character) {
  const auto within = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  const auto direction = [](char second, char third) { return std::string{'\xE2', second, third}; };
  return within("\xC2\x80", "\xC2\x9F") || within("\xEF\xBF\xBE", "\xEF\xBF\xBF") ||
         within(direction('\x80', '\xA8'), direction('\x80', '\xAE')) ||
         within(direction('\x81', '\xA6'), direction('\x81', '\xA9'));
}

double ems_of(std::string_view character) {
  if (character.size() > 2) return character == "−" ? 0.6 : 1;
  if (std::string_view(" .,:;!'|()[]ijlftrI-/").contains(character)) return 0.35;
  if (std::string_view("mwMW@%=+<>#&").contains(character)) return 0.95;
  return character[0] >= 'A' && character[0] <= 'Z' ? 0.74 : 0.62;
}

}  // namespace

std::string visible(std::string_view text) {
  std::string shown;
  for (const std::string_view character : characters_of(text)) {
    const auto first = static_cast<unsigned char>(character[0]);
    if (first == '\t' || first == '\n' || first == '\r') {
      shown += ' ';
    } else if (first < ' ' || first == 0x7F) {
      shown += fmt::format("\\x{:02x}", first);
    } else {
      shown += is_hidden(character) ? "\uFFFD" : character;
    }
  }
  return shown;
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : visible(text)) {
    if (!std::string_view("<>&\"'").contains(byte)) {
      safe += byte;
    } else {
      safe += fmt::format("&#{};", int{byte});
    }
  }
  return safe;
}

double text_width(std::string_view text, double size) {
  const std::string shown = visible(text);
  double ems = 0;
  for (const std::string_view character : characters_of(shown)) ems += ems_of(character);
  return ems * size;
}

std::string shortened(std::string_view text, double size, double width) {
  std::string shown = visible(text);
  if (text_width(shown, size) <= width) return shown;
  // Names that start alike often end differently, so both ends stay.
  const std::vector<std::string_view> characters = characters_of(shown);
  std::string head;
  std::string tail;
  double room = width / size - ems_of("…");
  for (std::size_t taken = 0; taken < characters.size(); ++taken) {
    const bool from_end = taken % 3 == 2;
    const std::string_view next =
        characters[from_end ? characters.size() - 1 - taken / 3 : taken - taken / 3];
    room -= ems_of(next);
    if (room < 0) break;
    from_end ? tail.insert(0, next) : head.append(next);
  }
  return head + "…" + tail;
}

std::string rounded(std::optional<double> value, int digits) {
  if (!value || std::isnan(*value)) return "undefined";
  const double size = std::abs(*value);
  // A correlation that is not perfect must not read as 1.
  while (size < 1 && 1 - size < std::pow(10, -digits) && digits < 10) ++digits;
  const bool whole = size >= std::pow(10, digits) && size < 1e9;
  return (*value < 0 ? "−" : "") +
         (whole ? fmt::format("{:.0f}", size) : fmt::format("{:.{}g}", size, digits));
}

std::string share_text(double share, int decimals, double scale) {
  // Less than this is the rounding of a sum.
  const bool imperfect = 1 - share > 1e-10;
  while (imperfect && scale * (1 - share) <= 0.5 * std::pow(10, -decimals)) ++decimals;
  return fmt::format("{:.{}f}", scale * share, decimals);
}

std::string percent(double share, int decimals) { return share_text(share, decimals, 100) + '%'; }

std::string grouped(std::size_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
  return text;
}

}  // namespace vecprop::report
