// Numbers, lists and foreign text as they appear in sentences.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace sizediff {

// 1234567 is "1,234,567".
std::string with_commas(std::int64_t number);

// As with_commas, and "+" before a number above zero.
std::string with_sign(std::int64_t number);

// "1 byte", "2,000 bytes". `plural` is for nouns that do not just take an "s".
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});

// "a", "a and b", "a, b and c"; past `most` items, "a, b, c and 4 more".
std::string listed(std::span<const std::string> items, std::size_t most = 3);

// Valid UTF-8 that cannot steer a terminal or a CI runner. Control characters, marks that reorder
// text and bytes that are not UTF-8 become \xNN. So does the last character of what a runner takes
// for a command: "::" at the start, and "##[" anywhere.
std::string printable(std::string_view text);

}  // namespace sizediff
