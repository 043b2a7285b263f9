// Which objects of two links are the same, whatever folder or archive they came from.
#pragma once

#include <string_view>

#include "diff/diff.h"

namespace sizediff {

// Fills in each side's object_partner.
void pair_objects(const Ledger& old_build, const Ledger& new_build, Diff& diff);

}  // namespace sizediff
