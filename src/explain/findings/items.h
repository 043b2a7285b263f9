// The items that stand below a finding's headline, one to a line.
#pragma once

#include <string>

#include "explain/findings/context.h"

namespace sizediff {

// Marks the first few to be shown.
void list_first(std::vector<Evidence>& evidence);

void add_remark(Evidence& item, std::string_view remark);

// As symbol_evidence and operator_evidence, with the name's whole figure where that is another.
Evidence symbol_item(const Share& share, const Context& context);
Evidence operator_item(const Share& share, const Context& context);

// "2 functions, 1 variable and 5 strings", the one with the largest member first.
std::string census(std::span<const Share> shares);

// Those that go the way of the delta explain it, so they come first. Returns how many they are.
std::size_t lead_with_direction(std::vector<Share>& shares, std::int64_t delta);

// How many of a build's symbols outer_template_of gives this name; it stops at `most`.
std::int64_t count_instances(const Ledger& ledger, const std::string& template_name,
                             std::int64_t most = INT64_MAX);

// Whether the other build has an instance of the same template or generic. Rust's older mangling
// leaves the types out, so there two instances have one name.
bool is_further_instance(const Change& change);
inline constexpr std::string_view kFurtherInstance = "a further instance of its template";

}  // namespace sizediff
