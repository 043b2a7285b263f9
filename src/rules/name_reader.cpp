#include "rules/name_reader.h"

#include <utility>

#include "names/outline.h"

namespace sizediff {
namespace {

// One name, and the few rules that could match it.
class Reading {
 public:
  Reading(Outline& outline, std::span<const ActiveRule* const> rules,
          std::span<const DtypeSpellings> spellings)
      : outline_(outline), rules_(rules), spellings_(spellings) {}

  NameFacts facts() {
    look_at(0);
    read_behaviour();
    const ActiveRule* own = first_match(Purpose::Registration);
    facts_.registers = own != nullptr;
    if (own == nullptr) own = first_match(Purpose::Kernel);
    if (own == nullptr) own = first_match(Purpose::Helper);
    if (own != nullptr) take_kernel(*own, read_dtypes(*own));
    read_arguments();
    if (facts_.kernel.empty() && facts_.dtypes.empty() && !facts_.registers)
      facts_.runtime = kNoIndex;
    return std::move(facts_);
  }

 private:
  void look_at(std::size_t entity) {
    entity_ = entity;
    path_ = outline_.path(entity);
  }

  const ActiveRule* first_match(Purpose purpose) {
    const ActiveRule* first = nullptr;
    for (const ActiveRule* active : rules_) {
      const Rule& rule = active->rule;
      // A user's rule that an earlier one hides has still matched something.
      if (first != nullptr && active->file.built_in) break;
      // The symbol's file says nothing of where a function in its arguments is from.
      if (rule.purpose != purpose || (entity_ != 0 && !rule.file.empty() && rule.op != "*"))
        continue;
      if (!active->matches(path_)) continue;
      if (!rule.takes.empty() && !matches_any(rule.takes, outline_.first_parameter(entity_)))
        continue;
      active->record.note();
      if (first == nullptr) first = active;
    }
    return first;
  }

  void read_behaviour() {
    const ActiveRule* active = first_match(Purpose::Behaviour);
    if (active == nullptr) return;
    if (!outline_.is_part()) {
      facts_.behaviour = active->rule.behaviour;
      facts_.error_level = active->rule.error_level;
    }
    look_at(0);
  }

  // Returns what the pattern marks, without the words that are dtypes.
  std::string read_dtypes(const ActiveRule& active) {
    const DtypeSpellings& spellings = spellings_[active.runtime];
    facts_.runtime = active.runtime;
    std::string marked;
    if (active.rule.match.captures()) {
      marked = spellings.read_words(active.rule.match.captured(path_), facts_.dtypes);
    } else {
      spellings.read_words(path_.substr(path_.rfind(':') + 1), facts_.dtypes);
    }
    thread_local std::vector<std::string> arguments;
    arguments.clear();
    outline_.add_arguments(entity_, arguments);
    for (const std::string& argument : arguments) spellings.read_argument(argument, facts_.dtypes);
    return marked;
  }

  void take_kernel(const ActiveRule& active, std::string_view marked) {
    if (active.rule.purpose == Purpose::Helper) return;
    facts_.kernel = active.operator_for(marked);
    facts_.library = active.rule.library;
    facts_.in_argument = entity_ != 0;
  }

  // A template that is instantiated for a kernel serves that kernel, whatever its own name says.
  // The kernel's dtypes come first, as it is the outer function.
  void read_arguments() {
    if (facts_.library) return;
    for (std::size_t entity = 1; entity < outline_.size(); ++entity) {
      look_at(entity);
      const ActiveRule* active = first_match(Purpose::Registration);
      if (active == nullptr || (active->rule.op == "*" && !active->rule.match.captures())) {
        active = first_match(Purpose::Kernel);
      }
      if (active == nullptr) continue;
      const std::vector<std::string> own = std::exchange(facts_.dtypes, {});
      take_kernel(*active, read_dtypes(*active));
      facts_.registers |= active->rule.purpose == Purpose::Registration;
      for (const std::string& dtype : own) {
        if (std::count(facts_.dtypes.begin(), facts_.dtypes.end(), dtype) == 0)
          facts_.dtypes.push_back(dtype);
      }
      return;
    }
  }

  Outline& outline_;
  std::span<const ActiveRule* const> rules_;
  std::span<const DtypeSpellings> spellings_;
  std::size_t entity_ = 0;
  std::string_view path_;
  NameFacts facts_;
};

}  // namespace

NameReader::NameReader(std::vector<const ActiveRule*> rules, std::vector<DtypeSpellings> spellings)
    : rules_(std::move(rules)), spellings_(std::move(spellings)) {
  std::vector<const Pattern*> patterns;
  for (const ActiveRule* active : rules_) patterns.push_back(&active->rule.match);
  index_ = PatternIndex(patterns);
}

NameFacts NameReader::read(std::string_view name, std::string_view member) const {
  thread_local std::vector<Index> candidates;
  thread_local std::vector<const ActiveRule*> rules;
  index_.find_candidates(name, candidates);
  rules.clear();
  for (const Index candidate : candidates) {
    const std::vector<Pattern>& files = rules_[candidate]->rule.file;
    if (files.empty() || matches_any(files, member)) rules.push_back(rules_[candidate]);
  }
  return rules.empty() ? NameFacts() : Reading(outline_of(name), rules, spellings_).facts();
}

}  // namespace sizediff
