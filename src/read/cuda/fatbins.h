// The GPU code in an image's sections, whatever the format of its file.
//
// nvcc compiles a source file once for each architecture, and puts the results into one container,
// a fatbin. Each is an entry: a header, and then a cubin or PTX, which may be compressed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "read/decompress.h"
#include "read/image.h"

namespace sizediff {

enum class EntryForm : std::uint8_t {
  Cubin,
  Ptx,
  // For link-time optimisation on the device. Only NVIDIA's tools can read it.
  Intermediate,
  Unknown
};

// What a kernel, a device function or a variable has of an entry, once that is unpacked.
struct EntryPart {
  // In Fatbins::names.
  Text name = Text::Empty;
  Content content = Content::Code;
  std::uint64_t unpacked = 0;
};

struct FatbinEntry {
  // As in gpu_architecture.h.
  std::string architecture;
  EntryForm form = EntryForm::Unknown;
  std::optional<Compression> compression;
  std::uint64_t header_size = 0;
  // With the padding after the stream.
  std::uint64_t payload_size = 0;
  Bytes stream;
  std::uint64_t unpacked_size = 0;
  // It was looked into. Its parts sum to no more than `unpacked_size`.
  bool is_read = false;
  std::vector<EntryPart> parts;
};

struct Fatbin {
  Index section = 0;
  // Of its first entry. The container's own header is no architecture's, and stays with the host.
  Address address = 0;
  // Of its entries.
  std::uint64_t size = 0;
  std::vector<FatbinEntry> entries;
};

struct Fatbins {
  // By section and address. None overlaps another.
  std::vector<Fatbin> all;
  TextPool names;
  // By name: the host can launch it.
  std::vector<bool> is_kernel;
};

// Sets Image::fatbins if there are any, and warns of the entries that are counted whole. Throws
// Error past kMostFatbinEntries.
void find_fatbins(Image& image, bool unpack);

std::span<const Fatbin> fatbins_in(const Image& image, Index section);

// A section's bytes without its fatbins.
std::vector<Bytes> bytes_around_fatbins(const Image& image, Index section);

}  // namespace sizediff
