// The libraries and start-up files that come with a toolchain, which its user does not compile.
#pragma once

#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

// For each owner, whether the map lists it in one of them.
std::vector<bool> prebuilt_owners(const Ledger& ledger);

}  // namespace sizediff
