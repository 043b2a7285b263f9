#include "report/html/package_page.h"

#include "ledger/package_ledgers.h"

namespace sizediff {
namespace {

void append_moved(std::vector<Index>& whole, const std::vector<Index>& part, std::size_t first) {
  for (const Index i : part)
    whole.push_back(i == kNoIndex ? kNoIndex : static_cast<Index>(first + i));
}

// `other` is the other build, before the part is added to it.
void append_side(DiffSide& whole, const DiffSide& part, const Ledger& other, Index matches) {
  append_moved(whole.object_partner, part.object_partner, other.objects.size());
  append_moved(whole.owner_partner, part.owner_partner, other.owners.size());
  append_moved(whole.match, part.match, matches);
}

void append_comparison(Comparison& whole, const Comparison& part) {
  append_side(whole.diff.old_side, part.diff.old_side, whole.new_build, whole.diff.match_count);
  append_side(whole.diff.new_side, part.diff.new_side, whole.old_build, whole.diff.match_count);
  whole.diff.match_count += part.diff.match_count;
  whole.old_kinds.insert(whole.old_kinds.end(), part.old_kinds.begin(), part.old_kinds.end());
  whole.new_kinds.insert(whole.new_kinds.end(), part.new_kinds.begin(), part.new_kinds.end());
  for (Move move : part.moves) {
    move.old_piece += whole.old_build.pieces.size();
    move.new_piece += whole.new_build.pieces.size();
    whole.moves.push_back(move);
  }
}

}  // namespace

PackagePage::PackagePage(bool compares, Index listed) : listed_(listed) {
  if (compares) comparison_.emplace(Comparison{old_build_, new_build_});
}

void PackagePage::add_listings(const PackagePart& part) {
  const PieceFilter all;
  const std::vector<PageBuild> builds =
      builds_of({part.new_build, part.comparison, part.read_old_image, part.read_new_image}, all);
  PageSymbols symbols = name_symbols(builds, kMostPageSymbols);
  listings_ = list_functions(builds, symbols);
  listed_names_ = std::move(symbols.labels);
}

void PackagePage::add(const PackagePart& part) {
  if (part.is_binary() && part.file == listed_) add_listings(part);
  if (comparison_) {
    append_comparison(*comparison_, *part.comparison);
    append_ledger(old_build_, part.comparison->old_build);
  }
  append_ledger(new_build_, part.new_build);
}

void PackagePage::set_findings(const FileTally& tally) {
  for (const Measure measure : kMeasures) {
    findings_[static_cast<std::size_t>(measure)] = tally.findings(measure);
  }
}

PageSources PackagePage::sources() const {
  return {new_build_, comparison_ ? &*comparison_ : nullptr, nullptr, nullptr, this};
}

PerBuild<Listing> PackagePage::listings(const PageSymbols& symbols) const {
  PerBuild<Listing> all = listings_;
  for (std::vector<Listing>& side : all) {
    for (Listing& listing : side) {
      listing.symbol = symbols.labels.find(listed_names_[listing.symbol]).value_or(Text::Empty);
    }
  }
  return all;
}

}  // namespace sizediff
