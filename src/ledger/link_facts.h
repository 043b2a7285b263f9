// What the linker went by, beyond the references in code and data: input sections, roots, and the
// references of unwind tables and of bytes that no symbol owns. They are added to a finished
// ledger, so they change no label, key or fingerprint.
#pragma once

#include <span>

#include "ledger/cover.h"
#include "ledger/ledger.h"

namespace sizediff {

// `owner_of` has the owner of each entity, and then of each remainder.
void add_link_facts(const Program& program, std::span<const Remainder> remainders,
                    std::span<const Index> owner_of, Ledger& ledger);

}  // namespace sizediff
