// Whether a build has what a runtime looks up by name: a delegate, or a custom operator.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "explain/needs/needs.h"
#include "ledger/ledger.h"

namespace sizediff {

// Whether one of the globs matches a symbol that the build defines, as the file spells it.
bool has_symbol(const Ledger& ledger, std::span<const std::string> globs);

// Nothing where the build cannot tell. One without signs registers itself under its name, from an
// initialiser or a table.
std::optional<bool> holds_delegate(const Ledger& ledger, const NeededDelegate& delegate);

// An application registers it by passing its name, so code that is no error path must use that.
std::optional<bool> holds_custom_operator(const Ledger& ledger, std::string_view name);

}  // namespace sizediff
