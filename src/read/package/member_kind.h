// What a package's file is, and what it runs on, as far as that can be told without analysing it.
#pragma once

#include <span>

#include "base/input_file.h"
#include "read/package/package.h"

namespace sizediff {

// Enough of a file for the functions below.
inline constexpr std::size_t kMemberStart = 4096;

bool starts_binary(Bytes start);

// Both set the kind, and what goes with that.

// `file` is one that starts_binary. Throws Error where it is damaged.
void identify_binary(const InputFile& file, PackageMember& member);
void identify_other(Bytes start, PackageMember& member);

// Android's packages and Apple's xcframeworks name the platform in their folders.
void name_platforms(std::span<PackageMember> members);

}  // namespace sizediff
