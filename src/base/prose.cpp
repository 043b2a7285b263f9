#include "base/prose.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/unicode.h"

namespace sizediff {
namespace {

// The length of the harmless UTF-8 character that starts `text`, or 0.
std::size_t printable_length(std::string_view text) {
  if (text[0] >= ' ' && text[0] <= '~') return 1;
  const auto [point, length] = first_character(text);
  const bool reorders =
      (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
  // Below 0xa0 lie the C1 controls.
  return point >= 0xa0 && !reorders ? length : 0;
}

}  // namespace

std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::size_t first_digit = number < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > first_digit + 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string with_sign(std::int64_t number) { return (number > 0 ? "+" : "") + with_commas(number); }

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (!plural.empty()) return fmt::format("{} {}", with_commas(count), plural);
  return fmt::format("{} {}s", with_commas(count), noun);
}

std::string listed(std::span<const std::string> items, std::size_t most) {
  const std::size_t shown = std::min(items.size(), most);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  if (shown < items.size()) {
    text +=
        fmt::format(" and {} more", with_commas(static_cast<std::int64_t>(items.size() - shown)));
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  // The last two ASCII characters after any indentation. A CI runner passes over blanks and
  // invisible characters of all scripts.
  std::string last = "\n\n";
  while (!text.empty()) {
    const bool ends_command = (last == "\n:" && text[0] == ':') || (last == "##" && text[0] == '[');
    const std::size_t length = ends_command ? 0 : printable_length(text);
    if (length <= 1 && (text[0] != ' ' || last[1] != '\n'))
      last = {last[1], length == 0 ? 'x' : text[0]};
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

}  // namespace sizediff
