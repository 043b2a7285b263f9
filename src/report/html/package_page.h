// The page groups by any dimension, so for it alone a package's parts are joined into one ledger.
#pragma once

#include <array>
#include <optional>

#include "report/html/listings.h"
#include "report/html/page.h"
#include "report/package/file_tally.h"

namespace sizediff {

class PackagePage {
 public:
  // `listed` is the file whose disassembly the page carries.
  PackagePage(bool compares, Index listed);
  PackagePage(const PackagePage&) = delete;
  PackagePage& operator=(const PackagePage&) = delete;

  void add(const PackagePart& part);
  void set_findings(const FileTally& tally);

  PageSources sources() const;
  const std::vector<Finding>& findings(Measure measure) const {
    return findings_[static_cast<std::size_t>(measure)];
  }
  const Listings& listings() const { return listings_; }

 private:
  void add_listings(const PackagePart& part);

  Ledger old_build_;
  Ledger new_build_;
  std::optional<Comparison> comparison_;
  std::array<std::vector<Finding>, kMeasures.size()> findings_;
  Index listed_;
  Listings listings_;
};

}  // namespace sizediff
