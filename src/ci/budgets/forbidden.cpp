#include "ci/budgets/forbidden.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

const Filter* filter_in(const Budget& budget, Dimension dimension) {
  const auto found =
      std::find_if(budget.group.begin(), budget.group.end(),
                   [&](const Filter& filter) { return filter.dimension == dimension; });
  return found == budget.group.end() ? nullptr : &*found;
}

// The same group with its dtype at any place of an instantiation, as in float32+float64.
std::vector<Filter> in_any_instantiation(std::vector<Filter> filters, const std::string& dtype) {
  std::erase_if(filters, [](const Filter& filter) { return filter.dimension == Dimension::Dtype; });
  for (const std::string& glob : {dtype + "+*", "*+" + dtype, "*+" + dtype + "+*"}) {
    filters.push_back({Dimension::Instantiation, glob});
  }
  return filters;
}

// A dtype's case that only aborts counts as absent, so its error code does not count.
void add_mixed_and_drop_errors(const Ledger& ledger, std::vector<bool>& pieces,
                               const std::vector<bool>& mixed, bool keep_errors) {
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const bool is_error = ledger.labels[ledger.pieces[i].label].role == Role::Error;
    pieces[i] = (pieces[i] || mixed[i]) && (keep_errors || !is_error);
  }
}

PieceFilter labelled_pieces(const Budget& budget, const BudgetedBuilds& builds, Measure measure) {
  const std::vector<Filter> filters = filters_of(budget.group);
  PieceFilter pieces = pieces_of(builds, filters, measure);
  const Filter* dtype = filter_in(budget, Dimension::Dtype);
  if (dtype == nullptr || filter_in(budget, Dimension::Instantiation) != nullptr) return pieces;
  const PieceFilter mixed = pieces_of(builds, in_any_instantiation(filters, dtype->glob), measure);
  const bool keep_errors = filter_in(budget, Dimension::Role) != nullptr;
  add_mixed_and_drop_errors(builds.new_build, pieces.new_pieces, mixed.new_pieces, keep_errors);
  if (builds.comparison != nullptr) {
    add_mixed_and_drop_errors(builds.comparison->old_build, pieces.old_pieces, mixed.old_pieces,
                              keep_errors);
  }
  return pieces;
}

// A symbol can be present with no bytes under its name: imported, or another's alias.
std::vector<bool> owners_named(const Budget& budget, const Ledger& ledger) {
  std::vector<bool> named(ledger.owners.size());
  if (budget.group.size() != 1 || budget.group[0].dimension != Dimension::Symbol) return named;
  const std::vector<Filter> filters = filters_of(budget.group);
  for (Index i = 0; i < named.size(); ++i) {
    const Owner& owner = ledger.owners[i];
    if (owner.name == Text::Empty || owner.kind == OwnerKind::String) continue;
    const std::string_view name = ledger.texts[owner.name];
    // A mangled name counts only as a whole: *alloc* is not meant for whatever takes an allocator.
    named[i] = name == budget.group[0].glob ||
               (owner.kind == OwnerKind::Import && symbol_matches(filters, name));
  }
  for (const Alias& alias : ledger.aliases) {
    const std::string_view name = ledger.texts[alias.name];
    if (name == budget.group[0].glob || symbol_matches(filters, name)) named[alias.owner] = true;
  }
  return named;
}

void add_pieces_of(const Ledger& ledger, const std::vector<bool>& owners,
                   std::vector<bool>& pieces) {
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (owners[ledger.pieces[i].owner]) pieces[i] = true;
  }
}

// The symbols outside the flagged pieces that refer to a flagged owner.
std::string referrers(const Ledger& ledger, const std::vector<bool>& pieces,
                      std::vector<bool> owners) {
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i]) owners[ledger.pieces[i].owner] = true;
  }
  std::set<Index> found;
  for (const Reference& reference : ledger.references) {
    const Index from = ledger.pieces[reference.from_piece].owner;
    if (owners[reference.to_owner] && !owners[from] && ledger.owners[from].name != Text::Empty) {
      found.insert(from);
    }
  }
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const Index owner : found) {
    names.push_back(shortened(symbol_label(ledger, ledger.owners[owner]), kNameWidthInSummary));
  }
  return listed(names);
}

std::string whereabouts(const Budget& budget, const Ledger& ledger, const std::vector<bool>& pieces,
                        const std::vector<bool>& owners, Measure measure) {
  std::string text;
  const Filter* symbol = filter_in(budget, Dimension::Symbol);
  if (symbol == nullptr || symbol->glob.ends_with('*')) {
    text += largest_symbols(ledger, pieces, measure);
  }
  if (filter_in(budget, Dimension::Dtype) == nullptr) {
    const std::string users = referrers(ledger, pieces, owners);
    if (!users.empty()) text += fmt::format(" It is used by {}.", users);
  }
  return text;
}

struct Sighting {
  PieceFilter pieces;
  // Of the new build, as owners_named gives them.
  std::vector<bool> owners;
  Measure measure = Measure::Load;
  GroupSize size;
};

Sighting look_for(const Budget& budget, const BudgetedBuilds& builds) {
  Sighting seen;
  seen.measure = budget.measure.value_or(Measure::Load);
  seen.pieces = labelled_pieces(budget, builds, seen.measure);
  seen.owners = owners_named(budget, builds.new_build);
  add_pieces_of(builds.new_build, seen.owners, seen.pieces.new_pieces);
  if (builds.comparison != nullptr) {
    const Ledger& old_build = builds.comparison->old_build;
    add_pieces_of(old_build, owners_named(budget, old_build), seen.pieces.old_pieces);
  }
  seen.size = size_of(builds, seen.pieces, seen.measure);
  if (seen.size.new_size != 0 || budget.measure) return seen;
  // A byte's region depends on the measure.
  seen.measure = Measure::Ram;
  if (filter_in(budget, Dimension::Region) != nullptr) {
    seen.pieces = labelled_pieces(budget, builds, seen.measure);
  }
  seen.size = size_of(builds, seen.pieces, seen.measure);
  return seen;
}

bool is_dynamically_linked(const Ledger& ledger) {
  return std::any_of(ledger.sections.begin(), ledger.sections.end(), [&](const LedgerSection& it) {
    return ledger.texts[it.name] == ".dynsym" || ledger.texts[it.name] == ".dynamic";
  });
}

}  // namespace

BudgetResult check_forbidden(const Budget& budget, const BudgetedBuilds& builds) {
  const BudgetedBuilds alone = builds.alone();
  const Ledger& ledger = alone.new_build;
  require_measure_for(budget, ledger);
  const Sighting compared = look_for(budget, builds);
  const Sighting seen = builds.fuller != nullptr ? look_for(budget, alone) : compared;
  const std::int64_t size = seen.size.new_size;

  BudgetResult result = {subject_of(budget), BudgetResult::Kind::Forbidden};
  const bool named = std::find(seen.owners.begin(), seen.owners.end(), true) != seen.owners.end();
  if (!named && size == 0) {
    result.summary = result.subject + " stays out.";
  } else if (!named && builds.is_relabelled() && compared.size.moved == size) {
    result.summary = fmt::format("{} is only a new label, on {} that the old build has too.",
                                 result.subject, counted(size, "byte"));
  } else {
    result.status = BudgetResult::Status::Exceeded;
    result.actual = size;
    result.summary =
        fmt::format("{} must stay out, but the build has {}.{}", result.subject,
                    size == 0 ? "it" : counted(size, "byte") + " of it",
                    whereabouts(budget, ledger, seen.pieces.new_pieces, seen.owners, seen.measure));
    if (builds.comparison != nullptr) {
      result.findings = find_changes(*builds.comparison, compared.measure, compared.pieces);
    }
  }
  return result;
}

std::string blind_spot(const Budget& budget, const Ledger& ledger) {
  const Detail& detail = ledger.provenance.detail;
  const auto uses = [&](auto... dimensions) { return (filter_in(budget, dimensions) || ...); };
  std::string_view lack;
  if (uses(Dimension::Operator, Dimension::Dtype, Dimension::Instantiation) &&
      ledger.runtimes.empty()) {
    lack = "holds no runtime that the rules know";
  } else if (uses(Dimension::Dtype, Dimension::Instantiation, Dimension::Role) && !detail.code) {
    lack = "was read without looking into its code";
  } else if (uses(Dimension::Symbol, Dimension::Template, Dimension::Namespace) &&
             !detail.symbol_table && !detail.map) {
    lack = "has neither a symbol table nor a map";
  } else if (uses(Dimension::Symbol, Dimension::Template, Dimension::Namespace) &&
             !detail.contents && is_dynamically_linked(ledger)) {
    lack = "is a map alone, which does not tell what the program imports";
  } else if (uses(Dimension::Object, Dimension::Archive) && ledger.objects.empty()) {
    lack = "has no map";
  }
  if (lack.empty()) return "";
  return fmt::format("{}: {} may be there unseen, as {} {}.", budget.origin, subject_of(budget),
                     ledger.provenance.path, lack);
}

}  // namespace sizediff
