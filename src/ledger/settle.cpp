#include "ledger/settle.h"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "base/buckets.h"
#include "base/parallel.h"
#include "base/side_by_side.h"
#include "base/stage_timer.h"
#include "ledger/clues.h"
#include "ledger/data_use.h"
#include "ledger/duplicates.h"
#include "ledger/gpu_code.h"
#include "ledger/link_facts.h"
#include "ledger/owners.h"

namespace sizediff {
namespace {

std::uint8_t saturated_sum(std::uint8_t a, std::uint8_t b) {
  return static_cast<std::uint8_t>(std::min(a + b, 255));
}

class PieceMaker {
 public:
  PieceMaker(const Program& program, const Fingerprints& prints, const Duplicates& duplicates,
             std::span<const Index> owner_of, Ledger& ledger)
      : program_(program),
        prints_(prints),
        duplicates_(duplicates),
        owner_of_(owner_of),
        ledger_(ledger),
        piece_of_(program.graph.part_count(), kNoIndex) {}

  void add_pieces(std::span<const Stroke> strokes) {
    Buckets by_owner(strokes.size(), ledger_.owners.size(),
                     [&](Index i) { return owner_of_[strokes[i].holder]; });
    ledger_.pieces.reserve(strokes.size());
    std::vector<Stroke> own;
    for (Index owner = 0; owner < ledger_.owners.size(); ++owner) {
      own.clear();
      for (const Index i : by_owner[owner]) own.push_back(strokes[i]);
      add_pieces_of(owner, own);
    }
  }

  void add_references() {
    const PartGraph& graph = program_.graph;
    std::vector<Index> parts;
    std::size_t links = 0;
    for (Index part = 0; part < graph.part_count(); ++part) {
      if (piece_of_[part] == kNoIndex || graph.links_of_part(part).empty()) continue;
      parts.push_back(part);
      links += graph.links_of_part(part).size();
    }
    std::stable_sort(parts.begin(), parts.end(),
                     [&](Index a, Index b) { return piece_of_[a] < piece_of_[b]; });

    ledger_.references.reserve(links);
    // A few runs of parts at a time, as all at once would double the memory.
    constexpr std::size_t kRun = 4096;
    std::vector<std::span<const Index>> runs;
    for (std::span<const Index> rest = parts; !rest.empty();
         rest = rest.subspan(runs.back().size())) {
      std::size_t size = std::min(kRun, rest.size());
      while (size < rest.size() && piece_of_[rest[size]] == piece_of_[rest[size - 1]]) ++size;
      runs.push_back(rest.first(size));
    }
    std::vector<std::vector<Reference>> found(8 * job_count());
    for (std::size_t first = 0; first < runs.size(); first += found.size()) {
      found.resize(std::min(found.size(), runs.size() - first));
      parallel_for(found.size(),
                   [&](std::size_t i, unsigned) { find_references(runs[first + i], found[i]); });
      for (const std::vector<Reference>& some : found) {
        ledger_.references.insert(ledger_.references.end(), some.begin(), some.end());
      }
    }
  }

  // A table of operators is one part, but each entry refers to its own function only.
  void give_references_to_entries(std::span<const Overlay> overlays) {
    const EntriesByReference entries = find_entries(overlays);
    if (entries.empty()) return;
    std::vector<Reference>& references = ledger_.references;
    std::vector<Reference> given;
    std::erase_if(references, [&](const Reference& reference) {
      const auto found = entries.find({reference.from_piece, reference.to_owner});
      if (found == entries.end()) return false;
      for (const Index piece : found->second)
        given.push_back({piece, reference.to_owner, 1, reference.kind});
      return true;
    });
    const auto before = [](const Reference& a, const Reference& b) {
      return std::tie(a.from_piece, a.to_owner) < std::tie(b.from_piece, b.to_owner);
    };
    std::stable_sort(given.begin(), given.end(), before);
    const auto middle = references.insert(references.end(), given.begin(), given.end());
    std::inplace_merge(references.begin(), middle, references.end(), before);
  }

  void add_code_spans() {
    std::size_t count = 0;
    for (const FunctionTrace& trace : program_.code.functions) count += trace.spans.size();
    std::vector<CodeSpan>& spans = ledger_.code_spans;
    spans.reserve(count);
    for (Index entity = 0; entity < program_.code.functions.size(); ++entity) {
      for (const ZoneSpan& span : program_.code.functions[entity].spans) {
        const Index piece = piece_of_[program_.graph.first_part(entity) + span.zone];
        if (!spans.empty() && spans.back().piece == piece &&
            spans.back().address + spans.back().size == span.address) {
          spans.back().size += span.size;
        } else if (piece != kNoIndex) {
          spans.push_back({span.address, span.size, piece});
        }
      }
    }
  }

 private:
  // `parts` are in the order of their pieces.
  void find_references(std::span<const Index> parts, std::vector<Reference>& references) const {
    references.clear();
    std::vector<std::uint64_t> targets;
    for (auto part = parts.begin(); part != parts.end();) {
      const Index piece = piece_of_[*part];
      const Index from = ledger_.pieces[piece].owner;
      targets.clear();
      for (; part != parts.end() && piece_of_[*part] == piece; ++part) {
        for (const Link& link : program_.graph.links_of_part(*part)) {
          if (owner_of_[link.to] == from || is_stray(link, ledger_.owners[from])) continue;
          targets.push_back(std::uint64_t{owner_of_[link.to]} << 1 |
                            (link.access == Access::Call ? 0 : 1));
        }
      }
      std::sort(targets.begin(), targets.end());
      for (auto same = targets.begin(); same != targets.end();) {
        const auto next = std::upper_bound(same, targets.end(), *same);
        references.push_back(
            {piece, static_cast<Index>(*same >> 1),
             static_cast<std::uint16_t>(std::min<std::ptrdiff_t>(next - same, 0xffff)),
             (*same & 1) != 0 ? ReferenceKind::Use : ReferenceKind::Call});
        same = next;
      }
    }
  }

  // For a table's first piece and an owner that it points to, the pieces of the entries that do.
  using EntriesByReference = std::map<std::pair<Index, Index>, std::set<Index>>;

  EntriesByReference find_entries(std::span<const Overlay> overlays) const {
    const std::vector<Pointer>& pointers = program_.pointers;
    EntriesByReference entries;
    for (const Overlay& entry : overlays) {
      if (entry.label.role != Role::Registration) continue;
      const Index table = program_.layout.entity_at(entry.address);
      if (table == kNoIndex) continue;
      const Index first = piece_of_[program_.graph.first_part(table)];
      const Index piece = first != kNoIndex ? sibling_in(entry.label.op, first) : kNoIndex;
      if (piece == kNoIndex) continue;
      auto pointer = std::partition_point(pointers.begin(), pointers.end(),
                                          [&](const Pointer& p) { return p.at < entry.address; });
      for (; pointer != pointers.end() && pointer->at - entry.address < entry.size; ++pointer) {
        const Index to = program_.layout.entity_at(pointer->target);
        if (to != kNoIndex) entries[{first, owner_of_[to]}].insert(piece);
      }
    }
    return entries;
  }

  // The first piece from `first` on that has the same owner and is this operator's.
  Index sibling_in(Text op, Index first) const {
    const auto& pieces = ledger_.pieces;
    for (Index i = first; i < pieces.size() && pieces[i].owner == pieces[first].owner; ++i) {
      if (ledger_.labels[pieces[i].label].op == op) return i;
    }
    return kNoIndex;
  }

  // An offset from an address stays within that address's input section. One that seems to lead
  // into another object does so only until an index is added to it.
  bool is_stray(const Link& link, const Owner& from) const {
    if (!link.is_derived) return false;
    const Entity& to = program_.entity(link.to);
    return to.kind <= OwnerKind::Variable && to.object != from.object;
  }

  // A constant that has joined a function is a copy if the function is.
  Index copy_of(Index owner, Index holder) const {
    if (holder >= duplicates_.copy_of.size()) return kNoIndex;
    const bool joined = program_.entity(holder).kind == OwnerKind::Constant &&
                        ledger_.owners[owner].kind != OwnerKind::Constant;
    const Index first = duplicates_.copy_of[joined ? owner : holder];
    return first != kNoIndex ? owner_of_[first] : kNoIndex;
  }

  void add_pieces_of(Index owner, std::vector<Stroke>& strokes) {
    const auto kind_of = [](const Stroke& s) {
      return std::tuple(Index{s.section}, Content{s.content}, s.label);
    };
    std::sort(strokes.begin(), strokes.end(), [&](const Stroke& a, const Stroke& b) {
      return std::tuple(kind_of(a), a.part) < std::tuple(kind_of(b), b.part);
    });
    const Stroke* previous = nullptr;
    for (const Stroke& stroke : strokes) {
      if (previous == nullptr || kind_of(*previous) != kind_of(stroke) ||
          ledger_.pieces.back().size > std::numeric_limits<std::uint32_t>::max() - stroke.size) {
        ledger_.pieces.push_back({.owner = owner,
                                  .section = stroke.section,
                                  .label = stroke.label,
                                  .copy_of = copy_of(owner, stroke.holder),
                                  .content = stroke.content});
      }
      ledger_.pieces.back().size += stroke.size;
      if (stroke.part != kNoIndex && piece_of_[stroke.part] == kNoIndex) add_part(stroke.part);
      previous = &stroke;
    }
  }

  // A part that overlays or a cold section cut into several pieces counts towards the first.
  void add_part(Index part) {
    piece_of_[part] = static_cast<Index>(ledger_.pieces.size() - 1);
    Piece& piece = ledger_.pieces.back();
    piece.fingerprint += prints_.parts[part];
    if (ledger_.labels[piece.label].role != Role::Error) return;
    const ErrorBlocks& blocks = duplicates_.error_blocks[part];
    piece.error_blocks = saturated_sum(piece.error_blocks, blocks.count);
    piece.repeated_blocks = saturated_sum(piece.repeated_blocks, blocks.repeated);
    if (piece.copy_of == kNoIndex) piece.copy_of = blocks.copy_of;
  }

  const Program& program_;
  const Fingerprints& prints_;
  const Duplicates& duplicates_;
  std::span<const Index> owner_of_;
  Ledger& ledger_;
  std::vector<Index> piece_of_;
};

void describe_build(const Program& program, Ledger& ledger) {
  const Image& image = program.image;
  ledger.provenance = image.provenance;
  ledger.objects = image.objects;
  for (const Runtime& runtime : program.rulebook->runtimes())
    ledger.runtimes.push_back(runtime.name);
  for (const Section& section : image.sections) {
    ledger.sections.push_back({ledger.texts.intern(section.name), section.measures,
                               section.stored_in, section.runs_in, section.purpose,
                               section.writable, section.in_doubt,
                               ledger.texts.intern(section.architecture)});
  }
}

}  // namespace

Ledger settle_ledger(const Program& program, Attribution attribution,
                     std::vector<Attachment> attachments) {
  const GpuAttribution gpu = attribute_gpu_code(program, attribution);
  Ledger ledger;
  ledger.texts = std::move(attribution.texts);
  describe_build(program, ledger);
  Fingerprints prints = take_fingerprints(program);
  const Duplicates duplicates = find_duplicates(program, attribution, ledger.texts, prints.keys);
  Cover cover = cover_sections(program, std::move(attachments), attribution);
  share_registrations(program, gpu, cover);
  // A traced build takes most memory from here until its program is freed, so they take turns.
  static std::mutex turn;
  std::unique_lock<std::mutex> guard(turn, std::defer_lock);
  if (program.image.provenance.detail.code) guard.lock();
  const std::vector<Index> owner_of =
      add_owners(program, attribution, prints, cover.remainders, ledger);
  add_clues(program, owner_of, ledger);
  add_link_facts(program, cover.remainders, owner_of, ledger);
  add_data_use(program, owner_of, ledger);
  ledger.labels = std::move(attribution.labels).release();
  ledger.dtype_cases = std::move(attribution.dtype_cases);

  prints = {.parts = std::move(prints.parts)};
  attribution.part_labels = std::vector<Index>();
  const StageTimer timer("make pieces");
  PieceMaker maker(program, prints, duplicates, owner_of, ledger);
  maker.add_pieces(cover.strokes);
  cover.strokes = std::vector<Stroke>();
  side_by_side([&] { maker.add_references(); }, [&] { maker.add_code_spans(); });
  maker.give_references_to_entries(attribution.overlays);
  add_gpu_code(program, gpu, cover.remainders, owner_of, ledger);

  std::vector<Warning>& warnings = ledger.provenance.warnings;
  warnings.insert(warnings.end(), program.code.warnings.begin(), program.code.warnings.end());
  for (Warning& warning : program.rulebook->unmatched_rules())
    warnings.push_back(std::move(warning));
  return ledger;
}

}  // namespace sizediff
