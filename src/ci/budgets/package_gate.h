// Holding a package to its budgets. A limit is on the sum over its files, and what is forbidden
// must stay out of each.
#pragma once

#include <string>
#include <vector>

#include "ci/budgets/gate.h"
#include "report/package/file_tally.h"

namespace sizediff {

class PackageGate {
 public:
  // `list` must outlive this. These functions throw Error as apply_gate does.
  PackageGate(Gate gate, const FileList& list, Rules rules, std::string path);

  // Whether an outline of the binary will not do.
  bool looks_into(const PackageFile& file) const;

  void add(const PackagePart& part);
  void finish(Report& report);

 private:
  // What the parts so far have of one budget.
  struct Account {
    FileTally tally;
    GroupSize size;
    Verdicts verdicts;
    bool is_matched = false;
    bool is_relabelled = false;
    // A measure that has bytes of it, where its own has none.
    std::optional<Measure> seen_in;
    // Of a binary whose doubtful bytes count, with its path.
    std::string cause;
    bool saw_runtime = false;
    bool passed_over_any = false;
  };

  void add_binary(const Budget& budget, Account& account, const PackagePart& part,
                  GroupFinder& finder) const;
  void add_sizes(const Budget& budget, Account& account, const PackagePart& part,
                 GroupFinder& finder) const;
  std::string unread_files(const Budget& budget) const;
  Verdicts verdict_on_limit(const Budget& budget, const Account& account) const;
  Verdicts verdict_on_forbidden(const Budget& budget, const Account& account) const;

  Gate gate_;
  const FileList& list_;
  Rules rules_;
  std::string path_;
  std::vector<Account> accounts_;
  std::vector<BudgetResult> overflows_;
};

}  // namespace sizediff
