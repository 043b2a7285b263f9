// The manual page and the shells' completions. They are written from what the commands declare, so
// that they cannot fall behind --help.
#pragma once

#include <string>
#include <vector>

#include "cli/command_line.h"

namespace sizediff {

// In each, the first usage is that of `sizediff OLD NEW`, and the others are named "sizediff WORD".
std::string manual_page(const std::vector<Usage>& usages);
std::string bash_completion(const std::vector<Usage>& usages);
std::string zsh_completion(const std::vector<Usage>& usages);
std::string fish_completion(const std::vector<Usage>& usages);

}  // namespace sizediff
