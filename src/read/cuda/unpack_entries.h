// Looks into the entries of fatbins, each by itself and on all cores.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "read/cuda/fatbins.h"

namespace sizediff {

// Fills in the entries' parts, and the names. Returns for each entry in turn why it could not be
// read, as a clause; that is empty for one that could, and for one of unknown form. The pages of
// `files` are given back on the way.
std::vector<std::string> unpack_entries(Fatbins& fatbins, std::span<const InputFile> files);

}  // namespace sizediff
