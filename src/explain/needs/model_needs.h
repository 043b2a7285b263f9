// From a model file's numbers to needs, by the rules of its runtime.
#pragma once

#include <string>
#include <vector>

#include "explain/needs/needs.h"
#include "ledger/ledger.h"
#include "read/model/model.h"
#include "rules/rulebook.h"

namespace sizediff {

// It has one source, which is called `name`.
Needs needs_of(const Model& model, const std::string& name, const Rules& rules);

// Of a model that the build holds, which may be damaged: see Model::damage.
Needs needs_of(const LinkedModel& linked, const Ledger& ledger, const Rules& rules);

// What all of them need.
Needs sum_of(std::vector<Needs> parts);

// The dtypes of an operator's calls, sorted.
std::vector<std::string> dtypes_asked(const NeededOperator& op);

// "5 operators, int8".
std::string summary_of(const Needs& needs);

// The same needs, with each operator named as the build's labels are, where they have it.
Needs as_labelled(Needs needs, const Ledger& ledger, const Rules& rules);

}  // namespace sizediff
