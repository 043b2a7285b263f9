// The classes of a build, and what goes with their run-time type information.
#pragma once

#include <string_view>
#include <unordered_map>

#include "explain/savings/offer.h"
#include "explain/survey.h"

namespace sizediff {

// By the class's name as the symbol spells it, in no order.
struct Classes {
  std::unordered_map<std::string_view, Index> vtables;
  std::unordered_map<std::string_view, Index> typeinfos;
  std::unordered_map<std::string_view, Index> type_names;
};

Classes classes_of(const Survey& build);

// Takes these out; in a position-independent file also the relocation of each pointer to them.
Offer without_typeinfo(const Survey& build, std::vector<Index> symbols);

}  // namespace sizediff
