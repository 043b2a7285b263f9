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
#include "explain/link/chains.h"
#include "explain/link/link_model.h"
#include "explain/link/map_record.h"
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

// Puts each of the objects down to the symbol without which the link would not have it.
class Entrances {
 public:
  Entrances(const Ledger& ledger, const std::vector<std::int64_t>& object_bytes)
      : ledger_(ledger),
        object_bytes_(object_bytes),
        link_(ledger),
        from_roots_(link_.holds(), roots_of(link_.holds())) {
    std::vector<Index> callers = from_roots_.reached();
    for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
      if (!from_roots_.reaches(owner)) callers.push_back(owner);
      if (is_inside(owner) && link_.holds().traits(owner).root == Root::Forced)
        callers_[owner] = {kNoIndex};
    }
    for (const Index caller : callers) {
      if (is_inside(caller)) continue;
      link_.holds().for_each(caller, [&](const Hold& hold) {
        if (!is_use(hold) || hold.bond == Bond::Weak || !is_inside(hold.to) ||
            !is_symbol(ledger.owners[hold.to]))
          return;
        std::vector<Index>& known = callers_[hold.to];
        if (known.empty() || known.back() != caller) known.push_back(caller);
      });
    }
  }

  std::optional<Entrance> largest() const {
    if (callers_.empty()) return std::nullopt;
    Cut cut;
    for (const auto& [symbol, callers] : callers_) cut.symbols.push_back(symbol);
    for (Index i = 0; i < object_bytes_.size(); ++i) {
      if (object_bytes_[i] != 0) cut.objects.push_back(i);
    }
    const Saving saving = link_.without(cut);
    const Blame symbol = most_to_blame(saving, [](const auto& entry) { return entry.first; });
    const Blame caller = most_to_blame(saving, [](const auto& entry) {
      return entry.second.size() == 1 ? std::min(entry.second[0], kSeveralCauses) : kSeveralCauses;
    });
    if (caller.bytes > symbol.bytes * 2) return all_in(caller);
    if (symbol.bytes == 0) return std::nullopt;

    const std::vector<Index> inside = chain_to_largest_object(symbol);
    const Index first = callers_.at(symbol.cause)[0];
    if (first == kNoIndex) {
      return forced_entrance(name_of(ledger_, symbol.cause), chain_text(ledger_, inside),
                             symbol.bytes);
    }
    std::vector<Index> chain = chain_to(first);
    chain.insert(chain.end(), inside.begin(), inside.end());
    Entrance entrance = uses_of(symbol.cause, first);
    entrance.chain = chain_text(ledger_, chain);
    entrance.bytes = symbol.bytes;
    return entrance;
  }

 private:
  struct Blame {
    Index cause = kNoIndex;
    std::int64_t bytes = 0;
    // That of each object.
    std::vector<Index> causes;
  };

  bool is_inside(Index owner) const {
    const Index object = ledger_.owners[owner].object;
    return object != kNoIndex && object_bytes_[object] != 0;
  }

  // `cause_of` takes an entry of `callers_`.
  Blame most_to_blame(const Saving& saving, const auto& cause_of) const {
    std::vector<Index> causes(ledger_.pieces.size(), kNoIndex);
    for (Index i = 0; i < causes.size(); ++i) {
      const auto entry = callers_.find(ledger_.pieces[i].owner);
      if (entry != callers_.end()) causes[i] = cause_of(*entry);
    }
    const std::vector<Index> of_nodes = link_.causes_of_nodes(saving, causes);
    Blame most;
    std::map<Index, std::int64_t> bytes = {{kNoIndex, 0}};
    for (Index i = 0; i < object_bytes_.size(); ++i) {
      // A member may have only strings or tables left, and an inline function needs no member.
      const Index cause = of_nodes[link_.holds().used(i)];
      most.causes.push_back(cause != kNoIndex ? cause : of_nodes[link_.holds().taken(i)]);
      if (most.causes[i] < kSeveralCauses) bytes[most.causes[i]] += object_bytes_[i];
    }
    std::tie(most.cause, most.bytes) = largest_in(bytes);
    return most;
  }

  std::vector<Index> chain_to(Index caller) const {
    return from_roots_.reaches(caller) ? from_roots_.chain_to(caller) : std::vector{caller};
  }

  // Several symbols keep the objects together, and one function uses them all.
  Entrance all_in(const Blame& caller) const {
    std::vector<std::string> names;
    for (const auto& [symbol, callers] : callers_) {
      if (callers == std::vector{caller.cause}) names.push_back(name_of(ledger_, symbol));
    }
    return {fmt::format("the use of {} in {}", listed(names), name_of(ledger_, caller.cause)),
            chain_text(ledger_, chain_to(caller.cause)), caller.bytes};
  }

  std::vector<Index> chain_to_largest_object(const Blame& symbol) const {
    const ShortestChains chains(link_.holds(), {&symbol.cause, 1});
    Index end = symbol.cause;
    for (const Index owner : chains.reached()) {
      const Index object = ledger_.owners[owner].object;
      if (is_inside(owner) && is_symbol(ledger_.owners[owner]) &&
          symbol.causes[object] == symbol.cause &&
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
  const LinkModel link_;
  const ShortestChains from_roots_;
  // For each symbol of the objects, those outside that use it, the nearest to a root first;
  // kNoIndex stands for the command line.
  std::map<Index, std::vector<Index>> callers_;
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
