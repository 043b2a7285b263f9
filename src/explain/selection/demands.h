// What some needs ask of each of a build's operators, and so what may not be called unneeded.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "explain/needs/needs.h"
#include "explain/selection/unneeded.h"

namespace sizediff {

class Demands {
 public:
  Demands(const Kernels& kernels, const Rules& rules, const OperatorVocabulary& vocabulary)
      : kernels_(kernels),
        ledger_(kernels.ledger()),
        rules_(rules),
        vocabulary_(vocabulary),
        demands_(kernels.all().size()) {}

  // One for each kernel.
  std::span<const Demand> all() const { return demands_; }

  void add(NeededOperator need, Index kernel);
  // After the last: decides on the operators that nothing has asked for.
  void settle(const Needs& list);

  // Whether the rules know its functions only as a library's, which no resolver or list selects.
  bool is_librarys(const Kernel& kernel);

 private:
  void insert(DtypeSet& set, std::span<const std::string> dtypes);
  void share_switch_names();

  const Kernels& kernels_;
  const Ledger& ledger_;
  const Rules& rules_;
  const OperatorVocabulary& vocabulary_;
  std::vector<Demand> demands_;
  // What the demands have views of.
  std::set<std::string> dtypes_;
  std::optional<Rulebook> rulebook_;
};

}  // namespace sizediff
