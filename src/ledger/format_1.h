// Snapshots of format 1 lack facts that later ones keep.
#pragma once

#include "ledger/ledger.h"

namespace sizediff {

// Fills those in, as far as the rest of the ledger shows them.
void complete_format_1(Ledger& ledger);

}  // namespace sizediff
