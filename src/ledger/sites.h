// The lines at which a program's own code refers to libraries, so that a finding can point at the
// one that brings a library in.
#pragma once

#include "attribute/program.h"
#include "ledger/ledger.h"

namespace sizediff {

// Fills in Ledger::sites, after mark_prebuilt.
void add_sites(const Program& program, const Rules& rules, Ledger& ledger);

}  // namespace sizediff
