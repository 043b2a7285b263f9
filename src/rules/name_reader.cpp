#include "rules/name_reader.h"

#include <algorithm>
#include <utility>

#include "names/gpu_names.h"
#include "names/outline.h"

namespace sizediff {
namespace {

// What one rule makes of one entity of a name.
struct Match {
  const ActiveRule* active = nullptr;
  std::string kernel;
  std::vector<std::string> dtypes;

  explicit operator bool() const { return active != nullptr; }
};

class Reading {
 public:
  Reading(Outline& outline, std::string_view file, const RuleIndex& index,
          const Spellings& spellings)
      : outline_(outline), file_(file), index_(index), spellings_(spellings) {}

  NameFacts facts(bool with_arguments) {
    look_at(0);
    const Match behaviour = first_match(RulePurpose::Behaviour);
    Match own = first_match(RulePurpose::Registration);
    if (!own) own = first_match(RulePurpose::Kernel);
    if (!own) own = first_match(RulePurpose::Helper);
    if (own) take(std::move(own));
    if (behaviour && !outline_.is_part()) {
      facts_.behaviour = behaviour.active->rule.behaviour;
      facts_.error_level = behaviour.active->rule.error_level;
    }
    if (with_arguments) read_arguments();
    if (facts_.kernel.empty() && facts_.dtypes.empty() && !facts_.registers) {
      facts_.runtime = kNoIndex;
    }
    return std::move(facts_);
  }

 private:
  void look_at(std::size_t entity) {
    entity_ = entity;
    path_ = outline_.path(entity);
    rules_ = index_.rules_matching(path_);
  }

  // The parts of the name that the rule marks, else those of the file's name.
  std::vector<std::string_view> marked_by(const Rule& rule) const {
    if (rule.match.captures()) return rule.match.captured(path_);
    const std::string_view identifier = path_.substr(path_.rfind(':') + 1);
    for (const Pattern& file : rule.file) {
      if (!file.captures() || !file.matches(file_)) continue;
      std::vector<std::string_view> marked = file.captured(file_);
      marked.push_back(identifier);
      return marked;
    }
    return {{}, identifier};
  }

  Match try_rule(const ActiveRule& active) {
    const Rule& rule = active.rule;
    // The symbol's file says nothing of where a function in its arguments is from.
    if (entity_ != 0 && !rule.file.empty() && !rule.match.captures()) return {};
    if (!rule.file.empty() && !matches_any(rule.file, file_)) return {};
    if (!rule.takes.empty() && !matches_any(rule.takes, outline_.first_parameter(entity_)))
      return {};
    Match match{&active};
    if (rule.purpose == RulePurpose::Behaviour) return match;
    match.kernel = read_marked(active, marked_by(rule), spellings_, match.dtypes);
    if (rule.purpose == RulePurpose::Helper) match.kernel.clear();
    const bool needs_kernel = rule.purpose == RulePurpose::Kernel ||
                              (entity_ != 0 && rule.purpose != RulePurpose::Helper);
    return match.kernel.empty() && needs_kernel ? Match() : match;
  }

  Match first_match(RulePurpose purpose) {
    Match first;
    for (const ActiveRule* active : rules_) {
      // A user's rule that an earlier one hides has still matched something.
      if (first && active->file.built_in) break;
      if (active->rule.purpose != purpose) continue;
      Match match = try_rule(*active);
      if (match) active->record.note();
      if (match && !first) first = std::move(match);
    }
    return first;
  }

  // An entity in the arguments is the outer function, so its dtypes go first.
  void take(Match match) {
    const DtypeSpellings& spellings = spellings_.dtypes[match.active->runtime];
    thread_local std::vector<std::string> arguments;
    arguments.clear();
    outline_.add_arguments(entity_, arguments);
    for (const std::string& argument : arguments) spellings.read_argument(argument, match.dtypes);
    for (const std::string& dtype : facts_.dtypes) add_dtype(dtype, match.dtypes);
    facts_.dtypes = std::move(match.dtypes);
    facts_.kernel = std::move(match.kernel);
    facts_.runtime = match.active->runtime;
    facts_.library = match.active->rule.library;
    facts_.in_argument = entity_ != 0;
    facts_.registers |= match.active->rule.purpose == RulePurpose::Registration;
  }

  // A template that is instantiated for a kernel serves that kernel, whatever its own name says.
  void read_arguments() {
    for (std::size_t entity = 1; entity < outline_.size(); ++entity) {
      look_at(entity);
      Match match = first_match(RulePurpose::Registration);
      if (!match) match = first_match(RulePurpose::Kernel);
      if (match) return take(std::move(match));
      if (!facts_.kernel.empty()) take_dtypes_of_device_function();
    }
  }

  // `get_rows<&dequantize_q4_0, float>` is there for the dtype of the function that it is given.
  void take_dtypes_of_device_function() {
    if (std::ranges::none_of(rules_, [](const ActiveRule* it) { return it->rule.gpu; })) return;
    Match match = first_match(RulePurpose::Helper);
    if (!match || !match.active->rule.gpu) return;
    std::vector<std::string> arguments;
    outline_.add_arguments(entity_, arguments);
    for (const std::string& argument : arguments) {
      spellings_.dtypes[match.active->runtime].read_argument(argument, match.dtypes);
    }
    for (const std::string& dtype : facts_.dtypes) add_dtype(dtype, match.dtypes);
    facts_.dtypes = std::move(match.dtypes);
  }

  Outline& outline_;
  std::string_view file_;
  const RuleIndex& index_;
  const Spellings& spellings_;
  // The entity in view, and the rules whose patterns match it.
  std::size_t entity_ = 0;
  std::string_view path_;
  std::span<const ActiveRule* const> rules_;
  NameFacts facts_;
};

}  // namespace

std::string read_marked(const ActiveRule& active, std::span<const std::string_view> marked,
                        const Spellings& spellings, std::vector<std::string>& dtypes) {
  std::string word;
  for (const std::string_view& part : marked) {
    std::string rest = spellings.dtypes[active.runtime].read_words(part, dtypes);
    if (&part == marked.data()) word = std::move(rest);
  }
  const Rule& rule = active.rule;
  const std::size_t star = rule.op.find('*');
  if (star == std::string::npos) return rule.op;
  if (word.empty()) return {};
  std::string name = std::string(rule.op).replace(star, 1, word);
  if (active.file.operators.empty() || rule.library) return name;
  const std::string_view listed = spellings.operators.listed_as(name);
  // What is registered is an operator, listed or not.
  return listed.empty() && rule.purpose == RulePurpose::Registration ? name : std::string(listed);
}

std::vector<std::string> dtypes_of_lambda(std::string_view name, const DtypeSpellings& spellings) {
  std::vector<std::string> dtypes;
  for (const std::string& type : parameters_of_lambda(name)) {
    std::vector<std::string> own;
    spellings.read_argument(type, own);
    if (own.empty()) return {};
    add_dtype(own[0], dtypes);
  }
  return dtypes;
}

NameFacts read_name(std::string_view name, std::string_view file, const RuleIndex& index,
                    const Spellings& spellings) {
  bool could_match = false;
  bool could_name_kernel = false;
  for (const ActiveRule* active : index.candidates_for(name)) {
    const Rule& rule = active->rule;
    if (!rule.file.empty() && !matches_any(rule.file, file)) continue;
    could_match = true;
    could_name_kernel =
        rule.purpose == RulePurpose::Kernel || rule.purpose == RulePurpose::Registration;
    if (could_name_kernel) break;
  }
  if (!could_match) return {};
  return Reading(outline_of(name), file, index, spellings).facts(could_name_kernel);
}

}  // namespace sizediff
