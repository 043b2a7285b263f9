// A package, stored: the list of its files, and a snapshot of each binary.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ledger/snapshot_file.h"
#include "read/package/package.h"

namespace sizediff {

// `snapshots` has one for each member, which is empty unless that is a binary.
std::string write_package_snapshot(const Package& package, std::span<const std::string> snapshots);

// For a file that is a snapshot. This and all below throw Error where it is damaged.
bool is_package_snapshot(const InputFile& file);

class PackageSnapshot {
 public:
  explicit PackageSnapshot(const InputFile& file);

  const Package& package() const { return package_; }

  // The snapshot of a binary.
  InputFile open(Index member) const;

 private:
  PackedSnapshot packed_;
  Package package_;
  std::vector<std::uint64_t> snapshots_;
};

}  // namespace sizediff
