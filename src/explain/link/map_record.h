// What the map's record of archive members says of symbols.
#pragma once

#include <string>
#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

// Whether the member was linked for a symbol that no file asked for: the command line's -u did, or
// the linker script.
bool is_forced(const Object& object);

// For each object, the symbol that it was linked for; kNoIndex where the build does not have that.
// It lies in another object where that one has overridden a weak definition.
std::vector<Index> symbols_asked_for(const Ledger& ledger);

// An owner's label; of several names, the one for which its member was linked. That is the one that
// the caller's source has: `printf`, and not `iprintf`.
std::string linked_name(const Ledger& ledger, Index owner);

}  // namespace sizediff
