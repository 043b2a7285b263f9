// Why something is in a build, and what the build would save without it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/why/label_evidence.h"
#include "explain/why/subjects.h"
#include "ledger/gpu_lookup.h"

namespace sizediff {

struct ChainLink {
  std::string symbol;
  // Empty where unknown.
  std::string object;
  // The operator that this link registers; empty for other links.
  std::string registers;
  // "unwind table" or "same input section" where the link before does not refer to it itself.
  std::string via;
};

struct Chain {
  // The name of a Root, or "registration table". "no known root" is for a chain that starts at
  // something to which nothing is seen to refer.
  std::string root;
  std::vector<ChainLink> links;
};

// The map's record: `object` was taken from its archive because `referrer` needs `symbol`.
struct Pull {
  std::string object;
  std::string symbol;
  // Empty where no file asked for it.
  std::string referrer;
  // The command line's -u or the linker script asked for the symbol.
  bool forced = false;
};

struct RetainedPart {
  std::string symbol;
  std::string object;
  std::int64_t bytes = 0;
};

enum class Retained : std::uint8_t {
  Estimate,
  LowerBound,
  // The members that the map puts down to it. Other code may need some of them too.
  ByRecord
};

struct Why {
  // Its bytes and all that a link would leave out with them. Nothing where neither references
  // nor the map tell, and where it is indispensable.
  std::optional<std::int64_t> retained;
  Retained retained_is = Retained::Estimate;
  bool knows_sections = true;
  // Where a symbol would stay though nothing used it: one that the linker takes it with.
  std::string kept_by;
  // Its own bytes and the retained ones in RAM, whatever the measure.
  std::optional<std::int64_t> ram;
  std::optional<std::int64_t> retained_ram;
  // "entry point" or "vector table" where it is or holds that; otherwise empty.
  std::string indispensable;
  // An operator's exported symbols, which stay when it is merely unregistered.
  std::vector<std::string> exported;
  // The shortest first, each through another of the subject's referrers.
  std::vector<Chain> chains;
  std::int64_t referrer_count = 0;
  // The nearest symbol that every chain passes through; empty where there is none.
  std::string dominator;
  // From the subject outwards.
  std::vector<Pull> pulls;
  // Those that use it, other than itself.
  std::vector<std::string> operators;
  // The other names of a symbol's bytes.
  std::vector<std::string> aliases;
  // The largest symbols that it retains beyond its own bytes.
  std::vector<RetainedPart> retains;
  std::vector<LabelsByEvidence> labels;
  // What it has of GPU code.
  std::vector<GpuTotal> gpu;
};

// `most` limits the chains and the retained symbols.
Why explain_why(const Ledger& ledger, const Subject& subject, Measure measure, std::size_t most);

}  // namespace sizediff
