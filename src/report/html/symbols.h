// The symbols that the page names, and what their panels say of one another.
#pragma once

#include <string_view>

#include "report/html/listings.h"

namespace sizediff {

// In a build with too many symbols to carry, the label of the small ones that changed least.
inline constexpr std::string_view kFoldedLabel = "[smaller symbols]";

// Demangled names take most of a large page's size and of its time to load.
inline constexpr std::size_t kMostPageSymbols = 60'000;

struct PageSymbols {
  TextPool labels;
  // Of each owner; Empty for one that is listed under another, or has no bytes.
  PerBuild<Text> label_of;
  // Of each owner: a number from 0 that tells it from others with its label, as static functions
  // can be. Its counterpart has the same. The nameless are all 0, unless they have a listing.
  PerBuild<Index> namesake_of;
  PerBuild<Text> label_of_piece;
  // Of each piece: its symbol is not folded.
  PerBuild<bool> named;
  std::size_t folded_count = 0;
  TextPool locations;
};

PageSymbols name_symbols(PageBuilds builds, const Listings& listings, std::size_t most);

// As the page shows them, each at its own number.
std::vector<std::string> labels_in(const TextPool& pool);

// What the other symbol of a link is to the first.
enum class Relation : std::uint8_t { Referrer, Original, ErrorOriginal, Alias, Counterpart };
inline constexpr std::array<std::string_view, 5> kRelationNames = {
    "referrer", "original", "error-original", "alias", "counterpart"};

struct SymbolLink {
  Text symbol = Text::Empty;
  Index namesake = 0;
  Relation relation = Relation::Referrer;
  Text other = Text::Empty;
  Index other_namesake = 0;
  // Where it holds: 1 for the old build and 2 for the new, added up.
  std::uint8_t builds = 0;
  // The "file:line" at which a referrer refers to it, in PageSymbols::locations.
  Text location = Text::Empty;
};

// Sorted, and each once. Adds the names of aliases to the labels, and fills the locations.
std::vector<SymbolLink> link_symbols(PageBuilds builds, PageSymbols& symbols);

}  // namespace sizediff
