// Templates that take an operator's name, so that each operator has a copy of code that they could
// share.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "explain/survey.h"

namespace sizediff {

// The further copies of one template's instances.
struct Family {
  std::vector<Index> copies;
  std::set<std::string_view> operators;
  // Of the copies in operators that the other build has too.
  std::int64_t bytes_in_common = 0;
  std::int64_t bytes = 0;
};

using Families = std::map<std::string, Family>;

// Compilers also give each source file a clone of a helper that has one name for all operators.
enum class Copies : std::uint8_t { NamedForOperator, InAnyForm };

Families families_in(const Survey& build, const Survey* other,
                     Copies which = Copies::NamedForOperator);

std::int64_t count_of(const Families& families);

// For each owner, whether it is one of the copies.
std::vector<bool> flags_of(const Families& families, const Survey& build);

// With selection checks in it a helper is large, and its copies that were inlined count as much as
// those that can be seen. Once the checks are folded, a shared one must keep more cases than each
// had.
bool selects_dtypes(const Ledger& ledger, const std::vector<bool>& is_copy);

// The largest families first.
std::vector<Evidence> evidence_of(const Families& families);
std::string summary_of(const Families& families);

}  // namespace sizediff
