// Several files can describe one runtime, as a user's does that adds to a built-in one.
#pragma once

#include "rules/runtime.h"

namespace sizediff {

// Where both name an enum's value or place it in a tensor, `runtime` wins.
void extend(Runtime& runtime, const Runtime& more);

}  // namespace sizediff
