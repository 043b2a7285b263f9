// The several spellings of one operator: its registered name, its kernel's and its file's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/rule_file.h"

namespace sizediff {

// In lower case, without punctuation.
std::string letters_of(std::string_view text);

class OperatorSpellings {
 public:
  // What was added earlier wins.
  void add(const RuleFile& file);

  // As Rulebook::operator_key.
  std::string key_of(std::string_view name) const;

  // The operator of a file's `operators` list that `name` spells; empty where it spells none.
  std::string_view listed_as(std::string_view name) const;

 private:
  std::vector<std::string> prefixes_;
  Dictionary synonyms_;
  Dictionary listed_;
};

}  // namespace sizediff
