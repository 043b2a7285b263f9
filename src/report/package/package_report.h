// From a package's parts to a report.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/make_report.h"
#include "report/package/file_tally.h"

namespace sizediff {

class PackageReport {
 public:
  // `list` must outlive this. `for_page` asks for every binary and every measure.
  PackageReport(const FileList& list, View view, Rules rules, bool for_page);

  // Whether an outline of the binary will not do.
  bool looks_into(const PackageFile& file) const;

  // `warnings` are about the pair.
  void add(const PackagePart& part, std::span<const std::string> warnings = {});

  void add_warnings(std::span<const std::string> texts);

  // `old_package` is null for `show`.
  Report finish(const Package* old_package, const Package& new_package) &&;

  const FileTally& tally() const { return tally_; }

 private:
  struct Cause {
    Diagnosis diagnosis;
    // The file that changed most, and how many have the cause.
    std::string path;
    std::int64_t weight = 0;
    std::int64_t count = 0;
  };

  void add_rows(std::vector<Row> rows);
  void add_build(const Ledger& ledger, BuildSummary& summary);
  void add_causes(const PackagePart& part);
  void add_warnings(const PackagePart& part);
  std::vector<Diagnosis> causes();
  std::vector<std::string> warnings(const Package* old_package, const Package& new_package) const;

  const FileList& list_;
  View view_;
  Rules rules_;
  bool for_page_;
  Report report_;
  FileTally tally_;
  std::map<std::vector<std::string>, std::size_t> row_numbers_;
  // By family and kind.
  std::map<std::pair<std::string, std::string>, Cause> causes_;
  std::vector<std::string> warnings_;
  // How many binaries were analysed, and in how many of them a rule matched nothing.
  std::size_t analysed_ = 0;
  std::map<std::string, std::size_t> idle_rules_;
  std::vector<std::string> nameless_;
};

}  // namespace sizediff
