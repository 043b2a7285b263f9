#include "explain/why/subjects.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "base/file_name.h"
#include "base/glob.h"
#include "base/letter_case.h"
#include "base/parallel.h"
#include "ledger/dimension.h"
#include "ledger/gpu_lookup.h"
#include "names/demangle.h"
#include "names/suffix.h"
#include "rules/c_library.h"
#include "rules/operator_vocabulary.h"

namespace sizediff {
namespace {

constexpr std::size_t kMostSuggestions = 5;

using Test = std::function<bool(std::string_view)>;

// A name of a symbol's bytes: its own, or an alias.
struct SymbolName {
  Index owner = 0;
  std::string_view spelt;
};

std::vector<SymbolName> symbol_names(const Ledger& ledger) {
  std::vector<SymbolName> names;
  for (Index i = 0; i < ledger.owners.size(); ++i) {
    if (!is_symbol(ledger.owners[i])) continue;
    names.push_back({kernel_or_itself(ledger, i), ledger.texts[ledger.owners[i].name]});
  }
  for (const Alias& alias : ledger.aliases)
    names.push_back({alias.owner, ledger.texts[alias.name]});
  return names;
}

// Whether `end` is `whole`, or what follows one of its separators.
bool is_tail_of(std::string_view end, std::string_view whole, std::string_view separators) {
  return whole.ends_with(end) &&
         (whole.size() == end.size() ||
          separators.find(whole[whole.size() - end.size() - 1]) != std::string_view::npos);
}

// `f<int>` for `f<int>(char (*)(), long) const [clone .cold]`.
std::string_view without_parameters(std::string_view label) {
  int depth = 0;
  for (std::size_t at = label.rfind(')') + 1; at-- > 0;) {
    depth += label[at] == ')' ? 1 : label[at] == '(' ? -1 : 0;
    if (depth == 0) return label.substr(0, at);
  }
  return label;
}

bool is_file_called(std::string_view name, std::string_view path) {
  return is_tail_of(name, path, "/\\");
}

// `op_add` and `op_add.cpp` for `op_add.cpp.o`.
bool is_stem_of(std::string_view stem, std::string_view file) {
  return file.starts_with(stem) && file.substr(stem.size()).starts_with('.');
}

class Finder {
 public:
  explicit Finder(const Ledger& ledger)
      : ledger_(ledger), symbols_(symbol_names(ledger)), operators_(operators_of(ledger)) {}

  void add_symbols(const Test& test) {
    std::vector<std::uint8_t> passes(symbols_.size());
    parallel_for(symbols_.size(),
                 [&](std::size_t i, unsigned) { passes[i] = test(symbols_[i].spelt) ? 1 : 0; });
    std::set<Index> seen;
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      const Index owner = symbols_[i].owner;
      if (passes[i] == 0 || !seen.insert(owner).second) continue;
      found_.push_back({SubjectKind::Symbol, demangled(symbols_[i].spelt), owner,
                        object_label_of(ledger_, owner)});
    }
  }

  void add_operators(const Test& test) {
    for (const Text op : operators_) {
      if (test(ledger_.texts[op])) add_operator(op);
    }
  }

  void add_architectures(const Test& test) {
    for (const GpuTotal& total : gpu_totals(ledger_)) {
      if (test(total.name)) found_.push_back({SubjectKind::Architecture, std::string(total.name)});
    }
  }

  void add_operators_spelt(std::string_view name, const OperatorVocabulary& vocabulary) {
    std::vector<std::string_view> labels;
    labels.reserve(operators_.size());
    for (const Text op : operators_) labels.push_back(ledger_.texts[op]);
    for (const Index i : vocabulary.spelt_by(name, labels)) add_operator(operators_[i]);
  }

  // `test` gets an object's label and its member's name, and an archive's path.
  void add_files(const Test& test) {
    std::set<std::string_view> archives;
    for (Index i = 0; i < ledger_.objects.size(); ++i) {
      const Object& object = ledger_.objects[i];
      if (test(object.label) || test(object.member)) {
        found_.push_back({SubjectKind::Object, object.label, i});
      }
      if (!object.archive.empty() && test(object.archive) &&
          archives.insert(object.archive).second) {
        found_.push_back({SubjectKind::Archive, object.archive, i});
      }
    }
  }

  std::vector<Subject>& found() { return found_; }

 private:
  void add_operator(Text op) {
    found_.push_back(
        {SubjectKind::Operator, std::string(ledger_.texts[op]), static_cast<Index>(op)});
  }

  const Ledger& ledger_;
  const std::vector<SymbolName> symbols_;
  const std::vector<Text> operators_;
  std::vector<Subject> found_;
};

void find_closest(Finder& finder, std::string_view name, const OperatorVocabulary& vocabulary,
                  const CLibrary& library) {
  const auto is_it = [&](std::string_view text) { return text == name; };
  finder.add_operators(is_it);
  finder.add_architectures(is_it);
  if (!finder.found().empty()) return;
  finder.add_symbols(is_it);
  finder.add_files([&](std::string_view path) { return is_file_called(name, path); });
  if (!finder.found().empty()) return;

  const bool has_arguments = name.find_first_of("(<") != std::string_view::npos;
  if (has_arguments)
    finder.add_symbols([&](std::string_view spelt) { return demangled(spelt) == name; });
  if (!finder.found().empty()) return;
  finder.add_symbols([&](std::string_view spelt) {
    if (!has_arguments) return is_tail_of(name, template_of(without_suffixes(spelt)), ":");
    const std::string label = demangled(spelt);
    return is_tail_of(name, label, ": ") || is_tail_of(name, without_parameters(label), ": ");
  });
  if (!finder.found().empty()) return;

  if (has_wildcard(name)) {
    const auto matches = [&](std::string_view text) { return glob_matches(name, text); };
    finder.add_operators(matches);
    finder.add_architectures(matches);
    finder.add_files(matches);
    finder.add_symbols([&](std::string_view spelt) { return matches(demangled(spelt)); });
    return;
  }
  finder.add_operators_spelt(name, vocabulary);
  const std::vector<std::string> others = library.other_names(name);
  finder.add_symbols([&](std::string_view spelt) { return std::ranges::count(others, spelt) > 0; });
  finder.add_files([&](std::string_view path) {
    return !path.ends_with(')') && is_stem_of(name, file_name_of(path));
  });
}

void add_sizes(const Ledger& ledger, Measure measure, std::vector<Subject>& subjects) {
  std::vector<std::int64_t> of_owner(ledger.owners.size());
  std::vector<std::int64_t> of_object(ledger.objects.size());
  std::vector<std::int64_t> of_label(ledger.labels.size());
  for (const Piece& piece : ledger.pieces) {
    const Owner& owner = ledger.owners[piece.owner];
    const std::int64_t size = ledger.size_in(piece, measure);
    of_owner[listed_under(ledger, piece)] += size;
    if (owner.object != kNoIndex) of_object[owner.object] += size;
    of_label[piece.label] += size;
  }
  std::map<std::string_view, std::int64_t> of_archive;
  for (Index i = 0; i < of_object.size(); ++i)
    of_archive[ledger.objects[i].archive] += of_object[i];
  std::map<Text, std::int64_t> of_operator;
  for (Index i = 0; i < of_label.size(); ++i) of_operator[ledger.labels[i].op] += of_label[i];
  std::map<std::string_view, std::int64_t> of_architecture;
  for (const GpuPiece& it : ledger.gpu.pieces) {
    const Piece& piece = ledger.pieces[it.piece];
    of_architecture[gpu_architecture_of(ledger, piece)] += ledger.size_in(piece, measure);
  }
  for (Subject& subject : subjects) {
    subject.bytes = subject.kind == SubjectKind::Symbol     ? of_owner[subject.index]
                    : subject.kind == SubjectKind::Operator ? of_operator[Text{subject.index}]
                    : subject.kind == SubjectKind::Object   ? of_object[subject.index]
                    : subject.kind == SubjectKind::Archive  ? of_archive[subject.name]
                                                            : of_architecture[subject.name];
  }
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// Lower is nearer; nothing for a name that is not near. Misspellings come before longer names.
std::optional<std::size_t> remoteness(std::string_view wanted, std::string_view candidate) {
  constexpr std::size_t kLongestCompared = 200;
  const std::string whole = lower_case(candidate);
  const std::size_t tolerance = std::min<std::size_t>(wanted.size() / 4 + 1, 4);
  std::size_t best = tolerance + 1;
  for (const std::string_view text :
       {std::string_view(whole), std::string_view(whole).substr(whole.rfind(':') + 1)}) {
    if (text.size() + tolerance >= wanted.size() && text.size() <= wanted.size() + tolerance &&
        text.size() <= kLongestCompared) {
      best = std::min(best, edit_distance(wanted, text));
    }
  }
  if (best <= tolerance) return best;
  if (whole.find(wanted) == std::string::npos) return std::nullopt;
  return tolerance + whole.size();
}

}  // namespace

std::vector<Subject> find_subjects(const Ledger& ledger, std::string_view name, const Rules& rules,
                                   Measure measure) {
  Finder finder(ledger);
  find_closest(finder, name, OperatorVocabulary(rules, ledger.runtimes), CLibrary(rules));
  std::vector<Subject> subjects = std::move(finder.found());
  add_sizes(ledger, measure, subjects);
  std::stable_sort(subjects.begin(), subjects.end(),
                   [](const Subject& a, const Subject& b) { return a.bytes > b.bytes; });
  return subjects;
}

std::vector<std::string> names_near(const Ledger& ledger, std::string_view name) {
  const std::string wanted = lower_case(name.substr(0, name.find_first_of("(<", 1)));
  std::set<std::pair<std::size_t, std::string>> nearest;
  const auto consider = [&](std::string_view candidate) {
    const std::optional<std::size_t> distance = remoteness(wanted, candidate);
    if (!distance || candidate.empty()) return;
    nearest.emplace(*distance, candidate);
    if (nearest.size() > kMostSuggestions) nearest.erase(std::prev(nearest.end()));
  };
  for (const Text op : operators_of(ledger)) consider(ledger.texts[op]);
  for (const GpuTotal& total : gpu_totals(ledger)) consider(total.name);
  for (const Object& object : ledger.objects) {
    consider(object.member);
    consider(file_name_of(object.archive));
  }
  for (const SymbolName& symbol : symbol_names(ledger)) {
    consider(template_of(without_suffixes(symbol.spelt)));
  }
  std::vector<std::string> names;
  names.reserve(nearest.size());
  for (const auto& [distance, candidate] : nearest) names.push_back(candidate);
  return names;
}

std::vector<bool> pieces_of(const Ledger& ledger, const Subject& subject) {
  std::vector<bool> flags;
  flags.reserve(ledger.pieces.size());
  for (const Piece& piece : ledger.pieces) {
    const Owner& owner = ledger.owners[piece.owner];
    switch (subject.kind) {
      case SubjectKind::Symbol:
        flags.push_back(piece.owner == subject.index || owner.serves == subject.index);
        break;
      case SubjectKind::Operator:
        flags.push_back(ledger.labels[piece.label].op == Text{subject.index});
        break;
      case SubjectKind::Object:
        flags.push_back(owner.object == subject.index);
        break;
      case SubjectKind::Archive:
        flags.push_back(owner.object != kNoIndex &&
                        ledger.objects[owner.object].archive == subject.name);
        break;
      case SubjectKind::Architecture:
        flags.push_back(is_on_gpu(owner.kind) &&
                        gpu_architecture_of(ledger, piece) == subject.name);
        break;
    }
  }
  return flags;
}

}  // namespace sizediff
