#include "rules/rulebook.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>

#include "base/file_name.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "rules/groups.h"
#include "rules/idle_rules.h"
#include "rules/loaded_rules.h"
#include "rules/name_reader.h"
#include "rules/recognise.h"

namespace sizediff {
namespace {

// Of the rules that match, the first for which `read` gives a name, and that name.
template <typename Read>
std::string first_reading(std::span<const ActiveRule* const> rules, std::string_view subject,
                          const Read& read) {
  std::string first;
  for (const ActiveRule* active : rules) {
    if (!first.empty() && active->file.built_in) break;
    std::string reading = active->matches(subject) ? read(*active) : "";
    if (!reading.empty()) active->record.note();
    if (first.empty()) first = std::move(reading);
  }
  return first;
}

}  // namespace

struct Rulebook::State {
  Rules rules;
  // The user's come first.
  std::vector<const RuleFile*> files;
  std::vector<const RuleFile*> unrecognised;
  std::vector<Runtime> runtimes;
  std::deque<ActiveRule> active;
  std::vector<const ActiveRule*> kernel_files;
  std::vector<const ActiveRule*> operator_names;
  RuleIndex symbols;
  // With the rules for GPU code too. Most builds have none, so it is made when first asked for.
  std::optional<RuleIndex> gpu_symbols;
  std::vector<const ActiveRule*> gpu_rules;
  std::once_flag gpu_asked;
  Groups groups;
  Spellings spellings;
  std::optional<std::uint64_t> reading_key;

  void choose_files(const BuildSigns& signs) {
    const Rules::Parsed& parsed = *rules.parsed;
    std::vector<const RuleFile*> heads;
    heads.reserve(parsed.users.size());
    for (const RuleFile& file : parsed.users) heads.push_back(&file);
    for (const BuiltInRules& file : parsed.built_in) heads.push_back(&file.head());
    const std::vector<bool> found = recognise(heads, signs);
    // The signs of one file speak for all the files of its runtime.
    const auto applies = [&](std::size_t file) {
      const std::string& name = heads[file]->runtime.name;
      bool has_signs = false;
      for (std::size_t other = 0; other < heads.size() && !name.empty(); ++other) {
        if (heads[other]->runtime.name != name || heads[other]->signs.empty()) continue;
        if (found[other]) return true;
        has_signs = true;
      }
      return found[file] && !has_signs;
    };
    // Two builds share this work between them.
    parallel_for(parsed.built_in.size(), [&](std::size_t i, unsigned) {
      if (applies(parsed.users.size() + i)) parsed.built_in[i].prepare();
    });
    for (std::size_t file = 0; file < heads.size(); ++file) {
      if (file < parsed.users.size()) {
        (applies(file) ? files : unrecognised).push_back(heads[file]);
        groups.add(*heads[file]);
      } else if (applies(file)) {
        files.push_back(&parsed.built_in[file - parsed.users.size()].whole());
      }
    }
  }

  Index add_runtime(const Runtime& runtime) {
    if (runtime.name.empty()) return kNoIndex;
    auto known = std::find_if(runtimes.begin(), runtimes.end(),
                              [&](const Runtime& other) { return other.name == runtime.name; });
    if (known == runtimes.end()) known = runtimes.insert(known, Runtime{runtime.name});
    extend(*known, runtime);
    return static_cast<Index>(known - runtimes.begin());
  }

  std::vector<DtypeSpellings> dtype_spellings(const BuildSigns& signs) const {
    std::vector<DtypeSpellings> dtypes(runtimes.size(),
                                       DtypeSpellings(signs.pointer_size, signs.long_size));
    for (std::size_t runtime = 0; runtime < runtimes.size(); ++runtime) {
      // Its own first, then those that files without a runtime give to all.
      for (const std::string& name : {runtimes[runtime].name, std::string()}) {
        for (const RuleFile* file : files) {
          if (file->runtime.name == name) dtypes[runtime].add(*file);
        }
      }
    }
    return dtypes;
  }

  void activate_rules(const BuildSigns& signs) {
    std::vector<const ActiveRule*> symbol_rules;
    for (const RuleFile* file : files) {
      const Index runtime = add_runtime(file->runtime);
      for (const Rule& rule : file->rules) {
        auto& list = rule.purpose == RulePurpose::KernelFile     ? kernel_files
                     : rule.purpose == RulePurpose::OperatorName ? operator_names
                                                                 : symbol_rules;
        list.push_back(&active.emplace_back(rule, *file, runtime));
      }
      spellings.operators.add(*file);
    }
    spellings.dtypes = dtype_spellings(signs);
    gpu_rules = symbol_rules;
    std::erase_if(symbol_rules, [](const ActiveRule* it) { return it->rule.gpu; });
    symbols = RuleIndex(std::move(symbol_rules));
  }
};

Rulebook::Rulebook(const Rules& rules, const BuildSigns& signs) : state_(new State{rules}) {
  state_->choose_files(signs);
  state_->activate_rules(signs);
  if (!rules.parsed->users.empty()) return;
  std::uint64_t key = mix(signs.pointer_size, signs.long_size);
  for (const RuleFile* file : state_->files) key = mix(key, hash_text(file->path));
  state_->reading_key = key;
}

Rulebook::~Rulebook() = default;

std::span<const Runtime> Rulebook::runtimes() const { return state_->runtimes; }

NameFacts Rulebook::read_name(std::string_view name, std::string_view member) const {
  return sizediff::read_name(name, file_name_in(member), state_->symbols, state_->spellings);
}

std::optional<std::uint64_t> Rulebook::reading_key() const { return state_->reading_key; }

NameFacts Rulebook::read_gpu_name(std::string_view name, std::string_view member) const {
  std::call_once(state_->gpu_asked, [&] { state_->gpu_symbols.emplace(state_->gpu_rules); });
  NameFacts facts =
      sizediff::read_name(name, file_name_in(member), *state_->gpu_symbols, state_->spellings);
  if (!facts.kernel.empty() && facts.dtypes.empty()) {
    facts.dtypes = dtypes_of_lambda(name, state_->spellings.dtypes[facts.runtime]);
  }
  return facts;
}

std::string Rulebook::kernel_of_file(std::string_view member) const {
  member = file_name_in(member);
  return first_reading(state_->kernel_files, member, [&](const ActiveRule& active) {
    std::vector<std::string> dtypes;
    return read_marked(active, active.rule.match.captured(member), state_->spellings, dtypes);
  });
}

bool Rulebook::is_prebuilt(std::string_view path) const {
  return std::ranges::any_of(state_->files, [&](const RuleFile* file) {
    return matches_any(file->prebuilt, file_name_of(path));
  });
}

bool Rulebook::is_operator_name(std::string_view text) const {
  const auto read = [&](const ActiveRule&) {
    // A message that starts with an operator's name is not one.
    const bool is_name = text.find_first_of(" (%,\n") == text.npos && !text.ends_with(':');
    return std::string(is_name ? text : "");
  };
  return !first_reading(state_->operator_names, text, read).empty();
}

std::string Rulebook::operator_key(std::string_view operator_or_kernel) const {
  return state_->spellings.operators.key_of(operator_or_kernel);
}

bool Rulebook::has_groups() const { return !state_->groups.empty(); }

std::string Rulebook::group_of(std::string_view name, std::string_view object,
                               std::string_view source, std::string_view op) const {
  return state_->groups.group_of(name, object, source, op);
}

std::vector<Warning> Rulebook::unmatched_rules() const {
  std::vector<Warning> warnings;
  for (const RuleFile* file : state_->unrecognised) {
    warnings.push_back(
        idle_rule_warning(file->path, std::max(1U, file->signs_line),
                          "these rules are not used, as each sign of their runtime"));
  }
  for (const ActiveRule& active : state_->active) {
    if (active.file.built_in || active.record.has_matched()) continue;
    if (active.rule.gpu && !state_->gpu_symbols) continue;
    const std::string quoted = fmt::format("'{}'", active.rule.match.text());
    warnings.push_back(idle_rule_warning(active.file.path, active.rule.line, quoted));
  }
  state_->groups.add_unmatched(warnings);
  return warnings;
}

}  // namespace sizediff
