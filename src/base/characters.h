// The characters of UTF-8 text, whatever the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace sizediff {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

inline bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0) != 0x80;
}

inline std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

// Where the character with this number starts, or the text ends.
inline std::size_t position_of(std::string_view text, std::size_t character) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at]) && character-- == 0) return at;
  }
  return text.size();
}

}  // namespace sizediff
