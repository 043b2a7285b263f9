// For comparing words that people type in either case.
#pragma once

#include <string>
#include <string_view>

namespace sizediff {

// Only ASCII letters change.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace sizediff
