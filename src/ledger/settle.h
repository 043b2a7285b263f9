// From a labelled program to its ledger.
#pragma once

#include "attribute/attribute.h"
#include "ledger/ledger.h"

namespace sizediff {

// `texts` holds the attribution's labels. The image's attachments and the facts of names are
// dropped on the way.
Ledger settle_ledger(Program& program, Attribution attribution, TextPool texts);

}  // namespace sizediff
