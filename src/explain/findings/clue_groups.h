// Nameless functions with one clue are one item of a finding: by itself each tells nothing.
#pragma once

#include "explain/findings/changes.h"

namespace sizediff {

// The same for all that have one clue, in both builds; symbol_key for all else.
std::uint64_t item_key(const Change& change);

// For a share by item_key: "12 functions under Invoke (inferred)". Nothing if it has no clue.
// `changes` are those that the shares were made of.
std::optional<Evidence> clue_item(const Share& share, Changes changes);

}  // namespace sizediff
