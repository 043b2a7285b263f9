// What each kind of saving is given to look at, and the questions that several of them ask.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/append.h"
#include "explain/savings/offer.h"
#include "explain/selection/selection.h"
#include "explain/survey.h"

namespace sizediff {

// One owner's reference to another, or its unwind tables'.
struct Use {
  Index from = 0;
  Index to = 0;
  // Null for the tables'.
  const Reference* reference = nullptr;
};

// The remedies of one kind that fit a build: the first for each step, in the order of the rules.
struct Remedies {
  std::vector<const Remedy*> all;

  // Null where none fits.
  const Remedy* step(std::string_view name) const;
};

class Prospect {
 public:
  explicit Prospect(const Survey& surveyed) : build(surveyed), ledger(surveyed.ledger) {}

  const Survey& build;
  const Ledger& ledger;
  Measure measure = Measure::Load;
  // The plan is for RAM, or a region of RAM is nearly full.
  bool ram_matters = false;
  // Null without a model.
  const Needs* needs = nullptr;
  const Rules* rules = nullptr;

  // Of the build against `needs`; made when first asked for.
  const Selection& selection() const;

  Remedies remedies(std::string_view kind) const;

  // The symbols that match by any of their names, as the file spells these. Sorted.
  std::vector<Index> symbols(std::span<const Pattern> patterns) const;
  // The same for one of a remedy's `names`.
  std::vector<Index> symbols(const Remedy& remedy, std::string_view list) const;
  // kNoIndex where there is none.
  Index symbol(std::string_view name) const;
  // The name by which it matches, which may be an alias.
  std::string_view name_among(Index owner, std::span<const Pattern> patterns) const;

  // Whether its user compiles it. Without a map that holds for all but imports.
  bool is_own(Index owner) const;
  // Whether is_own can be trusted: there is a map, or the toolchain's libraries are shared ones.
  bool knows_own_code() const;
  // What to say where it cannot.
  std::string lack_of_map() const;
  // Whether it comes from the toolchain's headers, as an instance of std::vector does.
  bool is_from_headers(Index owner) const;

  std::vector<Use> uses_of(std::span<const Index> targets) const;
  std::vector<Use> own_uses_of(std::span<const Index> targets) const;

  std::span<const Piece> pieces_of(Index owner) const;
  Index index_of(const Piece& piece) const {
    return static_cast<Index>(&piece - ledger.pieces.data());
  }
  Index index_of(const Reference& reference) const {
    return static_cast<Index>(&reference - ledger.references.data());
  }
  std::span<const Reference> references_of(Index piece) const;
  bool is_error_path(Index piece) const {
    return ledger.labels[ledger.pieces[piece].label].role == Role::Error;
  }

  // "setup() at main.cpp:71", or without debug info "setup() in main.o".
  std::string place_of(const Use& use) const;
  // "in setup() at main.cpp:71 and 2 other functions": the first that the user wrote.
  std::string places_of(std::span<const Use> uses) const;
  // One for each user, with `what` as its remark.
  std::vector<Evidence> evidence_of(std::span<const Use> uses, std::string_view what = {}) const;

 private:
  struct Named {
    std::string_view name;
    Index owner;
  };

  bool fits(const Remedy& remedy) const;
  std::string location_of(const Use& use) const;
  std::vector<Use> in_order_of_blame(std::span<const Use> uses) const;
  const std::unordered_map<std::string_view, std::vector<Named>>& by_start() const;

  mutable std::optional<Selection> selection_;
  // By the first few characters of their names; made when first asked for.
  mutable std::optional<std::unordered_map<std::string_view, std::vector<Named>>> by_start_;
};

// What a kind makes of a build.
struct Opening {
  std::optional<Offer> offer;
  std::optional<Lead> lead;
  // Why it could not look.
  std::string limit;
  // Where a kind has several offers, to choose from.
  std::vector<Offer> alternatives;
};

std::span<const Pattern> names_in(const Remedy& remedy, std::string_view list);
std::int64_t figure_in(const Remedy& remedy, std::string_view name);

// Adds a remedy's change and risk. A flag with `{}` is given once for each of `values`; in the
// sentences it stands for the list of them.
void apply_words(const Remedy& remedy, Offer& offer, std::span<const std::string> values = {});

// Each of the remedy's `names` that has a figure lists symbols which give way to that many bytes.
// If the list is named for a symbol that the build has already, that one serves at no cost. Only
// the toolchain's are replaced, and they are returned, sorted.
std::vector<Index> apply_replacements(const Prospect& prospect, const Remedy& remedy, Offer& offer);

// The references of a piece go, but for those to the sorted `kept`.
void cut_references(const Prospect& prospect, Index piece, std::span<const Index> kept, Cut& cut);

inline bool has(std::span<const Index> sorted, Index index) {
  return std::ranges::binary_search(sorted, index);
}

}  // namespace sizediff
