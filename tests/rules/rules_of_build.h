// The rules as they apply to a build that has just the given names, objects and strings.
#pragma once

#include <fmt/ranges.h>

#include <vector>

#include "rules/rulebook.h"

namespace sizediff::test {

using Texts = std::vector<std::string_view>;

inline Rulebook rules_of_build(const Texts& names, const std::vector<std::string>& user_files = {},
                               unsigned long_size = 8) {
  return {load_rules(user_files), {.names = names, .long_size = long_size}};
}

// "kernel dtype+dtype flags", with "-" for no kernel.
inline std::string reading(const Rulebook& rules, std::string_view name,
                           std::string_view file = "") {
  const NameFacts facts = rules.read_name(name, file);
  return fmt::format("{}{}{}{}{}{}", facts.kernel.empty() ? "-" : facts.kernel,
                     facts.dtypes.empty() ? "" : " ", fmt::join(facts.dtypes, "+"),
                     facts.library ? " library" : "", facts.in_argument ? " argument" : "",
                     facts.registers ? " registers" : "");
}

inline std::string runtimes_in(const Rulebook& rules) {
  std::vector<std::string> names;
  for (const Runtime& runtime : rules.runtimes()) names.push_back(runtime.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace sizediff::test
