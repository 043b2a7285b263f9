#include "ci/budgets/group.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "base/glob.h"
#include "base/prose.h"
#include "ci/budgets/file_patterns.h"
#include "explain/ledger_lookup.h"
#include "ledger/snapshot.h"
#include "names/demangle.h"
#include "report/make_report.h"
#include "report/rows.h"
#include "rules/loaded_rules.h"
#include "rules/operator_vocabulary.h"

namespace sizediff {
namespace {

using Kind = BudgetResult::Kind;

constexpr std::size_t kMostSymbols = 3;

// One build's half of a PieceFilter.
struct Side {
  const Ledger& ledger;
  std::vector<bool> PieceFilter::*flags;
};

// The new build first.
std::vector<Side> sides_of(const BudgetedBuilds& builds) {
  std::vector<Side> sides = {{builds.new_build, &PieceFilter::new_pieces}};
  if (builds.comparison != nullptr) {
    sides.push_back({builds.comparison->old_build, &PieceFilter::old_pieces});
  }
  return sides;
}

PieceFilter flags_for(const BudgetedBuilds& builds, bool value) {
  PieceFilter pieces;
  for (const Side& side : sides_of(builds)) {
    (pieces.*side.flags).assign(side.ledger.pieces.size(), value);
  }
  return pieces;
}

// Labels such as [none] and "a string" are no names.
bool is_name(const Filter& filter) {
  return !filter.glob.starts_with('[') && !filter.glob.starts_with('"');
}

// Bytes that enter a section or a memory are there, wherever they were before. A limit on size and
// `forbid` excuse only what rules give.
bool is_place(Dimension dimension, Kind kind) {
  using enum Dimension;
  if (kind == Kind::Growth)
    return dimension == Section || dimension == Region || dimension == Content;
  return dimension != Operator && dimension != Dtype && dimension != Instantiation &&
         dimension != Role && dimension != Group;
}

bool is_file(Dimension dimension) {
  return dimension == Dimension::Object || dimension == Dimension::Archive ||
         dimension == Dimension::Source || dimension == Dimension::Path;
}

// An import may have no bytes, and folded functions have theirs under one name.
void add_named_without_bytes(const Filter& filter, const Ledger& ledger,
                             std::vector<Index>& named) {
  const auto label_of = filter.dimension == Dimension::Template ? template_of : namespace_of;
  const auto consider = [&](Index owner, Text name) {
    const std::string label = label_of(ledger.texts[name]);
    if (!label.empty() && glob_matches(filter.glob, label)) named.push_back(owner);
  };
  for (Index i = 0; i < ledger.owners.size(); ++i) {
    if (ledger.owners[i].kind == OwnerKind::Import) consider(i, ledger.owners[i].name);
  }
  for (const Alias& alias : ledger.aliases) consider(alias.owner, alias.name);
}

// A forbidden dtype may stand at any place of an instantiation, as in float32+float64. Its case
// counts as absent if it only aborts.
void widen_forbidden_dtype(const Budget& budget, const Ledger& ledger, const std::string& dtype,
                           std::vector<bool>& pieces) {
  const auto is_it = [&](Text part) { return glob_matches(dtype, ledger.texts[part]); };
  std::vector<bool> mixed;
  mixed.reserve(ledger.labels.size());
  for (const Label& label : ledger.labels) {
    mixed.push_back(std::ranges::any_of(label.instantiation, is_it));
  }
  const bool keep_errors = filter_in(budget, Dimension::Role) != nullptr;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Index label = ledger.pieces[i].label;
    pieces[i] =
        (pieces[i] || mixed[label]) && (keep_errors || ledger.labels[label].role != Role::Error);
  }
}

// Pieces are matched with the help of their labels, which other rules upset. So this matches them
// by their owners' names alone: what a symbol loses under one label and gains under another moved.
Diff matched_by_owner(const Comparison& both) {
  const Index paired = static_cast<Index>(both.new_build.owners.size());
  // Only those without a partner go by their names, as the statics of several files can share one.
  std::unordered_map<std::uint64_t, Index> by_key;
  const auto number_by_key = [&](const Owner& owner) {
    return by_key.try_emplace(owner.key, paired + static_cast<Index>(by_key.size())).first->second;
  };
  Diff diff;
  for (const Piece& piece : both.new_build.pieces) {
    const bool has_partner = both.diff.new_side.owner_partner[piece.owner] != kNoIndex;
    diff.new_side.match.push_back(has_partner ? piece.owner
                                              : number_by_key(both.new_build.owners[piece.owner]));
  }
  for (const Piece& piece : both.old_build.pieces) {
    const Index partner = both.diff.old_side.owner_partner[piece.owner];
    diff.old_side.match.push_back(
        partner != kNoIndex ? partner : number_by_key(both.old_build.owners[piece.owner]));
  }
  diff.match_count = paired + static_cast<Index>(by_key.size());
  return diff;
}

}  // namespace

GroupFinder::GroupFinder(std::span<const Budget> budgets, const Rules& rules)
    : rules_(rules), library_(rules) {
  for (const Budget& budget : budgets) {
    if (const Filter* symbol = filter_in(budget, Dimension::Symbol)) {
      symbol_patterns_.insert(symbol->glob);
    }
  }
}

const std::vector<SymbolMatch>& GroupFinder::matches_of(const Filter& filter,
                                                        const Ledger& ledger) {
  const auto [entry, is_new] = symbols_.try_emplace(&ledger);
  if (is_new) entry->second = match_symbols(ledger, symbol_patterns_, library_);
  return entry->second.at(filter.glob);
}

bool GroupFinder::lacks_symbol_of(const Budget& budget, const Ledger& ledger) {
  const Filter* symbol = filter_in(budget, Dimension::Symbol);
  return symbol != nullptr && is_name(*symbol) && matches_of(*symbol, ledger).empty() &&
         doubt_of({*symbol, true}, ledger).cause.empty();
}

// A limit is on what the name spells most closely, as `why` has it.
void GroupFinder::add_symbols(const Budget& budget, const Filter& filter,
                              const BudgetedBuilds& builds, PieceFilter& pieces,
                              std::vector<Index>& named) {
  Spelt loosest = Spelt::StaticLocal;
  for (const Side& side : sides_of(builds)) {
    for (const SymbolMatch& match : matches_of(filter, side.ledger))
      loosest = std::min(loosest, match.spelt);
  }
  if (budget.kind == Kind::Forbidden) loosest = Spelt::Unqualified;
  for (const auto& [ledger, flags] : sides_of(builds)) {
    std::vector<bool> owners(ledger.owners.size());
    for (const SymbolMatch& match : matches_of(filter, ledger)) {
      if (match.spelt > loosest || owners[match.owner]) continue;
      owners[match.owner] = true;
      if (flags == &PieceFilter::new_pieces) named.push_back(match.owner);
    }
    for (std::size_t i = 0; i < ledger.pieces.size(); ++i) {
      const Piece& piece = ledger.pieces[i];
      (pieces.*flags)[i] = piece.content != Content::Padding && owners[listed_under(ledger, piece)];
    }
  }
}

PieceFilter GroupFinder::labelled(const Filter& filter, const BudgetedBuilds& builds,
                                  Measure measure) {
  const Dimension dimension = filter.dimension;
  const Comparison* both = builds.comparison;
  const auto [entry, is_new] =
      columns_.try_emplace({&builds.new_build, both, dimension,
                            dimension == Dimension::Region ? measure : Measure::Load});
  TextPool& pool = entry->second.pool;
  LabelColumns& labels = entry->second.labels;
  if (is_new && both != nullptr) {
    labels = label_columns(both->old_build, both->new_build, both->diff, dimension, measure, pool);
  } else if (is_new) {
    labels.new_labels = label_column(builds.new_build, dimension, measure, pool);
  }

  std::vector<bool> passes(pool.size());
  std::vector<std::string_view> texts;
  for (Index i = 0; i < pool.size(); ++i) {
    const std::string_view text = texts.emplace_back(pool[Text{i}]);
    passes[i] =
        is_file(dimension) ? names_file(filter.glob, text) : glob_matches(filter.glob, text);
  }
  if (dimension == Dimension::Operator && is_name(filter) && !has_wildcard(filter.glob)) {
    const OperatorVocabulary vocabulary(rules_, builds.new_build.runtimes);
    for (const Index i : vocabulary.spelt_by(filter.glob, texts, true)) passes[i] = true;
  }
  // An object, archive or source that was renamed answers to both its names.
  for (const auto& [before, after] : labels.renames) {
    if (passes[static_cast<Index>(before)]) passes[static_cast<Index>(after)] = true;
  }
  const auto passing = [&](const std::vector<Text>& column) {
    std::vector<bool> flags(column.size());
    for (std::size_t i = 0; i < column.size(); ++i)
      flags[i] = passes[static_cast<Index>(column[i])];
    return flags;
  };
  return {passing(labels.old_labels), passing(labels.new_labels)};
}

// A group of the user's is as much in doubt as the labels that its rules go by.
Doubt GroupFinder::doubt_of(const Inquest& inquest, const Ledger& ledger) {
  const BlindSpots& spots = blind_spots_.try_emplace(&ledger, ledger, library_).first->second;
  if (inquest.filter.dimension != Dimension::Group) return spots.doubt(inquest);
  if (ledger.rules_version != rules_.version) {
    return inquest.found ? Doubt()
                         : spots.everything(
                               "the snapshot was made with other rules. Make it again "
                               "with the same --rules.");
  }
  // In the order of GroupKey.
  constexpr std::array kDimensions = {Dimension::Symbol, Dimension::Object, Dimension::Archive,
                                      Dimension::Source, Dimension::Operator};
  Doubt all = {std::vector<bool>(ledger.pieces.size())};
  for (const RuleFile& file : rules_.parsed->users) {
    for (const GroupRule& rule : file.groups) {
      if (!glob_matches(inquest.filter.glob, rule.group)) continue;
      const Filter filter = {kDimensions[static_cast<std::size_t>(rule.key)], rule.glob};
      const bool found =
          !has_wildcard(rule.glob) && any(labelled(filter, {ledger}, Measure::Load).new_pieces);
      const Doubt doubt = spots.doubt({filter, inquest.forbidden, found});
      if (doubt.beyond_pieces || any(doubt.pieces)) all.cause = doubt.cause;
      all.beyond_pieces |= doubt.beyond_pieces;
      for (std::size_t i = 0; i < doubt.pieces.size(); ++i) {
        if (doubt.pieces[i]) all.pieces[i] = true;
      }
    }
  }
  return all;
}

Group GroupFinder::find(const Budget& budget, const BudgetedBuilds& builds, Measure measure) {
  const bool forbidden = budget.kind == Kind::Forbidden;
  const PieceFilter all = flags_for(builds, true);
  Group group = {all, all, all};
  // A path or an architecture only says in which files to look.
  const bool has_one_label =
      std::ranges::count_if(budget.group, std::not_fn(is_outer), &Filter::dimension) == 1;
  bool is_looked_for = true;
  for (const Filter& filter : budget.group) {
    const Dimension dimension = filter.dimension;
    PieceFilter pieces = all;
    std::vector<Index> named;
    if (dimension == Dimension::Symbol && is_name(filter)) {
      add_symbols(budget, filter, builds, pieces, named);
    } else {
      pieces = labelled(filter, builds, measure);
    }
    if (is_outer(dimension)) {
      is_looked_for &= any(pieces.new_pieces);
    } else if (forbidden && has_one_label) {
      if (dimension == Dimension::Template || dimension == Dimension::Namespace) {
        add_named_without_bytes(filter, builds.new_build, named);
      }
      group.named = std::move(named);
    }
    for (const auto& [ledger, flags] : sides_of(builds)) {
      std::vector<bool>& has = pieces.*flags;
      if (forbidden && dimension == Dimension::Dtype) {
        widen_forbidden_dtype(budget, ledger, filter.glob, has);
      }
      Doubt doubt;
      if (filter.glob != kNoneLabel && filter.glob != kPaddingLabel) {
        doubt = doubt_of({filter, forbidden, !has_wildcard(filter.glob) && any(has)}, ledger);
      }
      doubt.pieces.resize(has.size());
      const bool place = is_place(dimension, budget.kind);
      bool doubts = false;
      for (std::size_t i = 0; i < has.size(); ++i) {
        if (has[i]) continue;
        (group.pieces.*flags)[i] = false;
        if (place) (group.in_place.*flags)[i] = false;
        if (!doubt.pieces[i]) (group.doubtful.*flags)[i] = false;
        doubts |= (group.doubtful.*flags)[i];
      }
      if (flags != &PieceFilter::new_pieces) continue;
      const bool beyond = doubt.beyond_pieces && !budget.measure && has_one_label;
      group.doubt_beyond_pieces |= beyond;
      if (doubts || beyond) group.cause = std::move(doubt.cause);
    }
  }
  if (!is_looked_for) {
    group.named.clear();
    group.doubt_beyond_pieces = false;
  }
  for (const Side& side : sides_of(builds)) {
    for (std::size_t i = 0; i < side.ledger.pieces.size(); ++i) {
      if ((group.pieces.*side.flags)[i]) (group.doubtful.*side.flags)[i] = false;
    }
  }
  return group;
}

GroupSize size_of(const BudgetedBuilds& builds, const Group& group, Measure measure) {
  const bool is_relabelled = builds.is_relabelled();
  const Diff by_owner = is_relabelled ? matched_by_owner(*builds.comparison) : Diff();
  const Diff& diff =
      builds.comparison == nullptr || is_relabelled ? by_owner : builds.comparison->diff;
  // What each match gained in the group, beside it in the same place, and in doubt.
  struct Change {
    std::int64_t inside = 0, beside = 0, doubtful = 0;
  };
  std::vector<Change> changes(std::max<Index>(diff.match_count, 1));
  GroupSize size;
  for (const auto& [ledger, flags] : sides_of(builds)) {
    const bool is_new = flags == &PieceFilter::new_pieces;
    const std::vector<Index>& matches = (is_new ? diff.new_side : diff.old_side).match;
    for (std::size_t i = 0; i < ledger.pieces.size(); ++i) {
      const Piece& piece = ledger.pieces[i];
      const std::int64_t bytes = ledger.size_in(piece, measure);
      const std::int64_t gain = is_new ? bytes : -bytes;
      Change& change = changes[matches.empty() ? 0 : matches[i]];
      if ((group.pieces.*flags)[i]) {
        (is_new ? size.new_size : size.old_size) += bytes;
        change.inside += gain;
        if (!ledger.sections[piece.section].in_doubt.has(measure)) continue;
        // What may count could have grown, and what may not count could hide growth by shrinking.
        const std::int64_t uncounted = piece.size - bytes;
        size.doubtful_size += is_new ? uncounted : 0;
        change.doubtful += (is_new ? uncounted : -uncounted) - gain;
      } else if ((group.doubtful.*flags)[i]) {
        size.doubtful_size += is_new ? bytes : 0;
        change.doubtful += gain;
      } else if ((group.in_place.*flags)[i]) {
        change.beside += gain;
      }
    }
  }
  for (auto [inside, beside, doubtful] : changes) {
    // The old build's rules may not have known the label at all.
    if (is_relabelled) beside += std::min<std::int64_t>(doubtful, 0);
    if (inside > 0 && beside < 0) size.moved += std::min(inside, -beside);
    if (inside < 0 && beside > 0) size.moved -= std::min(-inside, beside);
    size.doubtful_growth += std::max<std::int64_t>(doubtful, 0);
  }
  return size;
}

bool BudgetedBuilds::is_relabelled() const {
  // A binary that only one package has is compared with a blank ledger.
  return comparison != nullptr && !comparison->old_build.pieces.empty() &&
         !new_build.pieces.empty() && !labelled_alike(comparison->old_build, new_build);
}

std::string subject_of(const Budget& budget) {
  const Measure measure = budget.measure.value_or(Measure::Load);
  std::string labels;
  for (const Filter& filter : budget.group) {
    labels +=
        fmt::format("{}{} {}", labels.empty() ? "" : ", ", name_of(filter.dimension), filter.glob);
  }
  if (labels.empty()) return std::string(name_of(measure));
  return budget.measure ? fmt::format("{} of {}", name_of(measure), labels) : labels;
}

void require_measure_for(const Budget& budget, const Ledger& ledger) {
  try {
    require_measure(ledger, budget.measure.value_or(Measure::Load));
  } catch (const Error& error) {
    fail("{}: {}", budget.origin, error.what());
  }
}

const Filter* filter_in(const Budget& budget, Dimension dimension) {
  const auto found = std::ranges::find(budget.group, dimension, &Filter::dimension);
  return found == budget.group.end() ? nullptr : &*found;
}

void require_region_for(const Budget& budget, const Ledger& ledger) {
  const Filter* filter = filter_in(budget, Dimension::Region);
  if (filter == nullptr) return;
  std::vector<std::string> names;
  for (const Region& region : ledger.provenance.regions) {
    if (glob_matches(filter->glob, region.name) || filter->glob == kNoneLabel) return;
    names.push_back(region.name);
  }
  fail("{}: there is no region '{}'. {}.", budget.origin, filter->glob,
       names.empty() ? "The build has no regions: they come from its map, or from --region"
                     : "The regions are " + listed(names, names.size()));
}

void refuse_unmatched(const Budget& budget, const std::string& cause) {
  if (!cause.empty()) {
    fail("{}: nothing is seen to match {}, as {}", budget.origin, subject_of(budget), cause);
  }
  fail("{}: nothing matches {}. `sizediff show BUILD --by {}` lists the labels.", budget.origin,
       subject_of(budget), name_of(budget.group[0].dimension));
}

void refuse_default_measure(const Budget& budget, Measure seen_in) {
  fail("{}: {} has no bytes in load, the default measure. Add `measure: {}`.", budget.origin,
       subject_of(budget), name_of(seen_in));
}

std::string largest_symbols(const Ledger& ledger, const std::vector<bool>& pieces,
                            Measure measure) {
  std::vector<std::string> names;
  for (const Row& row : group_rows(ledger, std::array{Dimension::Symbol}, measure, pieces)) {
    if (names.size() == kMostSymbols) break;
    if (row.labels[0].starts_with('[')) continue;
    names.push_back(fmt::format("{} ({})", shortened(row.labels[0], kNameWidthInSummary),
                                with_commas(row.new_size)));
  }
  return names.empty() ? "" : fmt::format(" The largest in it: {}.", listed(names, names.size()));
}

}  // namespace sizediff
