// What a build's data asks for and how it is used, as far as savings depend on that.
#pragma once

#include <span>
#include <string_view>

#include "attribute/program.h"
#include "ledger/ledger.h"

namespace sizediff {

Formatting formatting_of(std::string_view text);

// Sets Owner::formatting and Owner::is_only_read. `owner_of` has one for each entity.
void add_data_use(const Program& program, std::span<const Index> owner_of, Ledger& ledger);

}  // namespace sizediff
