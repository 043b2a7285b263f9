// A package or a folder as a list of its files. The files of a package within it are on the list
// too, if it holds a binary.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/warning.h"

namespace sizediff {

// Snapshots hold these numbers.
enum class MemberKind : std::uint8_t {
  Plain,
  // A reader knows it.
  Binary,
  // It may hold machine code that no reader can get at.
  Unread,
  // It may hold further files, which could not be listed.
  Sealed
};

struct PackageMember {
  // From the top, through any packages on the way: `libs/core.aar/jni/x86/libcore.so`.
  std::string path;
  // Unpacked. A link has none.
  std::uint64_t size = 0;
  // Its part of Package::download. Where files are compressed together, that is a share.
  std::uint64_t download = 0;
  // Of its contents.
  std::uint64_t hash = 0;
  MemberKind kind = MemberKind::Plain;
  // What an unread or sealed one is, in a word or two.
  std::string unread;
  // What a binary runs on; empty where unknown.
  std::string architecture;
  std::string platform;
  // The smallest hashes of the names that a binary defines, in order. By them it is known again
  // after both its path and its contents have changed.
  std::vector<std::uint64_t> name_sample;
};

inline constexpr std::size_t kNameSampleSize = 64;

// PackageMember::unread of a binary that its reader refuses.
inline constexpr std::string_view kUnreadableBinary = "binary";

struct Package {
  std::string path;
  // In the order in which they are stored; a folder's by name.
  std::vector<PackageMember> members;
  // Its own size. A folder has that only if it holds a package.
  std::optional<std::uint64_t> download;
  std::vector<Warning> warnings;
};

}  // namespace sizediff
