// The checks behind the diagnoses. Each gives nothing where it has no evidence.
#pragma once

#include <optional>

#include "explain/findings/findings.h"
#include "explain/survey.h"

namespace sizediff {

struct Inquiry {
  // The only build, or the new one.
  const Survey& build;
  // Null for one build.
  const Survey* old_build = nullptr;
  const Comparison* comparison = nullptr;
  Measure measure = Measure::Load;
  const Ledger* linked_in = nullptr;

  const Survey& side(bool is_new) const { return is_new ? build : *old_build; }
  std::int64_t load_delta() const { return build.load - old_build->load; }
};

struct Cause {
  // Its kind is filled in from the list of checks.
  Diagnosis diagnosis;
  // Roughly how many bytes it bears on, for the order.
  std::int64_t weight = 0;
};

std::optional<Cause> find_unfolded_selection(const Inquiry& inquiry);
std::optional<Cause> find_per_operator_instances(const Inquiry& inquiry);
std::optional<Cause> find_logging_change(const Inquiry& inquiry);
// The part of that check for a log that goes straight to printf.
std::optional<Cause> find_printed_log(const Inquiry& inquiry);
std::optional<Cause> find_optimization_change(const Inquiry& inquiry);
std::optional<Cause> find_toolchain_change(const Inquiry& inquiry);
std::optional<Cause> find_exceptions_change(const Inquiry& inquiry);
std::optional<Cause> find_rtti_change(const Inquiry& inquiry);
std::optional<Cause> find_dead_code(const Inquiry& inquiry);
std::optional<Cause> find_archive_overhead(const Inquiry& inquiry);
std::optional<Cause> find_visibility_change(const Inquiry& inquiry);
std::optional<Cause> find_relocation_packing(const Inquiry& inquiry);
std::optional<Cause> find_folding_change(const Inquiry& inquiry);
std::optional<Cause> find_foldable_code(const Inquiry& inquiry);
std::optional<Cause> find_gpu_compression_change(const Inquiry& inquiry);
std::optional<Cause> find_page_rounding(const Inquiry& inquiry);

// The share of the user's functions, but for the sorted `apart`, that the other build has in the
// same size. It is low after a change of compiler, of level or of LTO, whether or not that is
// recorded.
double unchanged_share(const Survey& build, const Survey& other, std::span<const Index> apart);

inline const char* side_name(bool is_new) { return is_new ? "new" : "old"; }

}  // namespace sizediff
