// From a labelled program to its ledger.
#pragma once

#include "attribute/attribute.h"
#include "ledger/ledger.h"

namespace sizediff {

// The attachments are the image's, and are freed as soon as they are covered.
Ledger settle_ledger(const Program& program, Attribution attribution,
                     std::vector<Attachment> attachments);

}  // namespace sizediff
