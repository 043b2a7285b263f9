// The ledger's owners, from the program's entities and the remainders of its sections.
#pragma once

#include <vector>

#include "ledger/contents.h"
#include "ledger/cover.h"
#include "ledger/ledger.h"

namespace sizediff {

// Fills in the ledger's owners and aliases, and returns the owner of each holder. Named entities
// keep their number. A constant that only one entity refers to, as a jump table is, has that one's.
std::vector<Index> add_owners(const Program& program, const Attribution& attribution,
                              const Fingerprints& prints, std::span<const Remainder> remainders,
                              Ledger& ledger);

}  // namespace sizediff
