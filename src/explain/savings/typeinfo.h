// The classes of a build, and what goes with their run-time type information.
#pragma once

#include <map>
#include <string_view>

#include "explain/diagnoses/survey.h"
#include "explain/savings/offer.h"

namespace sizediff {

// By the class's name as the symbol spells it.
struct Classes {
  std::map<std::string_view, Index> vtables;
  std::map<std::string_view, Index> typeinfos;
  std::map<std::string_view, Index> type_names;
};

Classes classes_of(const Survey& build);

// Takes these out; in a position-independent file also the relocation of each pointer to them.
Offer without_typeinfo(const Survey& build, std::vector<Index> symbols);

}  // namespace sizediff
