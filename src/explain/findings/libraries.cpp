#include "explain/findings/libraries.h"

#include <algorithm>
#include <set>
#include <string>

#include "base/file_name.h"
#include "base/letter_case.h"
#include "explain/ledger_lookup.h"
#include "read/map/object_table.h"

namespace sizediff {
namespace {

// GNU ld's maps also list the objects of which it kept nothing, where lld's do not.
std::vector<bool> objects_in_program(const Ledger& ledger) {
  std::vector<bool> present(ledger.objects.size());
  for (const Piece& piece : ledger.pieces) {
    const Index object = ledger.owners[piece.owner].object;
    const MeasureSet measures = ledger.sections[piece.section].measures;
    if (object != kNoIndex && (measures.has(Measure::Load) || measures.has(Measure::Ram)))
      present[object] = true;
  }
  return present;
}

std::set<std::string_view> partnered_archives(const Side& side) {
  std::set<std::string_view> archives;
  for (std::size_t i = 0; i < side.ledger.objects.size(); ++i) {
    if (side.diff.object_partner[i] != kNoIndex) archives.insert(side.ledger.objects[i].archive);
  }
  return archives;
}

// Objects with no partner, but for those whose symbols have only come from elsewhere: a file that
// was split in two, or one that link-time optimisation dissolves in the other build.
std::vector<bool> unpartnered_objects(const Side& side, const std::vector<bool>& matched) {
  const Ledger& ledger = side.ledger;
  std::vector<std::int64_t> balance(ledger.objects.size());
  for (std::size_t i = 0; i < ledger.pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    const Index object = ledger.owners[piece.owner].object;
    // Linkers differ in whose they say unwind tables and notes are.
    if (object == kNoIndex || piece.content > Content::Zero) continue;
    balance[object] += matched[i] ? -std::int64_t{piece.size} : piece.size;
  }
  const bool dissolved = has_lto(side.other) && !has_lto(ledger);
  const std::vector<bool> here = objects_in_program(ledger);
  const std::vector<bool> there = objects_in_program(side.other);
  const std::set<std::string_view> kept_archives = partnered_archives(side);
  std::vector<bool> flags(ledger.objects.size());
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const Object& object = ledger.objects[i];
    const Index partner = side.diff.object_partner[i];
    const bool alone = partner == kNoIndex || (here[i] && !there[partner]);
    flags[i] = alone && balance[i] > 0 && object.label != kLtoObject &&
               !(dissolved && (object.archive.empty() || !kept_archives.contains(object.archive)));
  }
  return flags;
}

// The archives that both builds link and that belong to an ML runtime: they hold its kernels or its
// logging, or bear its name.
std::set<std::string_view> runtime_archives(const Side& side) {
  const Ledger& ledger = side.ledger;
  std::vector<bool> of_runtime(ledger.objects.size());
  for (const Piece& piece : ledger.pieces) {
    const Owner& owner = ledger.owners[piece.owner];
    const bool kernel = ledger.labels[piece.label].op_evidence == LabelEvidence::Name;
    if (owner.object != kNoIndex && (kernel || owner.behaviour == Behaviour::Logs)) {
      of_runtime[owner.object] = true;
    }
  }
  const std::set<std::string_view> partnered = partnered_archives(side);
  std::set<std::string_view> archives;
  for (std::size_t i = 0; i < ledger.objects.size(); ++i) {
    const std::string& archive = ledger.objects[i].archive;
    const auto is_named_for = [&](const std::string& runtime) {
      return lower_case(file_name_of(archive)).find(lower_case(runtime)) != std::string::npos;
    };
    if (of_runtime[i] ||
        std::any_of(ledger.runtimes.begin(), ledger.runtimes.end(), is_named_for)) {
      archives.insert(archive);
    }
  }
  std::erase_if(archives,
                [&](std::string_view it) { return it.empty() || !partnered.contains(it); });
  return archives;
}

// Of the `doubtful` objects, those that the rest of the program calls on for something other than
// an operator's work or an error.
std::vector<bool> used_outside_kernels(const ReferenceGraph& graph,
                                       const std::vector<bool>& doubtful) {
  const Ledger& ledger = graph.ledger();
  const auto is_doubtful = [&](const Owner& owner) {
    return owner.object != kNoIndex && doubtful[owner.object];
  };
  std::vector<Index> users;
  std::vector<bool> seen(ledger.owners.size());
  for (Index i = 0; i < ledger.owners.size(); ++i) {
    if (!is_doubtful(ledger.owners[i])) users.push_back(i);
  }
  std::vector<bool> used(ledger.objects.size());
  while (!users.empty()) {
    const Index user = users.back();
    users.pop_back();
    for (const Reference& reference : graph.from(user)) {
      const Label& label = ledger.labels[ledger.pieces[reference.from_piece].label];
      const Owner& target = ledger.owners[reference.to_owner];
      if (label.op != Text::Empty || label.role == Role::Error || !is_doubtful(target) ||
          !is_symbol(target) || target.behaviour != Behaviour::Ordinary ||
          seen[reference.to_owner]) {
        continue;
      }
      seen[reference.to_owner] = used[target.object] = true;
      users.push_back(reference.to_owner);
    }
  }
  return used;
}

}  // namespace

// How much is inlined, and whether logging is on, decide which members of a runtime's own archives
// are linked. Their bytes count where they are used: in an operator or on an error path.
std::vector<bool> library_objects(const Side& side, const ReferenceGraph& graph,
                                  const std::vector<bool>& matched) {
  const Ledger& ledger = side.ledger;
  std::vector<bool> libraries = unpartnered_objects(side, matched);
  if (ledger.runtimes.empty() || std::count(libraries.begin(), libraries.end(), true) == 0) {
    return libraries;
  }
  const std::set<std::string_view> archives = runtime_archives(side);
  std::vector<bool> doubtful(libraries.size());
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    doubtful[i] = libraries[i] && archives.contains(ledger.objects[i].archive);
  }
  const std::vector<bool> used = used_outside_kernels(graph, doubtful);
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    if (doubtful[i]) libraries[i] = used[i];
  }
  return libraries;
}

}  // namespace sizediff
