// A runtime may have a function for each kernel that builds its description: it passes the
// operator's name to a setter, and takes the address of a factory. A table lists these builders.
//
// Other code has operators' names too, and a builder has other strings. So the setter is found
// first: of all that the builders in such tables call once each, it is given the most names.
#pragma once

#include <vector>

#include "attribute/stripped/recovered_names.h"
#include "rules/stripped_rules.h"

namespace sizediff {

// The builders and their factories.
std::vector<Registered> find_builders(const TracedProgram& program, const StrippedRules& rules);

}  // namespace sizediff
