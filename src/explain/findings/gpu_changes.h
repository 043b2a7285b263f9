// What findings make of GPU code.
#pragma once

#include <functional>
#include <vector>

#include "explain/findings/context.h"

namespace sizediff {

// For each section, whether it has GPU code for an architecture that the other build lacks.
std::vector<bool> lone_architectures(const Side& side);

// Whether a piece is, or serves, a GPU's symbol that the other build lacks.
bool is_of_lone_gpu_symbol(const Side& side, const Piece& piece);

// A kernel's share of a compressed entry changes with all else in that entry. These are the parts
// of matches' deltas that their unpacked sizes do not account for, as changes of the new build's.
std::vector<Change> changes_by_compression(const Sides& sides, const Context::Counts& counts);

void describe_architectures(Finding& finding, Changes changes, const Context& context);

// For new or lost symbols. Does nothing, and returns false, unless most of them are kernels.
bool describe_kernels(Finding& finding, Changes changes);

}  // namespace sizediff
