#include "ledger/duplicates.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "attribute/operators.h"
#include "base/hash.h"
#include "base/stage_timer.h"
#include "code/memory/page_meter.h"
#include "ledger/contents.h"

namespace sizediff {
namespace {

// What a reference stands for, where that is not its target's class.
constexpr Index kOperatorName = kNoIndex - 1;
constexpr Index kSelectionFunction = kNoIndex - 2;
constexpr Index kJumpTable = kNoIndex - 3;
constexpr Index kItself = kNoIndex - 4;

// A lone call to abort is no block worth sharing.
constexpr std::size_t kShortestRepeatedBlock = 10;

// Copies lie anywhere, and each touch of a file brings in this much of it.
constexpr std::uint64_t kBytesPerTouch = 16 << 10;

class Classifier {
 public:
  Classifier(const Program& program, const Attribution& attribution, const TextPool& texts)
      : program_(program), graph_(program.graph), class_of_(graph_.entity_count()) {
    for (Index entity = 0; entity < class_of_.size(); ++entity) class_of_[entity] = entity;
    stands_for_ = class_of_;
    find_operator_names(attribution, texts);
  }

  // For each entity, one member of its class.
  std::vector<Index> run() && {
    PageMeter pages(program_.image);
    HashIndex by_hash(class_of_.size());
    std::vector<std::uint64_t> hashes(class_of_.size());
    for (auto entity = graph_.order().rbegin(); entity != graph_.order().rend(); ++entity) {
      std::uint64_t hash = is_constant(*entity) ? hash_of(*entity) : 0;
      if (hash == 0) continue;
      list_targets(*entity, targets_);
      for (const std::uint64_t target : targets_) hash = mix(hash, target);
      hashes[*entity] = hash;
      pages.passed(compared_ * kBytesPerTouch);
      class_of_[*entity] = by_hash.find_or_add(hash, *entity, [&](Index other) {
        return hashes[other] == hash && are_same(*entity, other);
      });
      if (stands_for_[*entity] == *entity) stands_for_[*entity] = class_of_[*entity];
    }
    return std::move(class_of_);
  }

 private:
  void find_operator_names(const Attribution& attribution, const TextPool& texts) {
    constexpr std::size_t kLongestName = 80;
    std::unordered_set<Text> operators;
    for (const Index label : attribution.part_labels) {
      if (is_named(attribution.labels[label].op)) operators.insert(attribution.labels[label].op);
    }
    if (operators.empty()) return;
    const Rulebook& rulebook = *program_.rulebook;
    std::unordered_set<std::string> keys;
    for (const Text op : operators) keys.insert(rulebook.operator_key(texts[op]));

    for (Index entity = 0; entity < class_of_.size(); ++entity) {
      if (program_.name(entity).behaviour == Behaviour::ChecksSelection) {
        stands_for_[entity] = kSelectionFunction;
      }
      const std::string_view text = program_.text_of(entity);
      if (text.empty() || text.size() > kLongestName || text.find(' ') != std::string_view::npos)
        continue;
      if (!program_.name(entity).kernel.empty() || keys.contains(rulebook.operator_key(text))) {
        stands_for_[entity] = kOperatorName;
      }
    }
  }

  // Two variables that the program can write to are never the same.
  bool is_constant(Index entity) const {
    const Entity& e = program_.entity(entity);
    const Section* section = program_.memory.section_at(e.address);
    return e.kind == OwnerKind::Function ||
           (section != nullptr &&
            (!section->writable || section->purpose == Purpose::RelocatedConstants));
  }

  std::uint64_t hash_of(Index entity) const {
    const FunctionTrace& trace = program_.code.trace_of(entity);
    const std::uint64_t hash =
        trace.unoutlined != nullptr ? trace.unoutlined->hash : content_hash(program_, entity);
    return trace.numbers_hash != 0 ? mix(hash, trace.numbers_hash) : hash;
  }

  std::uint64_t target_of(Index from, const Link& link) const {
    const Index target = link.access == Access::Table ? kJumpTable
                         : link.to == from            ? kItself
                                                      : stands_for_[link.to];
    return std::uint64_t{target} << 16 | (target == kOperatorName ? 0 : link.offset);
  }

  void list_targets(Index entity, std::vector<std::uint64_t>& targets) const {
    targets.clear();
    const FunctionTrace& trace = program_.code.trace_of(entity);
    if (trace.unoutlined != nullptr) {
      for (const Address address : trace.unoutlined->targets) {
        const Index to = program_.layout.entity_at(address);
        targets.push_back(to != kNoIndex ? target_of(entity, link_to(program_.layout, to, address))
                                         : ~address);
      }
      return;
    }
    const Index first = graph_.first_part(entity);
    for (Index part = first; part < graph_.first_part(entity + 1); ++part) {
      if (!trace.zones.empty() && trace.zones[part - first].error && !trace.always_fails) continue;
      for (const Link& link : graph_.links_of_part(part))
        targets.push_back(target_of(entity, link));
    }
  }

  bool are_same(Index entity, Index other) {
    ++compared_;
    list_targets(other, other_targets_);
    if (targets_ != other_targets_) return false;
    if (program_.code.trace_of(entity).unoutlined != nullptr)
      return hash_of(entity) == hash_of(other);
    return steady_bytes(program_, entity, bytes_) == steady_bytes(program_, other, other_bytes_);
  }

  const Program& program_;
  const PartGraph& graph_;
  std::vector<Index> class_of_;
  std::vector<Index> stands_for_;
  std::vector<std::uint64_t> targets_;
  std::vector<std::uint64_t> other_targets_;
  std::string bytes_;
  std::string other_bytes_;
  std::uint64_t compared_ = 0;
};

std::vector<Index> choose_first_copies(const Program& program, std::vector<Index> classes,
                                       std::span<const std::uint64_t> keys) {
  const auto rank = [&](Index entity) {
    return std::tuple(program.name(entity).in_argument, keys[entity], entity);
  };
  std::vector<Index> first = classes;
  for (Index entity = 0; entity < classes.size(); ++entity) {
    if (rank(entity) < rank(first[classes[entity]])) first[classes[entity]] = entity;
  }
  for (Index entity = 0; entity < classes.size(); ++entity) {
    classes[entity] = first[classes[entity]] != entity ? first[classes[entity]] : kNoIndex;
  }
  return classes;
}

void count_up(std::uint8_t& count) { count += count < 255 ? 1 : 0; }

std::vector<ErrorBlocks> count_error_blocks(const Program& program) {
  std::vector<ErrorBlocks> blocks(program.graph.part_count());
  TextPool seen;
  std::vector<Index> first_seen_in(seen.size(), kNoIndex);
  std::string buffer;
  PageMeter pages(program.image);
  for (Index entity = 0; entity < program.code.functions.size(); ++entity) {
    pages.passed(program.entity(entity).address);
    const FunctionTrace& trace = program.code.functions[entity];
    std::string_view bytes;
    std::size_t offset = 0;
    for (const ZoneSpan& span : trace.spans) {
      offset += span.size;
      if (!span.starts_error_block) continue;
      ErrorBlocks& part = blocks[program.graph.first_part(entity) + span.zone];
      count_up(part.count);
      if (span.size < kShortestRepeatedBlock) continue;
      if (bytes.empty()) bytes = steady_bytes(program, entity, buffer);
      if (offset > bytes.size()) break;
      const auto block =
          static_cast<Index>(seen.intern(bytes.substr(offset - span.size, span.size)));
      if (block == first_seen_in.size()) {
        first_seen_in.push_back(entity);
      } else {
        count_up(part.repeated);
        if (part.copy_of == kNoIndex) part.copy_of = first_seen_in[block];
      }
    }
  }
  return blocks;
}

}  // namespace

Duplicates find_duplicates(const Program& program, const Attribution& attribution,
                           const TextPool& texts, std::span<const std::uint64_t> keys) {
  const StageTimer timer("find duplicates");
  return {choose_first_copies(program, Classifier(program, attribution, texts).run(), keys),
          count_error_blocks(program)};
}

}  // namespace sizediff
