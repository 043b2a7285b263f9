// What a Rules value holds.
#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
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
  // Parses the whole, unless another thread is at it.
  void prepare() const;

 private:
  EmbeddedFile source_;
  RuleFile head_;
  mutable std::atomic<bool> is_taken_ = false;
  mutable std::once_flag parsed_;
  mutable RuleFile whole_;
};

struct Rules::Parsed {
  std::vector<RuleFile> users;
  std::deque<BuiltInRules> built_in;
};

// Some of the files, the user's first, for those who have a ledger and not what a Rulebook is made
// from.
struct RuleFiles {
  explicit RuleFiles(const Rules& rules);
  // Those of the runtimes, and those that hold for any.
  RuleFiles(const Rules& rules, std::span<const std::string> runtimes);

  template <typename Item>
  std::vector<Item> all(std::vector<Item> RuleFile::*list) const {
    std::vector<Item> items;
    for (const RuleFile* file : files)
      items.insert(items.end(), (file->*list).begin(), (file->*list).end());
    return items;
  }

  // The first file for which `has(file)` holds, or a member is true; else null.
  template <typename Has>
  const RuleFile* find(const Has& has) const {
    const auto found = std::find_if(files.begin(), files.end(),
                                    [&](const RuleFile* file) { return std::invoke(has, *file); });
    return found == files.end() ? nullptr : *found;
  }
  // The first with a pattern in `list` that matches; else null.
  const RuleFile* matching(std::vector<Pattern> RuleFile::*list, std::string_view subject) const;
  // The first of the files' texts that is not empty.
  std::string_view first(std::string RuleFile::*text, std::string_view otherwise) const;

  std::vector<const RuleFile*> files;
};

// Every dtype label that any of the rules can give, with repeats.
std::vector<std::string> known_dtypes(const Rules& rules);

}  // namespace sizediff
