// One library is built for several processors, and what made one grow mostly made all grow.
#pragma once

#include <span>
#include <string>

#include "report/report.h"

namespace sizediff {

// Files with the same one are builds of one library.
std::string family_of(const PackageFile& file);

// Sets PackageFile::like.
void mark_same_reasons(std::span<PackageFile> files);

}  // namespace sizediff
