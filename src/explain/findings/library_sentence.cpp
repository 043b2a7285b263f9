// Which objects came or went, and the reference that pulls them in.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "base/file_name.h"
#include "base/hash.h"
#include "base/prose.h"
#include "explain/findings/sentences.h"
#include "explain/reference_graph.h"
#include "explain/why/map_record.h"
#include "explain/wording.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// Where the rest of the program first refers to the objects.
struct Entrance {
  // "one call to printf in main".
  std::string phrase;
  std::string chain;
  std::int64_t bytes = 0;
  bool is_plural = false;
};

Entrance forced_entrance(const std::string& symbol, const std::string& chain, std::int64_t bytes) {
  return {fmt::format("-u {} on the command line, or the linker script,", symbol), "-u " + chain,
          bytes};
}

std::pair<Index, std::int64_t> largest_in(const std::map<Index, std::int64_t>& bytes) {
  return *std::max_element(bytes.begin(), bytes.end(),
                           [](const auto& a, const auto& b) { return a.second < b.second; });
}

std::string name_of(const Ledger& ledger, Index owner) { return brief(linked_name(ledger, owner)); }

// Puts each of the objects down to the symbol through which the rest of the program needs it.
class Entrances {
 public:
  Entrances(const Ledger& ledger, const std::vector<std::int64_t>& object_bytes)
      : ledger_(ledger),
        object_bytes_(object_bytes),
        graph_(ledger),
        from_roots_(graph_, graph_.roots()),
        owners_in_(ledger.objects.size()),
        entrance_of_(ledger.objects.size(), kNoIndex) {
    for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
      if (is_inside(owner)) owners_in_[ledger.owners[owner].object].push_back(owner);
    }
    for (Index i = 0; i < ledger.objects.size(); ++i) {
      if (object_bytes[i] != 0) by_label_.emplace(ledger.objects[i].label, i);
    }
    for (const Index symbol : forced_symbols(ledger)) enter(symbol, kNoIndex);
    std::vector<Index> callers = from_roots_.reached();
    for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
      if (!from_roots_.reaches(owner)) callers.push_back(owner);
    }
    std::erase_if(callers, [&](Index owner) { return is_inside(owner); });
    for (const bool weak : {false, true}) {
      for (const Index caller : callers) {
        for (const Reference& reference : graph_.from(caller)) {
          const Index target = reference.to_owner;
          if (is_inside(target) && may_be_weak(caller, target) == weak) enter(target, caller);
        }
      }
      spread();
    }
    follow_record();
  }

  std::optional<Entrance> largest() const {
    std::map<Index, std::int64_t> bytes;
    for (const Index object : reached_) bytes[entrance_of_[object]] += object_bytes_[object];
    if (bytes.empty()) return std::nullopt;
    const auto [symbol, most] = largest_in(bytes);
    const Index caller = caller_of_.at(symbol);
    std::vector<Index> chain = chain_to_largest_object(symbol);
    if (caller == kNoIndex) {
      return forced_entrance(name_of(ledger_, symbol), chain_text(ledger_, chain), most);
    }
    std::vector<Index> before = from_roots_.chain_to(caller);
    if (before.empty()) before.push_back(caller);
    chain.insert(chain.begin(), before.begin(), before.end());
    Entrance entrance = uses_of(symbol, caller);
    entrance.chain = chain_text(ledger_, chain);
    entrance.bytes = most;
    return entrance;
  }

 private:
  bool is_inside(Index owner) const {
    const Index object = ledger_.owners[owner].object;
    return object != kNoIndex && object_bytes_[object] != 0;
  }

  // A weak reference pulls nothing in, and shows only once something else has. It is suspected
  // where the map names another of the objects as the cause, and in a library's own data.
  bool may_be_weak(Index caller, Index target) const {
    const Owner& from = ledger_.owners[caller];
    if (from.object == kNoIndex || ledger_.objects[from.object].archive.empty()) return false;
    return from.kind != OwnerKind::Function ||
           by_label_.contains(ledger_.objects[ledger_.owners[target].object].pulled_by);
  }

  void reach(Index object, Index entrance) {
    if (entrance_of_[object] != kNoIndex) return;
    entrance_of_[object] = entrance;
    reached_.push_back(object);
  }

  // A merged string is listed under any object that has it, and pulls nothing in.
  void enter(Index symbol, Index caller) {
    if (!is_inside(symbol) || !is_symbol(ledger_.owners[symbol])) return;
    caller_of_.try_emplace(symbol, caller);
    reach(ledger_.owners[symbol].object, symbol);
  }

  // All that is linked of an object has its needs, whether or not anything calls it. The nearest
  // entrance wins.
  void spread() {
    for (; spread_ < reached_.size(); ++spread_) {
      const Index object = reached_[spread_];
      for (const Index owner : owners_in_[object]) {
        for (const Reference& reference : graph_.from(owner)) {
          const Owner& target = ledger_.owners[reference.to_owner];
          if (is_inside(reference.to_owner) && target.kind != OwnerKind::String) {
            reach(target.object, entrance_of_[object]);
          }
        }
      }
    }
  }

  // The map knows of references that the code does not show.
  void follow_record() {
    for (std::size_t before = 0; before < reached_.size();) {
      before = reached_.size();
      for (const auto& [label, object] : by_label_) {
        const auto puller = by_label_.find(ledger_.objects[object].pulled_by);
        if (puller != by_label_.end() && entrance_of_[puller->second] != kNoIndex) {
          reach(object, entrance_of_[puller->second]);
        }
      }
      spread();
    }
  }

  std::vector<Index> chain_to_largest_object(Index entrance) const {
    const ShortestChains chains(graph_, {&entrance, 1});
    Index end = entrance;
    for (const Index owner : chains.reached()) {
      const Index object = ledger_.owners[owner].object;
      if (is_inside(owner) && is_symbol(ledger_.owners[owner]) &&
          entrance_of_[object] == entrance &&
          object_bytes_[object] > object_bytes_[ledger_.owners[end].object]) {
        end = owner;
      }
    }
    return chains.chain_to(end);
  }

  // Only calls are counted: one use of an address can be several instructions and a literal, and
  // can belong to a call.
  Entrance uses_of(Index target, Index caller) const {
    std::map<Index, std::int64_t> calls_in;
    for (const Reference& reference : ledger_.references) {
      const Index from = ledger_.pieces[reference.from_piece].owner;
      if (reference.to_owner != target || is_inside(from)) continue;
      calls_in[from] += reference.kind == ReferenceKind::Call ? reference.count : 0;
    }
    std::int64_t calls = 0;
    bool all_call = true;
    for (const auto& [from, count] : calls_in) {
      calls += count;
      all_call = all_call && count > 0;
    }
    const std::string uses = !all_call    ? "the use of"
                             : calls == 1 ? "one call to"
                                          : counted(calls, "call") + " to";
    return {.phrase =
                fmt::format("{} {} in {}{}", uses, name_of(ledger_, target),
                            name_of(ledger_, caller), calls_in.size() > 1 ? " and elsewhere" : ""),
            .is_plural = all_call && calls > 1};
  }

  const Ledger& ledger_;
  const std::vector<std::int64_t>& object_bytes_;
  const ReferenceGraph graph_;
  const ShortestChains from_roots_;
  std::vector<std::vector<Index>> owners_in_;
  std::map<std::string_view, Index> by_label_;
  // For each object.
  std::vector<Index> entrance_of_;
  // For each entrance; kNoIndex where the command line asks for it.
  std::map<Index, Index> caller_of_;
  // The objects that have an entrance, of which the first `spread_` have passed it on.
  std::vector<Index> reached_;
  std::size_t spread_ = 0;
};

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
  if (is_forced(object)) return forced_entrance(symbol, symbol, most);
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
  std::optional<Entrance> entrance = Entrances(ledger, object_bytes).largest();
  if (!entrance) entrance = entrance_by_map(ledger, object_bytes);
  finding.evidence = evidence_for(objects, [&](const Share& share) {
    return Evidence{ledger.objects[share.example->owner().object].label, "", share.bytes};
  });
  if (!entrance) return;
  finding.evidence.insert(finding.evidence.begin(), {"pulled in by " + entrance->chain, "", {}});
  // Where the objects have many ways in, naming one would mislead.
  if (entrance->bytes * 5 < std::abs(finding.delta)) return;

  const bool all = entrance->bytes == std::abs(finding.delta);
  finding.summary += fmt::format("; {} {} in {}", entrance->phrase,
                                 !added                ? "brought"
                                 : entrance->is_plural ? "bring"
                                                       : "brings",
                                 all ? "all of it" : with_commas(entrance->bytes) + " bytes of it");
}

}  // namespace sizediff
