#include "explain/savings/prospect.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "base/file_name.h"
#include "base/prose.h"
#include "explain/ledger_lookup.h"
#include "explain/tools.h"
#include "explain/wording.h"
#include "names/demangle.h"
#include "read/link_flags.h"

namespace sizediff {
namespace {

constexpr std::size_t kStart = 4;
// How far a library's routine strays from the size that the rules give it, between releases and
// between processors of one family.
constexpr double kDoubtOfReplacements = 0.2;

// `wanted` is a tool's name, or its name and the least major version: "GCC 12+".
bool is_tool(std::string_view wanted, std::string_view name, const std::set<std::string>& marks) {
  if (!wanted.ends_with('+')) return wanted == name;
  const std::size_t number = wanted.rfind(' ') + 1;
  const auto version = [&](std::string_view text) {
    return std::strtol(std::string(text.substr(number)).c_str(), nullptr, 10);
  };
  return std::ranges::any_of(marks, [&](const std::string& mark) {
    return mark.starts_with(wanted.substr(0, number)) && version(mark) >= version(wanted);
  });
}

// Start-up files and libraries bring GCC's mark whatever compiled the rest.
std::string compiler_of(const Provenance& build, const std::set<std::string>& marks) {
  for (const std::string& mark : marks) {
    if (!mark.starts_with("GCC")) return mark.substr(0, mark.rfind(' '));
  }
  return !marks.empty() || (build.linker != Linker::Unknown && takes_gnu_flags(build)) ? "GCC" : "";
}

bool any_tool(std::span<const Pattern> wanted, std::string_view name,
              const std::set<std::string>& marks) {
  return wanted.empty() || std::ranges::any_of(wanted, [&](const Pattern& it) {
           return is_tool(it.text(), name, marks);
         });
}

std::string with_value(std::string text, std::string_view value) {
  for (std::size_t at = text.find("{}"); at != text.npos; at = text.find("{}", at + value.size())) {
    text.replace(at, 2, value);
  }
  return text;
}

void add_flags(std::vector<std::string>& flags, std::span<const std::string> more,
               std::span<const std::string> values) {
  const auto add = [&](std::string flag) {
    if (std::ranges::count(flags, flag) == 0) flags.push_back(std::move(flag));
  };
  for (const std::string& flag : more) {
    if (flag.find("{}") == flag.npos) add(flag);
    for (const std::string& value : values) add(with_value(flag, value));
  }
}

void add_sentence(std::string& text, const std::string& more) {
  if (text.find(more) == text.npos) text += (text.empty() ? "" : " ") + more;
}

}  // namespace

const Remedy* Remedies::step(std::string_view name) const {
  const auto found = std::ranges::find(all, name, &Remedy::step);
  return found == all.end() ? nullptr : *found;
}

const Selection& Prospect::selection() const {
  return selection_ ? *selection_
                    : selection_.emplace(check_selection(ledger, *needs, *rules, measure));
}

bool Prospect::fits(const Remedy& remedy) const {
  const Provenance& provenance = ledger.provenance;
  std::set<std::string> compilers = compilers_of(provenance);
  if (compilers.empty()) compilers = compilers_of(provenance, true);
  std::set<std::string> linkers;
  for (const std::string& mark : provenance.toolchains) linkers.insert(linker_named_in(mark));
  const auto is_wanted = [&](std::string_view file) { return matches_any(remedy.files, file); };
  return any_tool(remedy.compilers, compiler_of(provenance, compilers), compilers) &&
         any_tool(remedy.linkers, name_of(linker_of(provenance)), linkers) &&
         any_tool(remedy.processors, name_of(provenance.processor), {}) &&
         (remedy.files.empty() || std::ranges::any_of(provenance.needed_libraries, is_wanted) ||
          std::ranges::any_of(ledger.objects, is_wanted, &Object::archive)) &&
         (remedy.with.empty() || !symbols(remedy.with).empty()) && symbols(remedy.without).empty();
}

Remedies Prospect::remedies(std::string_view kind) const {
  Remedies fitting;
  for (const RuleFile* file : build.rules.files) {
    for (const Remedy& remedy : file->remedies) {
      if (remedy.kind == kind && fitting.step(remedy.step) == nullptr && fits(remedy)) {
        fitting.all.push_back(&remedy);
      }
    }
  }
  return fitting;
}

const std::unordered_map<std::string_view, std::vector<Prospect::Named>>& Prospect::by_start()
    const {
  if (by_start_) return *by_start_;
  auto& table = by_start_.emplace();
  const auto enter = [&](Index owner, Text text) {
    const std::string_view name = ledger.texts[text];
    if (is_symbol(ledger.owners[owner])) table[name.substr(0, kStart)].push_back({name, owner});
  };
  for (Index i = 0; i < ledger.owners.size(); ++i) enter(i, ledger.owners[i].name);
  for (const Alias& alias : ledger.aliases) enter(alias.owner, alias.name);
  return table;
}

std::vector<Index> Prospect::symbols(std::span<const Pattern> patterns) const {
  std::vector<Index> found;
  for (const Pattern& pattern : patterns) {
    const std::string_view text = pattern.text();
    const std::string_view plain = text.substr(0, text.find_first_of("*?("));
    const auto search = [&](const std::vector<Named>& candidates) {
      for (const auto& [name, owner] : candidates) {
        if (name.starts_with(plain) && pattern.matches(name)) found.push_back(owner);
      }
    };
    if (plain.size() >= kStart || plain == text) {
      const auto candidates = by_start().find(plain.substr(0, kStart));
      if (candidates != by_start().end()) search(candidates->second);
      continue;
    }
    for (const auto& [start, candidates] : by_start()) {
      if (start.starts_with(plain)) search(candidates);
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<Index> Prospect::symbols(const Remedy& remedy, std::string_view list) const {
  return symbols(names_in(remedy, list));
}

Index Prospect::symbol(std::string_view name) const {
  const auto candidates = by_start().find(name.substr(0, kStart));
  if (candidates == by_start().end()) return kNoIndex;
  const auto found = std::ranges::find(candidates->second, name, &Named::name);
  return found == candidates->second.end() ? kNoIndex : found->owner;
}

std::string_view Prospect::name_among(Index owner, std::span<const Pattern> patterns) const {
  if (matches_any(patterns, build.name(owner))) return build.name(owner);
  auto alias = std::ranges::lower_bound(ledger.aliases, owner, {}, &Alias::owner);
  for (; alias != ledger.aliases.end() && alias->owner == owner; ++alias) {
    if (matches_any(patterns, ledger.texts[alias->name])) return ledger.texts[alias->name];
  }
  return build.name(owner);
}

bool Prospect::is_own(Index owner) const {
  const OwnerKind kind = ledger.owners[owner].kind;
  return kind != OwnerKind::Import && kind != OwnerKind::Unowned && !build.is_prebuilt(owner);
}

bool Prospect::knows_own_code() const {
  return ledger.provenance.detail.map || !ledger.provenance.needed_libraries.empty() ||
         ledger.provenance.kind == BuildKind::SharedLibrary;
}

std::string Prospect::lack_of_map() const {
  return fmt::format(
      "Only a linker map tells your code from the toolchain's libraries, where much of what can go "
      "lies. Link with {}FILE.",
      flags_of(ledger.provenance.linker).map);
}

bool Prospect::is_from_headers(Index owner) const {
  return build.listing(&RuleFile::toolchain_names, owner) != nullptr;
}

std::vector<Use> Prospect::uses_of(std::span<const Index> targets) const {
  std::vector<Use> uses;
  if (targets.empty()) return uses;
  std::vector<bool> is_target(ledger.owners.size());
  for (const Index target : targets) is_target[target] = true;
  for (const Reference& reference : ledger.references) {
    if (!is_target[reference.to_owner]) continue;
    const Index from = ledger.pieces[reference.from_piece].owner;
    if (from != reference.to_owner) uses.push_back({from, reference.to_owner, &reference});
  }
  for (const Tie& tie : ledger.ties) {
    if (is_target[tie.to_owner]) uses.push_back({tie.from_owner, tie.to_owner});
  }
  return uses;
}

std::vector<Use> Prospect::own_uses_of(std::span<const Index> targets) const {
  std::vector<Use> uses = uses_of(targets);
  std::erase_if(uses, [&](const Use& use) { return !is_own(use.from); });
  return uses;
}

std::span<const Piece> Prospect::pieces_of(Index owner) const {
  const auto first = std::ranges::lower_bound(ledger.pieces, owner, {}, &Piece::owner);
  return {first, std::ranges::upper_bound(ledger.pieces, owner, {}, &Piece::owner)};
}

std::span<const Reference> Prospect::references_of(Index piece) const {
  const std::span<const Reference> all = build.graph.from(ledger.pieces[piece].owner);
  return {std::ranges::lower_bound(all, piece, {}, &Reference::from_piece),
          std::ranges::upper_bound(all, piece, {}, &Reference::from_piece)};
}

std::string Prospect::location_of(const Use& use) const {
  auto site = std::ranges::lower_bound(ledger.sites, use.from, {}, &Site::from_owner);
  for (; site != ledger.sites.end() && site->from_owner == use.from; ++site) {
    if (site->to_owner == use.to) return fmt::format("{}:{}", ledger.texts[site->file], site->line);
  }
  return "";
}

std::string Prospect::place_of(const Use& use) const {
  const Owner& owner = ledger.owners[use.from];
  std::string name = build.evidence(use.from).text;
  if (owner.kind == OwnerKind::Function && is_symbol(owner)) {
    name = brief(template_of(build.name(use.from))) + "()";
  }
  const std::string location = location_of(use);
  if (!location.empty()) return fmt::format("{} at {}", name, file_name_of(location));
  std::string_view file = ledger.texts[owner.source];
  if (file.empty() && owner.object != kNoIndex) file = ledger.objects[owner.object].member;
  return file.empty() || file.starts_with('[') ? name
                                               : fmt::format("{} in {}", name, file_name_of(file));
}

// One for each user. What the user wrote comes first, and of that what has a line.
std::vector<Use> Prospect::in_order_of_blame(std::span<const Use> uses) const {
  constexpr std::size_t kMostRanked = 200;
  std::map<Index, std::pair<int, Use>> users;
  for (const Use& use : uses) {
    int rank = 3;
    if (is_own(use.from) && users.size() < kMostRanked) {
      rank = !location_of(use).empty() ? 0 : is_from_headers(use.from) ? 2 : 1;
    }
    const auto [known, is_new] = users.try_emplace(use.from, rank, use);
    if (rank < known->second.first) known->second = {rank, use};
  }
  std::vector<Use> ordered;
  for (int rank = 0; rank <= 3; ++rank) {
    for (const auto& [user, it] : users) {
      if (it.first == rank) ordered.push_back(it.second);
    }
  }
  return ordered;
}

std::string Prospect::places_of(std::span<const Use> uses) const {
  const std::vector<Use> users = in_order_of_blame(uses);
  if (users.empty()) return "";
  const std::string first = "in " + place_of(users[0]);
  return users.size() == 1 ? first
                           : first + " and " + counted(std::ssize(users) - 1, "other place");
}

std::vector<Evidence> Prospect::evidence_of(std::span<const Use> uses,
                                            std::string_view what) const {
  std::vector<Use> users = in_order_of_blame(uses);
  users.resize(std::min(users.size(), kMostEvidence));
  std::vector<Evidence> items;
  for (const Use& use : users) {
    Evidence& item = items.emplace_back(build.evidence(use.from));
    item.bytes.reset();
    item.location = location_of(use);
    item.remark = what.empty() ? "uses " + build.evidence(use.to).text : std::string(what);
  }
  return items;
}

std::span<const Pattern> names_in(const Remedy& remedy, std::string_view list) {
  const auto found = remedy.names.find(list);
  return found == remedy.names.end() ? std::span<const Pattern>() : found->second;
}

std::int64_t figure_in(const Remedy& remedy, std::string_view name) {
  const auto found = remedy.figures.find(name);
  return found == remedy.figures.end() ? 0 : found->second;
}

void apply_words(const Remedy& remedy, Offer& offer, std::span<const std::string> values) {
  add_flags(offer.change.compile_flags, remedy.compile, values);
  add_flags(offer.change.link_flags, remedy.link, values);
  add_sentence(offer.change.edit, with_value(remedy.edit, listed(values, values.size())));
  add_sentence(offer.risk, with_value(remedy.risk, listed(values)));
}

std::vector<Index> apply_replacements(const Prospect& prospect, const Remedy& remedy,
                                      Offer& offer) {
  const Survey& build = prospect.build;
  // For each owner, the share of its bytes that stands for what replaces it.
  std::map<Index, double> kept;
  for (const auto& [name, bytes] : remedy.figures) {
    std::vector<Index> replaced = prospect.symbols(remedy, name);
    std::erase_if(replaced, [&](Index owner) { return !build.is_prebuilt(owner); });
    const Index present = prospect.symbol(name);
    if (present != kNoIndex && !replaced.empty()) offer.cut.needed.push_back(present);
    double all = 1;
    for (const Index owner : replaced) all += build.owners[owner].load;
    for (const Index owner : replaced) {
      kept[owner] += present != kNoIndex ? 0 : static_cast<double>(bytes) / all;
    }
  }
  std::vector<Index> owners;
  for (const auto& [owner, share] : kept) {
    owners.push_back(owner);
    const double doubt = share * kDoubtOfReplacements;
    for (const Piece& piece : prospect.pieces_of(owner)) {
      offer.trims.push_back(
          {prospect.index_of(piece), {1 - share - doubt, 1 - share, 1 - share + doubt}});
    }
  }
  return owners;
}

void cut_references(const Prospect& prospect, Index piece, std::span<const Index> kept, Cut& cut) {
  for (const Reference& reference : prospect.references_of(piece)) {
    if (!has(kept, reference.to_owner)) cut.references.push_back(prospect.index_of(reference));
  }
}

}  // namespace sizediff
