// From a labelled program to its ledger.
#pragma once

#include "attribute/attribute.h"
#include "ledger/ledger.h"

namespace sizediff {

// `texts` holds the attribution's labels.
Ledger settle_ledger(const Program& program, Attribution attribution, TextPool texts);

}  // namespace sizediff
