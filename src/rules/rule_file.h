// A rules file as values. docs/rules.md describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rules/pattern.h"
#include "rules/remedy.h"
#include "rules/rulebook.h"
#include "rules/runtime.h"

namespace sizediff {

struct SelectionRules;

inline constexpr int kRulesFormat = 1;

// What a rule says of whatever it matches.
enum class RulePurpose : std::uint8_t {
  Kernel,
  Registration,
  Helper,
  Behaviour,
  KernelFile,
  OperatorName
};

struct Rule {
  RulePurpose purpose = RulePurpose::Kernel;
  unsigned line = 0;
  Pattern match;
  std::vector<Pattern> except;
  // Where there are any, the object or source file and the first parameter's type must match one.
  std::vector<Pattern> file;
  std::vector<Pattern> takes;
  // The operator's name, in which `*` stands for what the pattern marks.
  std::string op = "*";
  bool library = false;
  Behaviour behaviour = Behaviour::Ordinary;
  std::int64_t error_level = 0;
  // It is for the names of GPU code alone.
  bool gpu = false;
};

struct Signs {
  std::vector<Pattern> names;
  std::vector<Pattern> files;
  std::vector<Pattern> strings;
  // Runtimes in whose presence the strings prove nothing.
  std::vector<std::string> strings_unless;

  bool empty() const { return names.empty() && files.empty() && strings.empty(); }
};

enum class GroupKey : std::uint8_t { Symbol, Object, Archive, Source, Operator };

struct GroupRule {
  std::string group;
  GroupKey key = GroupKey::Symbol;
  std::string glob;
  unsigned line = 0;
};

using Dictionary = std::map<std::string, std::string, std::less<>>;

// Each with the names that it has besides those which `library_spellings` give.
using LibraryFunctions = std::map<std::string, std::vector<std::string>, std::less<>>;

// A toolchain's library as it is built in full and for size, by the names of its archives.
struct LibraryVariants {
  std::string library;
  std::vector<std::string> full;
  std::vector<std::string> small;
  // What chooses the small one.
  std::string flag;
};

// What to tell a user whose use of one of these functions brings a library in.
struct Hint {
  std::vector<Pattern> uses;
  std::string advice;
};

struct ModelRules;
struct StrippedRules;

struct RuleFile {
  std::string path;
  bool built_in = false;
  // Without a name where the file describes no runtime.
  Runtime runtime;
  unsigned signs_line = 0;
  Signs signs;
  std::vector<Rule> rules;
  std::vector<GroupRule> groups;

  // Dtypes by their spelling as a template argument, and as a word in a function's name.
  Dictionary types;
  Dictionary words;

  // Words that say nothing, and are dropped from an operator's name as a dtype's are.
  std::vector<std::string> fillers;

  // Where there are any, this file's kernels can belong to no others.
  std::vector<std::string> operators;
  // For Rulebook::operator_key.
  std::vector<std::string> kernel_prefixes;
  Dictionary synonyms;
  // Globs for the operators that the runtime registers whatever is selected.
  std::vector<std::string> always_registered;
  // What a rebuild must do for unneeded dtype cases to go.
  std::string selection_advice;
  // What makes an operator ask the selection check.
  std::string unchecked_advice;
  // Null without the key.
  std::shared_ptr<const SelectionRules> selection;

  // The keys of `logging`, `toolchain` and `model_lists`.
  std::string log_setting;
  std::vector<Pattern> printers;
  std::vector<std::string> log_marks;
  std::vector<Pattern> assertions;
  std::string assertions_off;

  std::vector<Pattern> prebuilt;
  std::vector<Pattern> throwers;
  std::vector<Pattern> personalities;
  std::vector<Pattern> typeinfo_classes;
  std::vector<LibraryVariants> variants;
  std::vector<Pattern> toolchain_sources;
  std::vector<Pattern> toolchain_names;
  std::vector<Hint> hints;
  std::vector<Remedy> remedies;

  Dictionary nicknames;
  std::vector<std::string> list_prefixes;
  std::vector<std::string> list_namespaces;
  bool repeats_outputs = false;
  bool numbers_dtypes = false;
  // The key `models`, or null: see model_rules.h.
  std::shared_ptr<const ModelRules> models;
  // The key `stripped`, or null: see stripped_rules.h.
  std::shared_ptr<const StrippedRules> stripped;

  LibraryFunctions library_functions;
  // Each has a `*` for the function's name.
  std::vector<std::string> library_spellings;
};

// Throws Error, with the path and the line, for a mistake.
RuleFile parse_rule_file(const std::string& path, std::string_view text);

}  // namespace sizediff
