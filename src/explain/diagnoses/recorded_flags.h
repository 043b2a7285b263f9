// Compiler flags, as DWARF producers and recorded command lines give them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explain/diagnoses/causes.h"

namespace sizediff {

// The last word of a command line that starts with one of `prefixes`; empty where none does.
std::string_view last_flag(std::string_view command,
                           std::initializer_list<std::string_view> prefixes);

// Clang's producer names the compiler alone, unless it is told to record its flags.
inline bool has_flags(const Compilation& compilation) {
  return !last_flag(compilation.command, {"-"}).empty();
}

// The command line that each symbol was compiled with.
class RecordedFlags {
 public:
  explicit RecordedFlags(const Survey& build);
  // Empty where none is recorded.
  std::string_view of(Index owner) const;

 private:
  const Ledger& ledger_;
  std::map<std::string_view, std::string_view> by_source_;
};

struct SettingChange {
  std::string old_value;
  std::string new_value;
  // Empty where the records name no sources.
  std::vector<std::string> sources;
};

// `read` gives one setting of a command line, or nothing where it does not apply. Sources are
// compared with their namesakes, so that a new library with flags of its own is no change.
std::optional<SettingChange> changed_setting(const Inquiry& inquiry,
                                             std::string (*read)(std::string_view command));

// "a.cpp and b.cpp are compiled with X in the old build and with Y in the new".
std::string change_text(const SettingChange& change);

std::vector<Evidence> change_evidence(const SettingChange& change);

}  // namespace sizediff
