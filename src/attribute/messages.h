// Error paths say where they are: they pass on the operator's name, or the function's or the
// file's. A stripped library keeps those strings.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "attribute/program.h"

namespace sizediff {

using IsRegistered = std::function<bool(const std::string& spelling)>;

// The functions without a name whose strings name one kernel or operator, and that name.
std::map<Index, std::string> kernels_by_messages(const Program& program,
                                                 const IsRegistered& is_registered);

}  // namespace sizediff
