// What a finding says of the strings among its changes, which tables list under their users.
#pragma once

#include "explain/findings/changes.h"

namespace sizediff {

// Quotes the largest string that came and the largest that went, as evidence.
void quote_strings(Finding& finding, Changes changes, bool are_listed);

// Says so where most of the finding is strings that nothing refers to.
void note_unused_strings(Finding& finding, Changes changes);

}  // namespace sizediff
