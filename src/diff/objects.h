// Which objects of two links are the same, whatever folder or archive they came from.
#pragma once

#include <string_view>

#include "diff/diff.h"

namespace sizediff {

// What follows the last separator of either kind.
std::string_view file_name_of(std::string_view path);

// Fills in each side's object_partner.
void pair_objects(const Ledger& old_build, const Ledger& new_build, Diff& diff);

}  // namespace sizediff
