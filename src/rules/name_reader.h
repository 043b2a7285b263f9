// Applies the rules about symbols to one name.
#pragma once

#include <span>
#include <vector>

#include "rules/active_rule.h"
#include "rules/dtype_spellings.h"
#include "rules/pattern_index.h"

namespace sizediff {

class NameReader {
 public:
  NameReader() = default;
  // Earlier rules win. `spellings` has one entry for each runtime.
  NameReader(std::vector<const ActiveRule*> rules, std::vector<DtypeSpellings> spellings);

  NameFacts read(std::string_view name, std::string_view member) const;

 private:
  std::vector<const ActiveRule*> rules_;
  std::vector<DtypeSpellings> spellings_;
  PatternIndex index_;
};

}  // namespace sizediff
