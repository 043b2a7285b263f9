#include "base/glob.h"

#include <fnmatch.h>

#include <string>

namespace sizediff {

bool glob_matches(std::string_view pattern, std::string_view text) {
  // Most calls end here, and so copy nothing.
  const std::size_t plain = std::min(pattern.find('*'), pattern.find('?'));
  if (plain == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, plain))) return false;
  std::string escaped;
  for (const char c : pattern) {
    if (c == '[' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

}  // namespace sizediff
