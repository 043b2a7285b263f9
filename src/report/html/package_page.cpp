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

void append_with_sites(Ledger& whole, const Ledger& part) {
  const auto first = static_cast<Index>(whole.owners.size());
  append_ledger(whole, part);
  for (const Site& site : part.sites) {
    whole.sites.push_back({first + site.from_owner, first + site.to_owner,
                           whole.texts.intern(part.texts[site.file]), site.line});
  }
}

}  // namespace

PackagePage::PackagePage(bool compares, Index listed) : listed_(listed) {
  if (compares) comparison_.emplace(Comparison{old_build_, new_build_});
}

void PackagePage::add_listings(const PackagePart& part) {
  const PageFilter all;
  const std::vector<PageBuild> builds =
      builds_of({part.new_build, part.comparison, part.read_old_image, part.read_new_image}, all);
  listings_ = list_functions(builds);
  const Ledger& ledger = part.new_build;
  if (!ledger.sections.empty()) listings_.path = ledger.texts[ledger.sections.front().path];
  for (std::size_t side = 0; side < listings_.of_builds.size(); ++side) {
    const std::size_t first = (builds[side].is_old ? old_build_ : new_build_).owners.size();
    for (Listing& listing : listings_.of_builds[side]) {
      if (listing.owner != kNoIndex) listing.owner += first;
    }
  }
}

void PackagePage::add(const PackagePart& part) {
  if (part.is_binary() && part.file == listed_) add_listings(part);
  if (comparison_) {
    append_comparison(*comparison_, *part.comparison);
    append_with_sites(old_build_, part.comparison->old_build);
  }
  append_with_sites(new_build_, part.new_build);
}

void PackagePage::set_findings(const FileTally& tally) {
  for (const Measure measure : kMeasures) {
    findings_[static_cast<std::size_t>(measure)] = tally.findings(measure);
  }
}

PageSources PackagePage::sources() const {
  return {new_build_, comparison_ ? &*comparison_ : nullptr, nullptr, nullptr, this};
}

}  // namespace sizediff
