// From a build's files to its ledger.
#pragma once

#include "ledger/ledger.h"
#include "read/read_build.h"
#include "rules/rulebook.h"

namespace sizediff {

// Looks no deeper than `limit`.
Ledger analyze(const BuildFiles& files, const Rules& rules, const Detail& limit = {});

// Sets Object::prebuilt.
void mark_prebuilt(Ledger& ledger, const Rules& rules);

}  // namespace sizediff
