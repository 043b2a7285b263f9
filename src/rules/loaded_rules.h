// What a Rules value holds.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "base/embedded_file.h"
#include "rules/rule_file.h"

namespace sizediff {

std::span<const EmbeddedFile> built_in_rule_files();

// Parsing all the built-in files would take longer than analysing a small build. So only the head
// of each, with its signs, is parsed until a build turns out to hold its runtime.
class BuiltInRules {
 public:
  explicit BuiltInRules(const EmbeddedFile& source);

  const RuleFile& head() const { return head_; }
  const RuleFile& whole() const;

 private:
  EmbeddedFile source_;
  RuleFile head_;
  mutable std::once_flag parsed_;
  mutable RuleFile whole_;
};

struct Rules::Parsed {
  std::vector<RuleFile> users;
  std::deque<BuiltInRules> built_in;
};

// Every dtype label that any of the rules can give, with repeats.
std::vector<std::string> known_dtypes(const Rules& rules);

}  // namespace sizediff
