// A package, a folder or the snapshot of either, whose binaries are each an input like any other.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "api/input.h"
#include "read/package/package.h"

namespace sizediff {

class PackageFiles;
class PackageSnapshot;

// Its functions throw Error.
class OpenPackage {
 public:
  explicit OpenPackage(const BuildInput& input);

  const Package& package() const;

  // The binaries that will be asked for, in that order.
  void expect(std::span<const Index> members) const;
  // That, for all of them.
  std::vector<Index> expect_binaries() const;

  BuildInput member(Index index) const;
  // By a path that starts with the package's.
  BuildInput named(const BuildPaths& paths) const;

 private:
  BuildInput member(Index index, BuildPaths paths) const;

  std::vector<Region> regions_;
  // One of these is null.
  std::shared_ptr<PackageFiles> files_;
  std::shared_ptr<const PackageSnapshot> snapshot_;
};

}  // namespace sizediff
