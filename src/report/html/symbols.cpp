#include "report/html/symbols.h"

#include <algorithm>
#include <tuple>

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

auto key_of(const SymbolLink& link) { return std::tie(link.symbol, link.relation, link.other); }

std::vector<SymbolLink> merged(std::vector<SymbolLink> links) {
  std::sort(links.begin(), links.end(),
            [](const SymbolLink& a, const SymbolLink& b) { return key_of(a) < key_of(b); });
  std::vector<SymbolLink> result;
  for (const SymbolLink& link : links) {
    if (result.empty() || key_of(result.back()) != key_of(link)) result.push_back(link);
    result.back().builds |= link.builds;
  }
  return result;
}

}  // namespace

PageSymbols name_symbols(PageBuilds builds, std::size_t most) {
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
  return symbols;
}

std::vector<SymbolLink> link_symbols(PageBuilds builds, PageSymbols& symbols) {
  const Text folded_label = symbols.labels.intern(kFoldedLabel);
  const auto is_named = [&](Text label) { return label != Text::Empty && label != folded_label; };
  std::vector<SymbolLink> links;
  for (std::size_t side = 0; side < builds.size(); ++side) {
    const PageBuild& build = builds[side];
    const Ledger& ledger = build.ledger;
    const std::vector<Text>& label_of = symbols.label_of[side];
    const auto link = [&](Index owner, Relation relation, Text other) {
      if (!is_named(label_of[owner]) || other == Text::Empty || other == label_of[owner]) return;
      if (other == folded_label && relation != Relation::Referrer) return;
      links.push_back(
          {label_of[owner], relation, other, static_cast<std::uint8_t>(build.is_old ? 1 : 2)});
    };
    for (const Reference& reference : ledger.references) {
      link(reference.to_owner, Relation::Referrer,
           label_of[ledger.pieces[reference.from_piece].owner]);
    }
    for (const Piece& piece : ledger.pieces) {
      if (piece.copy_of == kNoIndex) continue;
      link(piece.owner, piece.error_blocks > 0 ? Relation::ErrorOriginal : Relation::Original,
           label_of[piece.copy_of]);
    }
    for (const Alias& alias : ledger.aliases) {
      if (!is_named(label_of[alias.owner])) continue;
      link(alias.owner, Relation::Alias,
           symbols.labels.intern(demangled(ledger.texts[alias.name])));
    }
    for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
      const Index partner = build.partner_of(owner);
      if (partner != kNoIndex)
        link(owner, Relation::Counterpart, symbols.label_of[1 - side][partner]);
    }
  }
  return merged(std::move(links));
}

}  // namespace sizediff
