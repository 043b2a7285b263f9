// The forms of a configuration. Each gives the values for the ${names} in the rules' texts.
#pragma once

#include "explain/configuration/configuration.h"
#include "rules/model_rules.h"
#include "rules/operator_vocabulary.h"

namespace sizediff {

struct Order {
  const Needs& needs;
  const Ledger& ledger;
  const Rules& rules;
  const RuleFile& runtime;
  const ConfigurationRules& form;
  const OperatorVocabulary& vocabulary;
  // For its warnings, and what it keeps.
  Configuration& result;

  // One of the rules' `lines`, filled in.
  std::string line(std::string_view name, const Dictionary& values) const;
};

// For a name that a configuration has unquoted. Throws Error if it could be read as anything else.
std::string plain_name(const std::string& name);

// Operators with a key for each call: the dtype and the dim order of each tensor.
Dictionary write_kernel_keys(const Order& order);
// Source code that registers each operator.
Dictionary write_resolver(const Order& order);
// Operators by their set, with the types of the arguments that choose their kernels.
Dictionary write_typed_operators(const Order& order);

}  // namespace sizediff
