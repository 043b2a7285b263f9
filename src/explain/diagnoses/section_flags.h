// A linker removes and folds whole input sections. This says which of the flags that give each
// symbol its own a build still needs.
#pragma once

#include <span>
#include <string>

#include "explain/survey.h"

namespace sizediff {

// "Compile with -fdata-sections. ", or nothing where the symbols have their own sections.
std::string section_advice(const Survey& build, std::span<const Index> symbols);

}  // namespace sizediff
