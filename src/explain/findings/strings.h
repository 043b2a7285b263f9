// What a finding says of the strings among its changes, which tables list under their users.
#pragma once

#include "explain/findings/changes.h"

namespace sizediff {

// Quotes the largest string that came and the largest that went, as evidence and, if `in_summary`,
// in a sentence of their own.
void quote_strings(Finding& finding, Changes changes, bool in_summary);

// Says so where most of the finding is strings that nothing refers to.
void note_unused_strings(Finding& finding, Changes changes);

}  // namespace sizediff
