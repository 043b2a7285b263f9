#include "report/html/symbols.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/prose.h"
#include "explain/ledger_lookup.h"
#include "ledger/dimension.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// A byte of change is worth as much to a reader as this many bytes of size.
constexpr std::int64_t kWeightOfChange = 32;

std::int64_t interest_of(const OwnerPair& pair) {
  return std::abs(pair.new_size - pair.old_size) * kWeightOfChange +
         std::max(pair.old_size, pair.new_size);
}

// A symbol and its counterpart are folded together, or the fold would show as a change.
std::vector<OwnerPair> pairs_to_fold(PageBuilds builds, std::size_t most) {
  std::vector<OwnerPair> pairs =
      pair_owners(builds, [](const Ledger&, const Piece&) { return true; });
  if (pairs.size() <= most) return {};
  std::stable_sort(pairs.begin(), pairs.end(), [](const OwnerPair& a, const OwnerPair& b) {
    return interest_of(a) > interest_of(b);
  });
  pairs.erase(pairs.begin(), pairs.begin() + static_cast<std::ptrdiff_t>(most));
  return pairs;
}

auto key_of(const SymbolLink& link) {
  return std::tie(link.symbol, link.namesake, link.relation, link.other, link.other_namesake);
}

std::vector<SymbolLink> merged(std::vector<SymbolLink> links) {
  std::sort(links.begin(), links.end(),
            [](const SymbolLink& a, const SymbolLink& b) { return key_of(a) < key_of(b); });
  std::vector<SymbolLink> result;
  for (const SymbolLink& link : links) {
    if (result.empty() || key_of(result.back()) != key_of(link)) result.push_back(link);
    SymbolLink& sum = result.back();
    sum.builds |= link.builds;
    // The new build's line is the one that its user can still open.
    const bool is_better = sum.location == Text::Empty || link.builds == 2;
    if (link.location != Text::Empty && is_better) sum.location = link.location;
  }
  return result;
}

// The new build comes first, so that the old one finds the numbers of its counterparts.
void number_namesakes(PageBuilds builds, const Listings& listings, Text folded_label,
                      PageSymbols& symbols) {
  symbols.namesake_of.resize(builds.size());
  std::vector<Index> next(symbols.labels.size());
  for (std::size_t side = builds.size(); side-- > 0;) {
    const PageBuild& build = builds[side];
    std::vector<Index>& numbers = symbols.namesake_of[side];
    numbers.resize(build.ledger.owners.size());
    const auto number = [&](Index owner, Index least) {
      const Text label = symbols.label_of[side][owner];
      if (label == Text::Empty || label == folded_label) return;
      const Index partner = build.is_old ? build.partner_of(owner) : kNoIndex;
      if (partner != kNoIndex && symbols.label_of.back()[partner] == label) {
        numbers[owner] = symbols.namesake_of.back()[partner];
        return;
      }
      Index& free = next[static_cast<Index>(label)];
      numbers[owner] = std::max(free, least);
      free = numbers[owner] + 1;
    };
    for (Index owner = 0; owner < numbers.size(); ++owner) {
      if (is_symbol(build.ledger.owners[owner])) number(owner, 0);
    }
    if (listings.of_builds.empty()) continue;
    for (const Listing& it : listings.of_builds[side]) {
      if (it.owner != kNoIndex && !is_symbol(build.ledger.owners[it.owner])) number(it.owner, 1);
    }
  }
}

}  // namespace

PageSymbols name_symbols(PageBuilds builds, const Listings& listings, std::size_t most) {
  const std::vector<OwnerPair> folded = pairs_to_fold(builds, most);
  PageSymbols symbols;
  symbols.folded_count = std::count_if(folded.begin(), folded.end(),
                                       [](const OwnerPair& pair) { return interest_of(pair) > 0; });
  const Text folded_label = symbols.labels.intern(kFoldedLabel);
  for (const PageBuild& build : builds) {
    const Ledger& ledger = build.ledger;
    std::vector<Text>& label_of = symbols.label_of.emplace_back(ledger.owners.size());
    for (const OwnerPair& pair : folded) {
      const Index owner = pair.owner_in(build);
      if (owner != kNoIndex && ledger.owners[owner].serves == kNoIndex)
        label_of[owner] = folded_label;
    }
    std::vector<bool>& named = symbols.named.emplace_back();
    for (const Piece& piece : ledger.pieces) {
      named.push_back(piece.content == Content::Padding ||
                      label_of[listed_under(ledger, piece)] != folded_label);
    }
    std::vector<Text>& pieces = symbols.label_of_piece.emplace_back(
        label_column(ledger, Dimension::Symbol, Measure::Load, symbols.labels, named));
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (!named[i]) pieces[i] = folded_label;
      const Piece& piece = ledger.pieces[i];
      if (piece.content != Content::Padding) label_of[listed_under(ledger, piece)] = pieces[i];
    }
  }
  number_namesakes(builds, listings, folded_label, symbols);
  return symbols;
}

std::vector<std::string> labels_in(const TextPool& pool) {
  std::vector<std::string> labels;
  labels.reserve(pool.size());
  for (Index text = 0; text < pool.size(); ++text) labels.push_back(printable(pool[Text{text}]));
  return labels;
}

std::vector<SymbolLink> link_symbols(PageBuilds builds, PageSymbols& symbols) {
  const Text folded_label = symbols.labels.intern(kFoldedLabel);
  const auto is_named = [&](Text label) { return label != Text::Empty && label != folded_label; };
  std::vector<SymbolLink> links;
  for (std::size_t side = 0; side < builds.size(); ++side) {
    const PageBuild& build = builds[side];
    const Ledger& ledger = build.ledger;
    const std::vector<Text>& label_of = symbols.label_of[side];
    // One end of a link.
    using End = std::pair<Text, Index>;
    const auto end_in = [&](std::size_t in, Index owner) {
      return End(symbols.label_of[in][owner], symbols.namesake_of[in][owner]);
    };
    const auto link = [&](Index owner, Relation relation, End other, Text location = Text::Empty) {
      const End own = end_in(side, owner);
      if (!is_named(own.first) || other.first == Text::Empty || other == own) return;
      if (other.first == folded_label && relation != Relation::Referrer) return;
      links.push_back({own.first, own.second, relation, other.first, other.second,
                       static_cast<std::uint8_t>(build.is_old ? 1 : 2), location});
    };
    for (const Reference& reference : ledger.references) {
      link(reference.to_owner, Relation::Referrer,
           end_in(side, ledger.pieces[reference.from_piece].owner));
    }
    for (const Site& site : ledger.sites) {
      link(site.to_owner, Relation::Referrer, end_in(side, site.from_owner),
           symbols.locations.intern(fmt::format("{}:{}", ledger.texts[site.file], site.line)));
    }
    for (const Piece& piece : ledger.pieces) {
      if (piece.copy_of == kNoIndex) continue;
      link(piece.owner, piece.error_blocks > 0 ? Relation::ErrorOriginal : Relation::Original,
           end_in(side, piece.copy_of));
    }
    for (const Alias& alias : ledger.aliases) {
      if (!is_named(label_of[alias.owner])) continue;
      const Text name = symbols.labels.intern(demangled(ledger.texts[alias.name]));
      if (name != label_of[alias.owner]) link(alias.owner, Relation::Alias, {name, 0});
    }
    for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
      const Index partner = build.partner_of(owner);
      if (partner != kNoIndex) link(owner, Relation::Counterpart, end_in(1 - side, partner));
    }
  }
  return merged(std::move(links));
}

}  // namespace sizediff
