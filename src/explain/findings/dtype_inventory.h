// Which dtypes each of a build's operators handles. Labels alone do not tell: a case that shares
// its block with another, or jumps into one, has no bytes of its own.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "ledger/ledger.h"

namespace sizediff {

class DtypeInventory {
 public:
  explicit DtypeInventory(const Ledger& ledger);

  // For a label of the other build: the dtype, or the outer part of the instantiation, that this
  // build lacks. Empty where it has it, and where it cannot tell.
  std::string_view lacks(const Ledger& other, const Label& label) const;

 private:
  using Entry = std::pair<std::string_view, std::string>;

  void add(std::string_view op, std::string_view instantiation);
  std::string_view lacks_inner(std::string_view op, std::string_view instantiation) const;

  // By operator. The empty operator stands for the whole build.
  std::set<Entry> instantiations_;
  // Those that have others inside them; the empty one, where the operator has any dtype.
  std::set<Entry> divided_;
  // Each dtype, however deep it lies.
  std::set<Entry> dtypes_;
};

}  // namespace sizediff
