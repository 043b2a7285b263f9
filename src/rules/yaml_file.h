// The YAML that people write: budgets, rules and lists of operators.
#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>

namespace sizediff {

// Text that was pasted from a page or a chat has spaces that only look like spaces. This makes them
// plain ones, and drops those of no width, which would otherwise become part of a name. Markdown's
// fences become comments, so lines keep their numbers.
std::string as_if_typed(std::string_view text);

// Reads the text as if typed. Throws Error, with the path, the line and the likely cause, for
// text that is not YAML.
YAML::Node load_yaml(const std::string& path, std::string_view pasted);

}  // namespace sizediff
