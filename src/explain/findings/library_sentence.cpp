// Which objects came or went, and the reference that pulls them in.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/file_name.h"
#include "base/hash.h"
#include "base/prose.h"
#include "explain/findings/sentences.h"
#include "explain/reference_graph.h"
#include "explain/wording.h"
#include "ledger/dimension.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// Where the rest of the program first refers to the objects.
struct Entrance {
  // "one call to printf in main".
  std::string phrase;
  std::string chain;
  std::int64_t bytes = 0;
};

std::pair<Index, std::int64_t> largest_in(const std::map<Index, std::int64_t>& bytes) {
  return *std::max_element(bytes.begin(), bytes.end(),
                           [](const auto& a, const auto& b) { return a.second < b.second; });
}

std::string name_of(const Ledger& ledger, Index owner) {
  return brief(symbol_label(ledger, ledger.owners[owner]));
}

std::string references_to(const Ledger& ledger, Index target, Index caller,
                          const std::vector<std::int64_t>& object_bytes) {
  std::int64_t count = 0;
  std::set<Index> callers;
  for (const Reference& reference : ledger.references) {
    if (reference.to_owner != target) continue;
    const Index from = ledger.pieces[reference.from_piece].owner;
    const Index object = ledger.owners[from].object;
    if (object != kNoIndex && object_bytes[object] != 0) continue;
    count += reference.count;
    callers.insert(from);
  }
  const std::string_view noun =
      ledger.owners[target].kind == OwnerKind::Function ? "call" : "reference";
  return fmt::format(
      "{} to {} in {}{}", count == 1 ? fmt::format("one {}", noun) : counted(count, noun),
      name_of(ledger, target), name_of(ledger, caller), callers.size() > 1 ? " and elsewhere" : "");
}

// Each object is put down to the entrance that is nearest to it. Returns the one with most bytes.
std::optional<Entrance> entrance_by_references(const Ledger& ledger,
                                               const std::vector<std::int64_t>& object_bytes) {
  const ReferenceGraph graph(ledger);
  const auto is_inside = [&](Index owner) {
    const Index object = ledger.owners[owner].object;
    return object != kNoIndex && object_bytes[object] != 0;
  };
  const ShortestChains from_roots(graph, graph.roots());
  std::vector<Index> outside;
  for (const Index owner : from_roots.reached()) {
    if (!is_inside(owner)) outside.push_back(owner);
  }
  for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
    if (!is_inside(owner) && !from_roots.reaches(owner)) outside.push_back(owner);
  }

  const ShortestChains chains(graph, outside);
  std::vector<Index> entrance_of(ledger.owners.size(), kNoIndex);
  std::vector<bool> counted_already(ledger.objects.size());
  std::map<Index, std::int64_t> bytes;
  // For each entrance, where its largest object is first reached.
  std::map<Index, Index> deepest;
  for (const Index owner : std::span(chains.reached()).subspan(outside.size())) {
    const Index before = entrance_of[chains.previous(owner)];
    const Index entrance = entrance_of[owner] = before != kNoIndex ? before : owner;
    const Index object = ledger.owners[owner].object;
    // A merged string is listed under any object that has it, and pulls nothing in.
    if (counted_already[object] || !is_symbol(ledger.owners[entrance])) continue;
    counted_already[object] = true;
    bytes[entrance] += object_bytes[object];
    Index& largest = deepest.try_emplace(entrance, owner).first->second;
    if (object_bytes[object] > object_bytes[ledger.owners[largest].object]) largest = owner;
  }
  if (bytes.empty()) return std::nullopt;

  const auto [entrance, most] = largest_in(bytes);
  const Index caller = chains.previous(entrance);
  std::vector<Index> chain = from_roots.chain_to(caller);
  const std::vector<Index> rest = chains.chain_to(deepest[entrance]);
  chain.insert(chain.end(), rest.begin() + (chain.empty() ? 0 : 1), rest.end());
  return Entrance{references_to(ledger, entrance, caller, object_bytes), chain_text(ledger, chain),
                  most};
}

// Without the code, the map's record of why each member was linked tells the same by objects.
std::optional<Entrance> entrance_by_map(const Ledger& ledger,
                                        const std::vector<std::int64_t>& object_bytes) {
  std::map<std::string_view, Index> by_label;
  for (Index i = 0; i < ledger.objects.size(); ++i) by_label.emplace(ledger.objects[i].label, i);
  const auto pullers = [&](Index object) {
    std::vector<Index> chain = {object};
    while (chain.size() <= ledger.objects.size()) {
      const auto found = by_label.find(ledger.objects[chain.back()].pulled_by);
      if (found == by_label.end() || object_bytes[found->second] == 0) break;
      chain.push_back(found->second);
    }
    return chain;
  };
  std::map<Index, std::int64_t> bytes;
  for (Index i = 0; i < ledger.objects.size(); ++i) {
    if (object_bytes[i] == 0) continue;
    const Index first = pullers(i).back();
    if (!ledger.objects[first].pulled_for.empty()) bytes[first] += object_bytes[i];
  }
  if (bytes.empty()) return std::nullopt;
  const auto [first, most] = largest_in(bytes);
  const Object& object = ledger.objects[first];
  const std::string symbol = brief(demangled(object.pulled_for));
  const std::string_view puller = file_name_of(object.pulled_by);
  return Entrance{fmt::format("the use of {}{}{}", symbol, puller.empty() ? "" : " in ", puller),
                  fmt::format("{}{}{}", puller, puller.empty() ? "" : " -> ", symbol), most};
}

// "23 objects of libc.a and 2 of libgcc.a", "extra.o".
std::string objects_phrase(std::span<const Share> objects) {
  const auto object_of = [](const Share& share) -> const Object& {
    return share.example->ledger().objects[share.example->owner().object];
  };
  std::map<std::string_view, std::int64_t> counts;
  for (const Share& share : objects) ++counts[object_of(share).archive];
  std::vector<std::string> items;
  for (const Share& share : objects) {
    const Object& object = object_of(share);
    const std::int64_t count = std::exchange(counts[object.archive], 0);
    const std::string_view archive = file_name_of(object.archive);
    if (archive.empty()) {
      items.emplace_back(file_name_of(object.label));
    } else if (count == 1) {
      items.push_back(fmt::format("{}({})", archive, object.member));
    } else if (count > 1) {
      items.push_back(fmt::format("{} of {}", counted(count, "object"), archive));
    }
  }
  return listed(items);
}

}  // namespace

void describe_libraries(Finding& finding, Changes changes, const Sides& /*sides*/) {
  const Ledger& ledger = changes[0].ledger();
  const std::vector<Share> objects =
      shares_of(changes, [](const Change& change) { return mix(0, change.owner().object); });
  std::vector<std::int64_t> object_bytes(ledger.objects.size());
  for (const Share& share : objects)
    object_bytes[share.example->owner().object] = std::abs(share.bytes);

  const bool added = finding.delta > 0;
  finding.summary =
      fmt::format("{}: {}", added ? "newly linked" : "no longer linked", objects_phrase(objects));
  std::optional<Entrance> entrance = entrance_by_references(ledger, object_bytes);
  if (!entrance) entrance = entrance_by_map(ledger, object_bytes);
  finding.evidence = evidence_for(objects, [&](const Share& share) {
    return Evidence{ledger.objects[share.example->owner().object].label, "", share.bytes};
  });
  if (!entrance) return;
  finding.evidence.insert(finding.evidence.begin(), {"pulled in by " + entrance->chain, "", {}});
  // Where the objects have many ways in, naming one would mislead.
  if (entrance->bytes * 5 < std::abs(finding.delta)) return;

  const bool all = entrance->bytes == std::abs(finding.delta);
  const bool singular =
      entrance->phrase.starts_with("one ") || entrance->phrase.starts_with("the ");
  finding.summary += fmt::format("; {} {} in {}", entrance->phrase,
                                 !added     ? "brought"
                                 : singular ? "brings"
                                            : "bring",
                                 all ? "all of it" : with_commas(entrance->bytes) + " bytes of it");
}

}  // namespace sizediff
