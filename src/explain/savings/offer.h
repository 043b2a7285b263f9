// A saving before it has a figure: what a change does to a ledger, and the words for it. Offers can
// be joined, so the figure for one and that for several come from the same reckoning.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "explain/link/folding.h"
#include "explain/savings/plan.h"

namespace sizediff {

struct Share {
  double low = 0;
  double likely = 0;
  double high = 0;
};
inline constexpr Share kAll = {1, 1, 1};

// A share of a piece that goes though its owner stays. The trims of one offer add up; those of
// another take their share of what is left.
struct Trim {
  Index piece = 0;
  Share share;
  // It counts only where some change makes this export local.
  Index if_hidden = kNoIndex;
  // The bytes are still stored, and no longer copied to RAM.
  bool only_ram = false;
};

struct Offer {
  Cut cut;
  // The libraries no longer refer to these, so they go if the user's code gives them up too.
  std::vector<Index> left_to_user;
  std::vector<Trim> trims;
  std::vector<Fold> folds;
  // How far a rebuild strays for reasons that the model lacks, as a share of the figure.
  double spread = 0.02;
  // The figure holds only once other changes have taken these owners out.
  std::vector<Index> presumes_gone;

  std::string summary;
  BuildChange change;
  std::string risk;
  std::vector<Evidence> evidence;
  // It cannot go together with all the others of its kind, so the total leaves it out.
  bool is_left_out = false;
};

// What some offers free if all are followed.
class Proceeds {
 public:
  Proceeds(const LinkModel& link, std::span<const Offer* const> offers);

  const Saving& saving() const { return saving_; }
  // Without the offers' spreads.
  Estimate in(Measure measure) const;

 private:
  struct Remainder {
    Index piece = 0;
    // What goes of it in RAM, and in the other measures.
    Share ram;
    Share stored;
  };

  Proceeds(const LinkModel& link, std::span<const Offer* const> offers, const Cut& cut);

  const Ledger& ledger_;
  Saving saving_;
  std::vector<Remainder> trimmed_;
};

// Takes about `bytes` off a piece, give or take the share `doubt` of them.
Trim trim_by(const Ledger& ledger, Index piece, double bytes, double doubt = 0);

}  // namespace sizediff
