// Which dtypes each of a build's operators handles. Labels alone do not tell: a case that shares
// its block with another, or jumps into one, has no bytes of its own.
#pragma once

#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

class DtypeInventory {
 public:
  using Dtypes = std::vector<std::string_view>;

  explicit DtypeInventory(const Ledger& ledger);

  // For a label of the other build: its dtypes up to the first that this build lacks in that
  // place. Empty where it has it, and where it cannot tell.
  Dtypes lacks(const Ledger& other, const Label& label) const;

 private:
  using Entry = std::pair<std::string_view, Dtypes>;

  void add(std::string_view op, const Dtypes& dtypes);
  Dtypes lacks_inner(std::string_view op, const Dtypes& dtypes) const;

  // By operator. The empty operator stands for the whole build.
  std::set<Entry> instantiations_;
  // Those that have others inside them; the empty one, where the operator has any dtype.
  std::set<Entry> divided_;
  // Each dtype, however deep it lies.
  std::set<std::pair<std::string_view, std::string_view>> dtypes_;
};

}  // namespace sizediff
