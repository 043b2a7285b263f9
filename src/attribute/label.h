// What attribution says of bytes, and on what evidence.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text_pool.h"
#include "base/vocabulary.h"
#include "code/layout/owner_kind.h"
#include "rules/rulebook.h"

namespace sizediff {

enum class LabelEvidence : std::uint8_t {
  None,
  Name,
  Map,
  Registration,
  SwitchCase,
  DebugInfo,
  Reference,
  Message,
  TypeInfo
};
inline constexpr std::array<std::string_view, 9> kLabelEvidenceNames = {
    "none",       "name",      "map",     "registration table", "switch case",
    "debug info", "reference", "message", "type info"};

// Why a switch counts as being on a dtype; see dtype_switches.h.
enum class SwitchRule : std::uint8_t;

// Dtypes, outermost first, without repeats. [none] and [shared] are never among them.
using DtypeList = std::vector<Text>;

inline std::vector<std::string_view> dtypes_in(const DtypeList& dtypes, const TextPool& texts) {
  std::vector<std::string_view> names;
  names.reserve(dtypes.size());
  for (const Text dtype : dtypes) names.push_back(texts[dtype]);
  return names;
}

// Text::Empty is [none].
struct Label {
  Text op = Text::Empty;
  // The first of the instantiation, where that has any.
  Text dtype = Text::Empty;
  DtypeList instantiation;
  Role role = Role::None;
  LabelEvidence op_evidence = LabelEvidence::None;
  LabelEvidence dtype_evidence = LabelEvidence::None;
  // Where that is a switch's case.
  SwitchRule switch_rule{};

  bool operator==(const Label&) const = default;
};

enum class CaseState : std::uint8_t {
  Live,
  Aborts,  // it has a case of its own, which only fails
  Guarded  // it stands behind a selection check that is made at run time
};

// A value that a dtype switch handles. Values that share the default case have no entry.
struct DtypeCase {
  // The function, and which of its switches.
  Index owner = 0;
  std::uint16_t switch_number = 0;
  CaseState state = CaseState::Live;
  Text op = Text::Empty;
  Text dtype = Text::Empty;
  // The dtype label of its bytes, which differs where it jumps into another case or shares one.
  Text labelled = Text::Empty;
  // The instantiation that the switch itself lies in; empty for an outermost switch.
  DtypeList within;
  SwitchRule rule{};
};

}  // namespace sizediff
