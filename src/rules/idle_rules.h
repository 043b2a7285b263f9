// The warning about a user's rule that has matched nothing in a build.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace sizediff {

inline constexpr std::string_view kIdleRuleEnding = " matches nothing";

inline std::string idle_rule_warning(std::string_view path, unsigned line, std::string_view rule) {
  return fmt::format("{}:{}: {}{}", path, line, rule, kIdleRuleEnding);
}

// A comparison gives it only if both builds do.
inline bool is_idle_rule_warning(std::string_view warning) {
  return warning.ends_with(kIdleRuleEnding);
}

}  // namespace sizediff
