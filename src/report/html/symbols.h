// The symbols that the page names, and what their panels say of one another.
#pragma once

#include <string_view>

#include "report/html/page_build.h"

namespace sizediff {

// In a build with too many symbols to carry, the label of the small ones that changed least.
inline constexpr std::string_view kFoldedLabel = "[smaller symbols]";

// Demangled names take most of a large page's size and of its time to load.
inline constexpr std::size_t kMostPageSymbols = 60'000;

struct PageSymbols {
  TextPool labels;
  // Of each owner; Empty for one that is listed under another, or has no bytes.
  PerBuild<Text> label_of;
  PerBuild<Text> label_of_piece;
  // Of each piece: its symbol is not folded.
  PerBuild<bool> named;
  std::size_t folded_count = 0;
};

PageSymbols name_symbols(PageBuilds builds, std::size_t most);

// What the other symbol of a link is to the first.
enum class Relation : std::uint8_t { Referrer, Original, ErrorOriginal, Alias, Counterpart };
inline constexpr std::array<std::string_view, 5> kRelationNames = {
    "referrer", "original", "error-original", "alias", "counterpart"};

struct SymbolLink {
  Text symbol = Text::Empty;
  Relation relation = Relation::Referrer;
  Text other = Text::Empty;
  // Where it holds: 1 for the old build and 2 for the new, added up.
  std::uint8_t builds = 0;
};

// Sorted, and each once. Adds the names of aliases to the labels.
std::vector<SymbolLink> link_symbols(PageBuilds builds, PageSymbols& symbols);

}  // namespace sizediff
