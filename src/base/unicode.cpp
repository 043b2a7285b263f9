#include "base/unicode.h"

#include <utf8.h>

namespace sizediff {

Character first_character(std::string_view text) {
  const char* end = text.data();
  if (utf8::find_invalid(end, end + text.substr(0, 4).size()) == end) return {};
  const char32_t point = utf8::unchecked::next(end);
  return {point, static_cast<std::size_t>(end - text.data())};
}

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

std::string from_latin1(std::string_view text) {
  std::string converted;
  for (const char c : text)
    utf8::append(static_cast<unsigned char>(c), std::back_inserter(converted));
  return converted;
}

std::optional<std::string> from_utf16(std::string_view bytes, std::size_t high) {
  std::u16string units(bytes.size() / 2, 0);
  for (std::size_t i = 0; i < units.size(); ++i) {
    units[i] =
        static_cast<char16_t>((bytes[2 * i + high] & 0xff) << 8 | (bytes[2 * i + 1 - high] & 0xff));
  }
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    return std::nullopt;
  }
}

}  // namespace sizediff
