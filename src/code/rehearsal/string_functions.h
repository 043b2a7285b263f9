// The functions of <string.h> in a run on paper. A selection check that was not folded compares
// names with them, and their own code is not at hand, or is written for speed.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "code/rehearsal/stage.h"

namespace sizediff {

// The result; nothing for any other function.
std::optional<Word> call_string_function(std::string_view name, std::span<const Word, 3> arguments,
                                         Stage& stage, PaperState& state);

}  // namespace sizediff
