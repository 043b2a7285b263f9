// Where a format gives no sizes, a variable reaches to the next name, over whatever nameless data
// lies between: jump tables, literals, and in a stripped file other variables. The code shows where
// those start.
#pragma once

#include "code/code_graph.h"
#include "code/layout/layout.h"

namespace sizediff {

// Ends each open-ended variable at a jump table, or at the first place that is used by none of the
// functions that use what lies before it. References to the rest then lead to no entity.
void close_open_variables(const Memory& memory, CodeGraph& code, Layout& layout);

}  // namespace sizediff
