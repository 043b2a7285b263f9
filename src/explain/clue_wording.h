// How a report speaks of functions that have no name: see ledger/clues.h.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ledger/ledger.h"

namespace sizediff {

// "a function in or under class ns::Add (inferred)", "3 functions under Invoke (inferred)", and
// without a count "functions in or under kernels/conv.cc (inferred)". The owner has a clue.
std::string functions_by_clue(const Ledger& ledger, const Owner& owner,
                              std::optional<std::int64_t> count = 1);

// For a table, which cuts a label at its end: "[inferred: under Invoke]".
std::string clue_label(const Ledger& ledger, const Owner& owner);

}  // namespace sizediff
