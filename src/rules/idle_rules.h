// The warning about a user's rule that has matched nothing in a build.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "base/warning.h"

namespace sizediff {

// A comparison gives it only if both builds do.
inline Warning idle_rule_warning(std::string_view path, unsigned line, std::string_view rule) {
  return {fmt::format("{}:{}: {} matches nothing", path, line, rule), WarningKind::IdleRule};
}

}  // namespace sizediff
