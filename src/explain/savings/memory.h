// Which of a build's memory regions a plan speaks of.
#pragma once

#include "ledger/ledger.h"

namespace sizediff {

// The region that holds next to all of a measure, and little else; else null.
const Region* region_of(const Ledger& ledger, Measure measure);

// The fullest region of RAM among those that are nearly full; else null.
const Region* full_ram_region(const Ledger& ledger);

}  // namespace sizediff
