// The user's own dimension: teams, components.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/warning.h"
#include "rules/active_rule.h"

namespace sizediff {

class Groups {
 public:
  void add(const RuleFile& file);
  bool empty() const { return members_.empty(); }

  // The first group in the files that claims one of these; empty where none does.
  std::string group_of(std::string_view name, std::string_view object, std::string_view source,
                       std::string_view op) const;

  void add_unmatched(std::vector<Warning>& warnings) const;

 private:
  struct Member {
    Member(const GroupRule& its_rule, const RuleFile& its_file) : rule(its_rule), file(its_file) {}
    const GroupRule& rule;
    const RuleFile& file;
    MatchRecord record;
  };

  std::deque<Member> members_;
};

}  // namespace sizediff
