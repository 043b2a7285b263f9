// Checking and converting encodings.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sizediff {

struct Character {
  char32_t point = 0;
  // In bytes.
  std::size_t length = 0;
};

// Of length 0 unless `text` starts with a valid character of UTF-8.
Character first_character(std::string_view text);
bool is_utf8(std::string_view text);

std::string from_latin1(std::string_view text);
// `high` is the place of the high byte in each pair. Nothing where a surrogate stands alone.
std::optional<std::string> from_utf16(std::string_view bytes, std::size_t high);

}  // namespace sizediff
