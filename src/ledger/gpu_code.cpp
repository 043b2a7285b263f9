#include "ledger/gpu_code.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/hash.h"
#include "base/stage_timer.h"
#include "ledger/gpu_lookup.h"
#include "names/demangle.h"
#include "read/cuda/fatbins.h"

namespace sizediff {
namespace {

// Keeps a kernel's key from that of the host's function of the same name.
constexpr std::uint64_t kGpuKey = 4;

GpuCompression compression_of(const FatbinEntry& entry) {
  if (entry.form == EntryForm::Unknown) return GpuCompression::Unknown;
  if (!entry.compression) return GpuCompression::None;
  return entry.compression == Compression::Lz4 ? GpuCompression::Lz4 : GpuCompression::Zstd;
}

// Rounded down.
std::uint64_t share_of(std::uint64_t size, std::uint64_t part, std::uint64_t whole) {
  __extension__ using Wide = unsigned __int128;
  return whole == 0 ? 0 : static_cast<std::uint64_t>(Wide{size} * part / whole);
}

// Takes fatbins' bytes from the host's pieces.
class HostPieces {
 public:
  HostPieces(const Program& program, std::span<const Remainder> remainders,
             std::span<const Index> owner_of, Ledger& ledger)
      : program_(program), owner_of_(owner_of), ledger_(ledger) {
    for (std::size_t i = 0; i < remainders.size(); ++i) {
      remainders_[{remainders[i].section, remainders[i].object}] =
          owner_of[program.entity_count() + i];
    }
  }

  // Returns the owner that held its start, or kNoIndex.
  Index take(const Fatbin& fatbin) {
    first_owner_ = kNoIndex;
    left_ = fatbin.size;
    const Address end = fatbin.address + fatbin.size;
    const std::span<const Extent> extents = program_.layout.extents_in(fatbin.section);
    Address at = fatbin.address;
    auto extent = std::ranges::partition_point(extents, [&](auto& it) { return it.end() <= at; });
    for (; extent != extents.end() && extent->address < end; ++extent) {
      if (extent->kind == ExtentKind::Reserved) continue;
      take_gap(fatbin.section, at, extent->address);
      const Address start = std::max(at, extent->address);
      at = std::min(end, extent->end());
      take_from(owner_of_[extent->entity], fatbin.section, at - start);
    }
    take_gap(fatbin.section, at, end);
    // Only a damaged file has other claims on these bytes.
    for (Index i = 0; left_ > 0 && i < ledger_.pieces.size(); ++i) {
      if (ledger_.pieces[i].section == fatbin.section) take_from_piece(i, left_);
    }
    return first_owner_;
  }

  std::vector<GpuHolder> holders() const {
    std::vector<GpuHolder> list;
    list.reserve(given_.size());
    for (const auto& [piece, bytes] : given_) list.push_back({piece, bytes});
    return list;
  }

 private:
  void take_gap(Index section, Address from, Address to) {
    if (from >= to) return;
    program_.placements.split(
        section, from, to, [&](Address start, Address end, const InputSection* input) {
          const Index object = input ? input->object : program_.image.sections[section].object;
          const auto owner = remainders_.find({section, object});
          if (owner != remainders_.end()) take_from(owner->second, section, end - start);
        });
  }

  // An owner's pieces are sorted by content, so its padding goes last.
  void take_from(Index owner, Index section, std::uint64_t bytes) {
    if (first_owner_ == kNoIndex) first_owner_ = owner;
    const std::vector<Piece>& pieces = ledger_.pieces;
    auto piece = std::ranges::lower_bound(pieces, owner, {}, &Piece::owner);
    for (; bytes > 0 && piece != pieces.end() && piece->owner == owner; ++piece) {
      if (piece->section == section) bytes -= take_from_piece(piece - pieces.begin(), bytes);
    }
  }

  std::uint32_t take_from_piece(Index index, std::uint64_t most) {
    std::uint32_t& size = ledger_.pieces[index].size;
    const auto bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, most));
    size -= bytes;
    left_ -= bytes;
    if (bytes > 0) given_[index] += bytes;
    return bytes;
  }

  const Program& program_;
  std::span<const Index> owner_of_;
  Ledger& ledger_;
  // By section and object.
  std::map<std::pair<Index, Index>, Index> remainders_;
  std::map<Index, std::uint32_t> given_;
  // Of the fatbin in hand.
  Index first_owner_ = kNoIndex;
  std::uint64_t left_ = 0;
};

class GpuPieces {
 public:
  GpuPieces(const Program& program, const GpuAttribution& gpu, Ledger& ledger)
      : program_(program),
        fatbins_(*program.image.fatbins),
        gpu_(gpu),
        ledger_(ledger),
        first_owner_(static_cast<Index>(ledger.owners.size())),
        first_named_(fatbins_.names.size(), kNoIndex) {}

  void add(const Fatbin& fatbin, Index holder) {
    object_ = program_.placements.object_at(fatbin.section, fatbin.address);
    architectures_.clear();
    for (const FatbinEntry& entry : fatbin.entries) architectures_.insert(entry.architecture);
    held_.clear();
    for (const FatbinEntry& entry : fatbin.entries) add_entry(entry, section_for(fatbin, entry));
    if (holder == kNoIndex) return;
    for (const Index owner : held_) ledger_.ties.push_back({holder, owner});
  }

  void finish() {
    for (Index i = 0; i < amounts_.size(); ++i) {
      for (const Amount& amount : amounts_[i]) add_pieces(first_owner_ + i, amount);
    }
    std::sort(ledger_.ties.begin(), ledger_.ties.end());
    ledger_.ties.erase(std::unique(ledger_.ties.begin(), ledger_.ties.end()), ledger_.ties.end());
  }

  // That of the stub's own object, if there is one.
  Index kernel_for(Text name, Index object) const {
    const auto own = named_.find({name, object});
    return own != named_.end() ? own->second : first_named_[static_cast<Index>(name)];
  }

 private:
  struct Amount {
    Index section = 0;
    Content content = Content::Code;
    GpuCompression compression = GpuCompression::None;
    std::uint64_t size = 0;
    std::uint64_t unpacked = 0;
  };

  Index section_for(const Fatbin& fatbin, const FatbinEntry& entry) {
    const Text architecture = ledger_.texts.intern(entry.architecture);
    const auto [known, is_new] =
        sections_.try_emplace({fatbin.section, architecture}, ledger_.sections.size());
    if (is_new) {
      LedgerSection section = ledger_.sections[fatbin.section];
      section.architecture = architecture;
      ledger_.sections.push_back(section);
    }
    return known->second;
  }

  // Shares are rounded as a running sum, so that they add up.
  void add_entry(const FatbinEntry& entry, Index section) {
    const GpuCompression compression = compression_of(entry);
    std::uint64_t unpacked = 0;
    std::uint64_t given = 0;
    for (const EntryPart& part : entry.parts) {
      unpacked += part.unpacked;
      const std::uint64_t share =
          share_of(entry.payload_size, unpacked, entry.unpacked_size) - given;
      add_amount(owner_named(part.name),
                 {section, part.content, compression, share, part.unpacked});
      given += share;
    }
    add_amount(rest_called(entry.is_read ? kGpuTables : kWholeGpuCode),
               {section, entry.is_read ? Content::Metadata : Content::Code, compression,
                entry.header_size + entry.payload_size - given,
                entry.header_size + entry.unpacked_size - unpacked});
  }

  void add_amount(Index owner, const Amount& more) {
    held_.insert(owner);
    std::vector<Amount>& amounts = amounts_[owner - first_owner_];
    const auto kind_of = [](const Amount& it) {
      return std::tuple(it.section, it.content, it.compression);
    };
    auto amount = std::ranges::lower_bound(amounts, kind_of(more), {}, kind_of);
    if (amount == amounts.end() || kind_of(*amount) != kind_of(more)) {
      amounts.insert(amount, more);
      return;
    }
    amount->size += more.size;
    amount->unpacked += more.unpacked;
  }

  Index owner_named(Text name) {
    const auto number = static_cast<Index>(name);
    const auto [known, is_new] = named_.try_emplace({name, object_}, ledger_.owners.size());
    if (!is_new) return known->second;
    first_named_[number] = std::min(first_named_[number], known->second);
    return add_owner(fatbins_.names[name],
                     fatbins_.is_kernel[number] ? OwnerKind::GpuKernel : OwnerKind::GpuSymbol,
                     gpu_.labels[number]);
  }

  // Fatbins for other architectures get another, so that the ledger tells what each can fall back
  // on.
  Index rest_called(std::string_view name) {
    const auto [known, is_new] =
        rests_.try_emplace({name, object_, architectures_}, ledger_.owners.size());
    return is_new ? add_owner(name, OwnerKind::GpuRest, 0) : known->second;
  }

  Index add_owner(std::string_view name, OwnerKind kind, Index label) {
    Owner owner = {.key = mix(kGpuKey, name_key(name)),
                   .name = ledger_.texts.intern(name),
                   .object = object_,
                   .kind = kind};
    if (program_.rulebook->has_groups()) {
      owner.group = ledger_.texts.intern(program_.rulebook->group_of(
          kind != OwnerKind::GpuRest ? name : "",
          object_ != kNoIndex ? std::string_view(ledger_.objects[object_].label) : "", "",
          ledger_.texts[ledger_.labels[label].op]));
    }
    ledger_.owners.push_back(owner);
    labels_.push_back(label);
    amounts_.emplace_back();
    return static_cast<Index>(ledger_.owners.size() - 1);
  }

  void add_pieces(Index owner, Amount amount) {
    do {
      const auto size = static_cast<std::uint32_t>(
          std::min<std::uint64_t>(amount.size, std::numeric_limits<std::uint32_t>::max()));
      ledger_.gpu.pieces.push_back({static_cast<Index>(ledger_.pieces.size()),
                                    std::min(std::exchange(amount.unpacked, 0), kMostUnpacked),
                                    amount.compression});
      ledger_.pieces.push_back({.size = size,
                                .owner = owner,
                                .section = amount.section,
                                .label = labels_[owner - first_owner_],
                                .content = amount.content});
      amount.size -= size;
    } while (amount.size > 0);
  }

  const Program& program_;
  const Fatbins& fatbins_;
  const GpuAttribution& gpu_;
  Ledger& ledger_;
  // These two are by owner, from this one on.
  const Index first_owner_;
  std::vector<Index> labels_;
  std::vector<std::vector<Amount>> amounts_;

  std::map<std::pair<Index, Text>, Index> sections_;
  // By name and object.
  std::map<std::pair<Text, Index>, Index> named_;
  std::vector<Index> first_named_;
  std::map<std::tuple<std::string_view, Index, std::set<std::string_view>>, Index> rests_;

  // Of the fatbin in hand.
  Index object_ = kNoIndex;
  std::set<std::string_view> architectures_;
  std::set<Index> held_;
};

}  // namespace

void share_registrations(const Program& program, const GpuAttribution& gpu, Cover& cover) {
  if (gpu.registrations.empty()) return;
  std::vector<Stroke> shares;
  for (Stroke& stroke : cover.strokes) {
    if (stroke.content != Content::Code) continue;
    const std::uint64_t size = stroke.size;
    auto it =
        std::ranges::lower_bound(gpu.registrations, stroke.part, {}, &KernelRegistration::part);
    for (; it != gpu.registrations.end() && it->part == stroke.part; ++it) {
      Stroke share = stroke;
      share.label = it->label;
      share.part = kNoIndex;
      share.size = share_of(size, it->references, program.graph.links_of_part(stroke.part).size());
      stroke.size -= share.size;
      shares.push_back(share);
    }
  }
  cover.strokes.insert(cover.strokes.end(), shares.begin(), shares.end());
}

void add_gpu_code(const Program& program, const GpuAttribution& gpu,
                  std::span<const Remainder> remainders, std::span<const Index> owner_of,
                  Ledger& ledger) {
  if (program.image.fatbins == nullptr) return;
  const StageTimer timer("make pieces of GPU code");
  HostPieces host(program, remainders, owner_of, ledger);
  std::vector<Index> holders;
  for (const Fatbin& fatbin : program.image.fatbins->all) holders.push_back(host.take(fatbin));
  ledger.gpu.holders = host.holders();

  GpuPieces pieces(program, gpu, ledger);
  for (std::size_t i = 0; i < holders.size(); ++i)
    pieces.add(program.image.fatbins->all[i], holders[i]);
  pieces.finish();
  for (Index entity = 0; entity < gpu.kernels.size(); ++entity) {
    Owner& owner = ledger.owners[owner_of[entity]];
    // A constant may have joined a function that serves no kernel.
    if (gpu.kernels[entity] == Text::Empty || owner.address != program.entity(entity).address)
      continue;
    owner.serves = pieces.kernel_for(gpu.kernels[entity], owner.object);
  }
}

}  // namespace sizediff
