// Tells from a build's names, files and strings which runtimes it holds.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rules/rule_file.h"

namespace sizediff {

// For each file, whether the build shows one of its signs. A file without signs always applies.
std::vector<bool> recognise(std::span<const RuleFile* const> files, const BuildSigns& build);

// `y.o` for `out/libx.a(y.o)` and for `src/y.o`.
std::string_view file_name_in(std::string_view label);

}  // namespace sizediff
