#include "read/cuda/fatbins.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/fail.h"
#include "base/prose.h"
#include "base/stage_timer.h"
#include "read/byte_reader.h"
#include "read/cuda/cuda_limits.h"
#include "read/cuda/gpu_architecture.h"
#include "read/cuda/unpack_entries.h"

namespace sizediff {
namespace {

constexpr std::string_view kMagic = "\x50\xed\x55\xba";
constexpr std::uint16_t kVersion = 1;
constexpr std::uint64_t kContainerHeader = 16;
// Old toolkits leave out the unpacked size, which ends the usual 64 bytes.
constexpr std::uint64_t kLeastEntryHeader = 48;
constexpr std::uint64_t kFullEntryHeader = 64;

constexpr std::uint16_t kPtxKind = 1;
constexpr std::uint16_t kCubinKind = 2;
constexpr std::uint16_t kIntermediateKind = 8;

constexpr std::uint64_t kAnyCompression = 0xf000;
constexpr std::uint64_t kLz4 = 0x2000;
constexpr std::uint64_t kZstd = 0x8000;
constexpr std::uint64_t kForOneChip = 0x100000;
constexpr std::uint64_t kForOneFamily = 0x200000;

constexpr Encoding kLittleEndian;

EntryForm form_of(std::uint16_t kind) {
  return kind == kCubinKind          ? EntryForm::Cubin
         : kind == kPtxKind          ? EntryForm::Ptx
         : kind == kIntermediateKind ? EntryForm::Intermediate
                                     : EntryForm::Unknown;
}

std::string architecture_of(EntryForm form, std::uint32_t number, std::uint64_t flags) {
  // By EntryForm.
  constexpr std::array kCodes = {GpuCodeKind::Machine, GpuCodeKind::Ptx, GpuCodeKind::Intermediate,
                                 GpuCodeKind::Unknown};
  const GpuReach reach = (flags & kForOneChip) != 0     ? GpuReach::Chip
                         : (flags & kForOneFamily) != 0 ? GpuReach::Family
                                                        : GpuReach::Usual;
  return name_of(GpuArchitecture{kCodes[static_cast<std::size_t>(form)], number, reach});
}

// Nothing unless one starts `bytes`, and lies within them.
std::optional<FatbinEntry> entry_at(Bytes bytes) {
  if (bytes.size() < kLeastEntryHeader) return std::nullopt;
  ByteReader header(bytes, kLittleEndian);
  FatbinEntry entry;
  entry.form = form_of(header.u16());
  entry.header_size = header.seek(4).u32();
  entry.unpacked_size = entry.payload_size = header.u64();
  if (entry.header_size < kLeastEntryHeader ||
      !fits(entry.header_size, entry.payload_size, bytes.size())) {
    return std::nullopt;
  }
  const std::uint64_t packed_size = header.u32();
  const std::uint32_t number = header.seek(28).u32();
  const std::uint64_t flags = header.seek(40).u64();
  entry.architecture = architecture_of(entry.form, number, flags);
  entry.stream = bytes.subspan(entry.header_size, entry.payload_size);
  const std::uint64_t method = flags & kAnyCompression;
  if (method == 0) return entry;
  if ((method != kLz4 && method != kZstd) || entry.header_size < kFullEntryHeader ||
      packed_size > entry.payload_size) {
    entry.form = EntryForm::Unknown;
    return entry;
  }
  entry.compression = method == kLz4 ? Compression::Lz4 : Compression::Zstd;
  entry.stream = entry.stream.first(packed_size);
  entry.unpacked_size = std::min(header.seek(56).u64(), kLargestStatedEntry);
  return entry;
}

// The magic number alone turns up in other data too. So a container counts if its entries fill it
// exactly, or if it lies where one is expected: first in its section, or next to another.
class Finder {
 public:
  Finder(const Image& image, Fatbins& found) : image_(image), found_(found) {}

  void search(Index index) {
    const Section& section = image_.sections[index];
    const std::string_view text = as_text(section.bytes);
    std::size_t expected = 0;
    for (std::size_t at = text.find(kMagic); at != text.npos; at = text.find(kMagic, at)) {
      if (text.size() - at < kContainerHeader) break;
      const std::size_t start = at + kContainerHeader;
      Fatbin fatbin = {index, section.address + start};
      if (!read_container(section.bytes.subspan(at), fatbin)) {
        if (at != expected) {
          ++at;
          continue;
        }
        const std::size_t rest = start + fatbin.size;
        add_unknown(std::min(text.find(kMagic, rest), text.size()) - rest, fatbin);
      }
      at = start + fatbin.size;
      expected = text.find_first_not_of('\0', at);
      if (fatbin.size > 0) found_.all.push_back(std::move(fatbin));
    }
  }

 private:
  // Leaves the entries up to the first that it cannot read.
  bool read_container(Bytes bytes, Fatbin& fatbin) {
    ByteReader header(bytes, kLittleEndian);
    if (header.seek(4).u16() != kVersion || header.u16() != kContainerHeader) return false;
    const std::uint64_t size = header.u64();
    const Bytes entries = header.take(std::min<std::uint64_t>(size, header.remaining()));
    while (fatbin.size < size) {
      count_entry();
      std::optional<FatbinEntry> entry = entry_at(entries.subspan(fatbin.size));
      if (!entry) return false;
      fatbin.size += entry->header_size + entry->payload_size;
      fatbin.entries.push_back(std::move(*entry));
    }
    return true;
  }

  void add_unknown(std::uint64_t size, Fatbin& fatbin) {
    if (size == 0) return;
    count_entry();
    fatbin.entries.push_back(
        {.architecture = name_of(GpuArchitecture{}), .payload_size = size, .unpacked_size = size});
    fatbin.size += size;
  }

  void count_entry() {
    if (++entries_ <= kMostFatbinEntries) return;
    fail("{} is over the limit of {} entries of GPU code.", image_.provenance.path,
         with_commas(kMostFatbinEntries));
  }

  const Image& image_;
  Fatbins& found_;
  std::uint64_t entries_ = 0;
};

// One warning for each cause.
void warn_of_whole_entries(const Fatbins& fatbins, std::span<const std::string> causes,
                           Provenance& build) {
  struct Whole {
    std::string_view cause;
    std::int64_t count = 0;
    std::int64_t bytes = 0;
  };
  std::vector<Whole> wholes;
  auto next = causes.begin();
  for (const Fatbin& fatbin : fatbins.all) {
    for (const FatbinEntry& entry : fatbin.entries) {
      std::string_view cause = next != causes.end() ? std::string_view(*next++) : "";
      if (entry.form == EntryForm::Unknown) cause = "the form is unknown";
      if (cause.empty()) continue;
      auto whole = std::ranges::find(wholes, cause, &Whole::cause);
      if (whole == wholes.end()) whole = wholes.insert(whole, {cause});
      ++whole->count;
      whole->bytes += static_cast<std::int64_t>(entry.header_size + entry.payload_size);
    }
  }
  for (const auto& [cause, count, bytes] : wholes) {
    build.warnings.push_back(
        {fmt::format("{}: {} of GPU code ({}) {} counted whole, without kernels, as {}.",
                     build.path, counted(count, "entry", "entries"), counted(bytes, "byte"),
                     count == 1 ? "is" : "are", cause)});
  }
}

}  // namespace

void find_fatbins(Image& image, bool unpack) {
  const StageTimer timer("read GPU code");
  // A segment that holds code may hold constants too.
  const bool by_segments =
      find_warning(image.provenance.warnings, WarningKind::NoSectionHeaders) != nullptr;
  auto fatbins = std::make_shared<Fatbins>();
  Finder finder(image, *fatbins);
  for (Index i = 0; i < image.sections.size(); ++i) {
    const Content content = image.sections[i].content;
    if (content == Content::Data || (by_segments && content == Content::Code)) finder.search(i);
  }
  if (fatbins->all.empty()) return;
  std::vector<std::string> causes;
  if (unpack) causes = unpack_entries(*fatbins, image.files);
  fatbins->is_kernel.resize(fatbins->names.size());
  warn_of_whole_entries(*fatbins, causes, image.provenance);
  image.fatbins = std::move(fatbins);
}

std::span<const Fatbin> fatbins_in(const Image& image, Index section) {
  if (image.fatbins == nullptr) return {};
  const std::vector<Fatbin>& all = image.fatbins->all;
  return {std::ranges::lower_bound(all, section, {}, &Fatbin::section),
          std::ranges::upper_bound(all, section, {}, &Fatbin::section)};
}

std::vector<Bytes> bytes_around_fatbins(const Image& image, Index index) {
  const Section& section = image.sections[index];
  std::vector<Bytes> stretches;
  std::uint64_t at = 0;
  for (const Fatbin& fatbin : fatbins_in(image, index)) {
    const std::uint64_t start = fatbin.address - section.address;
    stretches.push_back(section.bytes.subspan(at, start - at));
    at = start + fatbin.size;
  }
  stretches.push_back(section.bytes.subspan(at));
  return stretches;
}

}  // namespace sizediff
