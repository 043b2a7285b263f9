// A snapshot of format 1 counts `load` and `ram` by section flags, as `size` does. Beside a build
// that is counted by where its sections lie, that difference alone would show as a change.
#pragma once

#include "ledger/ledger.h"

namespace sizediff {

// Counts the sections of `stored` as `current` counts its own in the same memory. Does nothing
// unless only `stored` is from format 1. Warns if a total changes.
void recount_format_1(Ledger& stored, const Ledger& current);

}  // namespace sizediff
