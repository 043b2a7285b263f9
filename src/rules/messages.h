// What a message in a binary tells, by the words that a runtime's rules list.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "rules/runtime.h"

namespace sizediff {

// The most telling last. None is no message at all.
enum class Message : std::uint8_t { None, Other, Error, UnselectedDtype, UnhandledDtype };

Message kind_of_message(std::string_view text, std::span<const Runtime> runtimes);

}  // namespace sizediff
