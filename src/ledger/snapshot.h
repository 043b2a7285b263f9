// A build's ledgers, stored. docs/snapshots.md describes the format.
//
// Two builds are compared at the level of the one that tells less, and a snapshot cannot be
// analysed again. So it holds the build at several levels of detail.
#pragma once

#include <span>
#include <string>

#include "base/input_file.h"
#include "ledger/ledger.h"

namespace sizediff {

// Whether the file starts as a snapshot does, of any version, whole or damaged.
bool is_snapshot(const InputFile& file);

// `levels` are ledgers of one build, the fullest first. They always give the same bytes, whichever
// folder their files were in.
std::string write_snapshot(std::span<const Ledger> levels);

// These two throw Error for a damaged or newer file.

// The detail of the fullest level.
Detail snapshot_detail(const InputFile& file);

// The poorest level that has all of `limit` that the fullest has. The ledger has the snapshot's
// path and no code spans, and every index in it is valid.
Ledger read_snapshot(const InputFile& file, const Detail& limit = {});

// Whether the same sizediff and the same rules made both, as may not be so if one is a snapshot.
bool labelled_alike(const Ledger& a, const Ledger& b);

}  // namespace sizediff
