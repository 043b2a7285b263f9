// Which switches are on a dtype. A switch on something else must get none, so each needs evidence:
// the runtime's own message in its default case, the field that other dtype switches read, or a set
// of values that only dtypes have. The first rule of a table that holds decides.
#pragma once

#include <vector>

#include "attribute/operators.h"
#include "attribute/switch_rule.h"

namespace sizediff {

struct SwitchVerdict {
  // Null unless the rule accepts the switch.
  const DtypeEnum* dtypes = nullptr;
  SwitchRule rule = SwitchRule::None;
};

class DtypeSwitches {
 public:
  DtypeSwitches(const Program& program, std::span<const OperatorLabel> operators);

  // For each of a traced function's switches.
  std::span<const SwitchVerdict> of(Index entity) const {
    return {verdicts_.data() + first_[entity], verdicts_.data() + first_[entity + 1]};
  }

 private:
  std::vector<Index> first_;
  std::vector<SwitchVerdict> verdicts_;
};

}  // namespace sizediff
