// A ledger, stored. docs/snapshots.md describes the format.
#pragma once

#include <string>

#include "base/input_file.h"
#include "ledger/ledger.h"

namespace sizediff {

// Whether the file starts as a snapshot does, of any version, whole or damaged.
bool is_snapshot(const InputFile& file);

// The same ledger always gives the same bytes, whichever folder its files were in.
std::string write_snapshot(const Ledger& ledger);

// The ledger has the snapshot's path and no code spans. Throws Error for a damaged or newer file;
// every index in a ledger that is returned is valid.
Ledger read_snapshot(const InputFile& file);

// Whether the same sizediff and the same rules made both, as may not be so if one is a snapshot.
bool labelled_alike(const Ledger& a, const Ledger& b);

}  // namespace sizediff
