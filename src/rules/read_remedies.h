// The key `savings` of a rules file.
#pragma once

#include <vector>

#include "rules/rule_reader.h"

namespace sizediff {

std::vector<Remedy> read_remedies(RuleReader& reader, const YAML::Node& node);

}  // namespace sizediff
