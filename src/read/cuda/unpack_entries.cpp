#include "read/cuda/unpack_entries.h"

#include <fmt/format.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/parallel.h"
#include "names/gpu_names.h"
#include "read/byte_reader.h"
#include "read/cuda/cuda_limits.h"
#include "read/cuda/entry_symbols.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kPagesKept = 64 << 20;

// Room for an unpacked entry. It waits until the others in this process leave enough.
class Room {
 public:
  explicit Room(std::uint64_t size) : size_(size) {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return taken_ + size <= kMostUnpackedAtOnce; });
    bytes_ = std::make_unique_for_overwrite<std::uint8_t[]>(size);
    taken_ += size;
  }
  ~Room() {
    bytes_.reset();
    const std::scoped_lock lock(mutex_);
    taken_ -= size_;
    freed_.notify_all();
  }
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;

  std::span<std::uint8_t> bytes() const { return {bytes_.get(), size_}; }

 private:
  static inline std::mutex mutex_;
  static inline std::condition_variable freed_;
  static inline std::uint64_t taken_ = 0;

  std::uint64_t size_;
  std::unique_ptr<std::uint8_t[]> bytes_;
};

// An entry's symbols, once its bytes are gone.
struct Contents {
  std::vector<EntrySymbol> symbols;
  // What their names point into.
  std::vector<char> names;
};

Contents contents_of(const FatbinEntry& entry, Bytes bytes) {
  Contents contents = {entry.form == EntryForm::Cubin ? read_cubin(bytes)
                                                      : read_ptx(as_text(bytes))};
  std::uint64_t size = 0;
  for (const EntrySymbol& symbol : contents.symbols) size += symbol.name.size();
  if (size + contents.symbols.size() * sizeof(EntrySymbol) >
      kGreatestSymbolRatio * (entry.header_size + entry.payload_size)) {
    throw Damage("it is over the limit on symbols");
  }
  contents.names.resize(size);
  char* next = contents.names.data();
  for (EntrySymbol& symbol : contents.symbols) {
    const char* const start = next;
    next = std::ranges::copy(symbol.name, next).out;
    symbol.name = {start, symbol.name.size()};
  }
  return contents;
}

Contents unpack(const FatbinEntry& entry) {
  if (!entry.compression) return contents_of(entry, entry.stream);
  const Room room(entry.unpacked_size);
  if (!decompress_into(*entry.compression, entry.stream, room.bytes())) {
    throw Damage("it does not unpack to the size that it states");
  }
  return contents_of(entry, room.bytes());
}

// For each entry, why it is not to be tried; else empty.
std::vector<std::string> objections_to(std::span<FatbinEntry* const> entries) {
  std::uint64_t allowance = kMostUnpackedAtOnce;
  for (const FatbinEntry* entry : entries) allowance += kGreatestEntryRatio * entry->payload_size;
  std::vector<std::string> causes(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::uint64_t size = entries[i]->compression ? entries[i]->unpacked_size : 0;
    if (entries[i]->form == EntryForm::Intermediate) {
      causes[i] = "code for link-time optimisation cannot be read";
    } else if (size > kMostUnpackedAtOnce) {
      causes[i] =
          fmt::format("the limit for one entry is {} MiB, unpacked", kMostUnpackedAtOnce >> 20);
    } else if (size > allowance) {
      causes[i] = fmt::format("the limit for all entries, unpacked, is {} times their size",
                              kGreatestEntryRatio);
    } else {
      allowance -= size;
    }
  }
  return causes;
}

void add_parts(const Contents& contents, FatbinEntry& entry, Fatbins& fatbins) {
  for (const EntrySymbol& symbol : contents.symbols) {
    const Text name = fatbins.names.intern(without_static_mark(symbol.name));
    fatbins.is_kernel.resize(fatbins.names.size());
    if (symbol.is_kernel) fatbins.is_kernel[static_cast<Index>(name)] = true;
    for (const EntryPart& part :
         {EntryPart{name, Content::Code, symbol.code}, EntryPart{name, Content::Data, symbol.data},
          EntryPart{name, Content::Metadata, symbol.metadata}}) {
      if (part.unpacked > 0) entry.parts.push_back(part);
    }
  }
}

}  // namespace

std::vector<std::string> unpack_entries(Fatbins& fatbins, std::span<const InputFile> files) {
  std::vector<FatbinEntry*> entries;
  for (Fatbin& fatbin : fatbins.all) {
    for (FatbinEntry& entry : fatbin.entries) entries.push_back(&entry);
  }
  std::vector<std::string> causes = objections_to(entries);
  std::vector<Contents> contents(entries.size());
  std::atomic<std::uint64_t> passed = 0;
  parallel_for(entries.size(), [&](std::size_t i, unsigned) {
    FatbinEntry& entry = *entries[i];
    if (!causes[i].empty() || entry.form == EntryForm::Unknown) return;
    try {
      contents[i] = unpack(entry);
      entry.is_read = true;
    } catch (const Damage& damage) {
      causes[i] = fmt::format("the form is unknown or damaged: {}", damage.what());
    }
    if (passed.fetch_add(entry.payload_size) % kPagesKept + entry.payload_size < kPagesKept) return;
    for (const InputFile& file : files) file.release_pages();
  });
  for (std::size_t i = 0; i < entries.size(); ++i) {
    add_parts(std::exchange(contents[i], {}), *entries[i], fatbins);
  }
  return causes;
}

}  // namespace sizediff
