// A runtime may keep each kernel's functions in a table, which a small function hands out, and
// register it with a call such as `add(resolver, OPCODE, table())`. The opcode is a constant, or
// for an operator that has none, its name.
#pragma once

#include <string>
#include <vector>

#include "attribute/stripped/recovered_names.h"
#include "rules/stripped_rules.h"

namespace sizediff {

// The functions in the tables, and those that hand them out. `opcodes` has the operators by number.
std::vector<Registered> find_opcode_tables(const TracedProgram& program, const StrippedRules& rules,
                                           std::span<const std::string> opcodes);

}  // namespace sizediff
