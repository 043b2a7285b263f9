// The rules by which a switch is taken to be on a dtype, or not. dtype_switches.cpp has their
// conditions.
#pragma once

#include <array>
#include <string_view>

#include "attribute/label.h"

namespace sizediff {

enum class SwitchRule : std::uint8_t {
  None,
  // These accept a switch. Snapshots store their numbers, so a new one follows them.
  DefaultMessage,
  Field,
  LikeDtypes,
  OpenField,
  OpenValues,
  CaseLeft,
  Gaps,
  LoneField,
  LoneFloat,
  NamedCallee,
  // These refuse it.
  OutsideKernel,
  ForeignValue,
  OtherParameter,
  DefaultGoesOn,
  OwnMessage,
  OrdinaryEnum,
  CheckThatReturns,
  CheckBeforeSwitch
};

// For None and each rule that accepts: the evidence for a label, as users read it.
inline constexpr std::array<std::string_view, 11> kSwitchEvidence = {
    "switch case",
    "switch case (its default reports an unhandled dtype)",
    "switch case (inferred: reads a tensor's dtype, and other values fail)",
    "switch case (inferred: has values like dtypes, and others fail)",
    "switch case (inferred: reads a tensor's dtype)",
    "switch case (inferred: 8 bits, with many values like dtypes)",
    "switch case (inferred: the one case that does not just fail)",
    "switch case (inferred: 8 bits, with gaps, and other values fail)",
    "switch case (inferred: aborts unless a tensor has this dtype)",
    "switch case (inferred: aborts unless 8 bits hold float32)",
    "switch case (inferred: calls a function that is named for its dtype)"};

constexpr bool accepts(SwitchRule rule) {
  return rule != SwitchRule::None && static_cast<std::size_t>(rule) < kSwitchEvidence.size();
}

inline std::string_view operator_evidence_of(const Label& label) {
  return kLabelEvidenceNames[static_cast<std::size_t>(label.op_evidence)];
}
inline std::string_view dtype_evidence_of(const Label& label) {
  return label.dtype_evidence == LabelEvidence::SwitchCase
             ? kSwitchEvidence[static_cast<std::size_t>(label.switch_rule)]
             : kLabelEvidenceNames[static_cast<std::size_t>(label.dtype_evidence)];
}

}  // namespace sizediff
