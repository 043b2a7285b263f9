#include "ledger/clues.h"

#include <algorithm>
#include <array>

#include "base/file_name.h"
#include "base/stage_timer.h"

namespace sizediff {
namespace {

// A clue is a number into some table, or one of these.
constexpr Index kUnreached = kNoIndex;
constexpr Index kSeveral = kNoIndex - 1;

constexpr bool is_clue(Index clue) { return clue < kSeveral; }

constexpr Index met(Index a, Index b) {
  return a == kUnreached || a == b ? b : b == kUnreached ? a : kSeveral;
}

// `__FILE__`, alone or before a line's number. A header's name says only what was inlined.
std::string_view source_file_in(std::string_view text) {
  constexpr std::array<std::string_view, 7> kExtensions = {".c",  ".cc", ".cpp", ".cxx",
                                                           ".cu", ".mm", ".rs"};
  const std::string_view path = text.substr(0, text.find_first_of(": (\n"));
  const std::string_view name = file_name_of(path);
  const std::size_t dot = name.rfind('.');
  const bool is_source = dot != std::string_view::npos && dot > 0 &&
                         std::ranges::count(kExtensions, name.substr(dot)) > 0 &&
                         path.find('%') == std::string_view::npos;
  return is_source ? path : std::string_view();
}

// The file with its folder: more is the builder's own, and differs between releases.
std::string_view end_of_path(std::string_view path) {
  const std::size_t name = path.find_last_of("/\\");
  if (name == std::string_view::npos || name == 0) return path;
  return path.substr(path.find_last_of("/\\", name - 1) + 1);
}

Index own_file(const Program& program, Index function, TextPool& files) {
  Index file = kUnreached;
  for (const Link& link : program.graph.links_of(function)) {
    const std::string_view text = program.text_of(link.to);
    const std::string_view path =
        link.offset < text.size() ? source_file_in(text.substr(link.offset)) : "";
    if (!path.empty()) file = met(file, static_cast<Index>(files.intern(end_of_path(path))));
  }
  return file;
}

enum class Along : std::uint8_t { Calls, CallsAndAddresses };

// Functions without a clue of their own get the one that all their referrers agree on. What the
// program can start from has referrers that we do not see, and so has what a table lists.
std::vector<Index> spread(const Program& program, std::span<const Index> own, Along along) {
  const PartGraph& graph = program.graph;
  std::vector<Index> clues(own.begin(), own.end());
  std::vector<Index> pending;
  for (Index entity = 0; entity < clues.size(); ++entity) {
    const bool is_root =
        graph.is_pinned(entity) || !graph.is_referred_to(entity) || program.entity(entity).exported;
    if (clues[entity] == kUnreached && is_root) clues[entity] = kSeveral;
    if (clues[entity] != kUnreached) pending.push_back(entity);
  }
  while (!pending.empty()) {
    const Index entity = pending.back();
    pending.pop_back();
    for (const Link& link : graph.links_of(entity)) {
      const bool passes = program.entity(entity).kind == OwnerKind::Function &&
                          (link.access == Access::Call || along == Along::CallsAndAddresses);
      const Index both = passes ? met(clues[link.to], clues[entity]) : kSeveral;
      if (own[link.to] != kUnreached || both == clues[link.to]) continue;
      clues[link.to] = both;
      pending.push_back(link.to);
    }
  }
  return clues;
}

}  // namespace

void add_clues(const Program& program, std::span<const Index> owner_of, Ledger& ledger) {
  const auto is_nameless = [](const Entity& it) {
    return it.kind == OwnerKind::Function && it.name.empty();
  };
  if (!program.image.provenance.detail.code ||
      std::ranges::none_of(program.layout.entities, is_nameless)) {
    return;
  }
  const StageTimer timer("find clues");
  const Index count = program.entity_count();
  TextPool file_names;
  std::vector<Index> own_classes(count, kUnreached);
  std::vector<Index> own_files(count, kUnreached);
  std::vector<Index> own_names(count, kUnreached);
  for (Index entity = 0; entity < count; ++entity) {
    if (program.entity(entity).kind != OwnerKind::Function) continue;
    own_classes[entity] = program.classes.of(entity);
    own_files[entity] = own_file(program, entity, file_names);
    if (!is_nameless(program.entity(entity))) own_names[entity] = entity;
  }
  const std::vector<Index> classes = spread(program, own_classes, Along::CallsAndAddresses);
  const std::vector<Index> files = spread(program, own_files, Along::CallsAndAddresses);
  const std::vector<Index> callers = spread(program, own_names, Along::Calls);

  for (Index entity = 0; entity < count; ++entity) {
    if (!is_nameless(program.entity(entity))) continue;
    Owner& owner = ledger.owners[owner_of[entity]];
    const auto give = [&](ClueKind kind, std::string_view clue) {
      owner.clue_kind = kind;
      owner.clue = ledger.texts.intern(clue);
    };
    if (is_clue(own_classes[entity]) || (is_clue(classes[entity]) && !is_clue(own_files[entity]))) {
      give(ClueKind::Class, program.classes.all[classes[entity]].name);
    } else if (is_clue(files[entity])) {
      give(ClueKind::SourceFile, file_names[Text{files[entity]}]);
    } else if (is_clue(callers[entity])) {
      give(ClueKind::Caller, program.entity(callers[entity]).name);
    }
  }
}

}  // namespace sizediff
