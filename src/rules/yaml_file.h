// The YAML that people write: budgets, rules and lists of operators.
#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>

namespace sizediff {

// Text that was pasted from a page or a chat has spaces that only look like spaces. This makes them
// plain ones, and drops those of no width, which would otherwise become part of a name.
std::string with_plain_spaces(std::string_view text);

// Takes such spaces as plain ones. Throws Error, with the path, the line and the likely cause, for
// text that is not YAML.
YAML::Node load_yaml(const std::string& path, std::string_view typed);

}  // namespace sizediff
