// What could go from a package: whole files, and what the plans of its binaries have.
#pragma once

#include <optional>
#include <vector>

#include "explain/savings/plan.h"
#include "explain/savings/runtime_copy.h"
#include "read/package/package.h"

namespace sizediff {

class PackagePlanner {
 public:
  // `package` must outlive this.
  PackagePlanner(const Package& package, Measure measure);

  // The measure that the binaries' plans are to be in.
  Measure binary_measure() const {
    return measure_ == Measure::Download ? Measure::File : measure_;
  }

  void add(Index member, const Survey& binary, SavingsPlan plan);

  SavingsPlan finish() &&;

 private:
  // The figures are in the package's measure.
  struct File {
    const PackageMember* member = nullptr;
    std::int64_t size = 0;
    SavingsPlan plan;
    std::optional<RuntimeCopy> runtime;
    // What comes of following all the advice: it goes, or its copy of the runtime does.
    bool goes = false;
    bool shares_runtime = false;
  };

  Estimate packed(Estimate size, const PackageMember& member) const;
  bool add_whole_files(SavingEntry entry, const std::vector<File*>& files);
  void add_unshipped_slices();
  void add_debug_files();
  void add_duplicates();
  void add_runtime_copies();
  void add_plans_of_binaries();
  void add_up();

  Measure measure_;
  std::vector<File> files_;
  SavingsPlan plan_;
};

}  // namespace sizediff
