// Refusing bad input.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "sizediff/error.h"

namespace sizediff {

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sizediff
