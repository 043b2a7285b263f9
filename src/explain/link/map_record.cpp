#include "explain/link/map_record.h"

#include <algorithm>
#include <unordered_map>

#include "ledger/dimension.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// Maps give the symbol mangled or not, as the linker was told.
bool was_pulled_for(const Ledger& ledger, Index index) {
  const Owner& owner = ledger.owners[index];
  if (!is_symbol(owner) || owner.object == kNoIndex) return false;
  const std::string& wanted = ledger.objects[owner.object].pulled_for;
  if (wanted.empty()) return false;
  const bool is_demangled = wanted.find_first_of("(: ") != std::string::npos;
  const auto is_wanted = [&](Text name) {
    return is_demangled ? demangled(ledger.texts[name]) == wanted : ledger.texts[name] == wanted;
  };
  auto alias = std::partition_point(ledger.aliases.begin(), ledger.aliases.end(),
                                    [&](const Alias& it) { return it.owner < index; });
  for (; alias != ledger.aliases.end() && alias->owner == index; ++alias) {
    if (is_wanted(alias->name)) return true;
  }
  return is_wanted(owner.name);
}

}  // namespace

// The record has `--whole-archive` in a symbol's place.
bool is_forced(const Object& object) {
  return object.pulled_by.empty() && !object.pulled_for.empty() &&
         !object.pulled_for.starts_with('-');
}

std::vector<Index> symbols_asked_for(const Ledger& ledger) {
  std::vector<Index> symbols(ledger.objects.size(), kNoIndex);
  for (Index i = 0; i < ledger.owners.size(); ++i) {
    const Index object = ledger.owners[i].object;
    if (object != kNoIndex && symbols[object] == kNoIndex && was_pulled_for(ledger, i)) {
      symbols[object] = i;
    }
  }
  std::unordered_map<std::string_view, Index> missing;
  for (Index i = 0; i < symbols.size(); ++i) {
    const std::string& name = ledger.objects[i].pulled_for;
    if (symbols[i] == kNoIndex && !name.empty()) missing.emplace(name, i);
  }
  const auto offer = [&](Index owner, Text name) {
    if (missing.empty() || ledger.owners[owner].binding != Binding::Global) return;
    const auto object = missing.find(ledger.texts[name]);
    if (object != missing.end()) symbols[object->second] = owner;
  };
  for (Index i = 0; i < ledger.owners.size(); ++i) offer(i, ledger.owners[i].name);
  for (const Alias& alias : ledger.aliases) offer(alias.owner, alias.name);
  return symbols;
}

std::string linked_name(const Ledger& ledger, Index owner) {
  const Owner& entry = ledger.owners[owner];
  return was_pulled_for(ledger, owner) ? demangled(ledger.objects[entry.object].pulled_for)
                                       : symbol_label(ledger, entry);
}

}  // namespace sizediff
