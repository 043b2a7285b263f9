#include "read/package/decompressor.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

#include "read/decompress.h"
#include "read/package/blocks.h"
#include "read/package/libarchive.h"

namespace sizediff {
namespace {

class Uncompressed : public Decompressor {
 public:
  explicit Uncompressed(const InputFile& file) : blocks_(file) {}

  Bytes next() override { return blocks_.next(); }
  std::uint64_t consumed() const override { return blocks_.position(); }

 private:
  Blocks blocks_;
};

// libarchive does not check a gzip file's checksum, and would hand out damaged bytes as good ones.
class Gzip : public Decompressor {
 public:
  explicit Gzip(const InputFile& file) : blocks_(file) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;

  Bytes next() override {
    stream_.next_out = buffer_.data();
    stream_.avail_out = buffer_.size();
    while (!ended_ && stream_.avail_out > 0) step();
    return Bytes(buffer_).first(buffer_.size() - stream_.avail_out);
  }
  std::uint64_t consumed() const override { return blocks_.position() - stream_.avail_in; }

 private:
  void step() {
    if (stream_.avail_in == 0) {
      const Bytes block = blocks_.next();
      stream_.next_in = block.data();
      stream_.avail_in = block.size();
    }
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_OK) return;
    const InputFile& file = blocks_.file();
    if (status == Z_BUF_ERROR) refuse_package(file.path(), "its gzip data ends too soon");
    if (status != Z_STREAM_END) refuse_package(file.path(), stream_.msg ? stream_.msg : "bad data");
    // gzip files may be joined end to end.
    ended_ = !looks_like_gzip(file.bytes().subspan(consumed()));
    inflateReset(&stream_);
  }

  Blocks blocks_;
  z_stream stream_{};
  // The smaller, the nearer a file's share of the package is to the truth.
  std::array<std::uint8_t, 16 << 10> buffer_{};
  bool ended_ = false;
};

struct Codec {
  std::string_view magic;
  int filter;
};

constexpr std::array<Codec, 6> kCodecs = {{{"\xfd\x37zXZ", ARCHIVE_FILTER_XZ},
                                           {"\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD},
                                           {"BZh", ARCHIVE_FILTER_BZIP2},
                                           {"\x04\x22\x4d\x18", ARCHIVE_FILTER_LZ4},
                                           {"LZIP\x01", ARCHIVE_FILTER_LZIP},
                                           {"\x1f\x9d\x90", ARCHIVE_FILTER_COMPRESS}}};

const Codec* codec_of(Bytes start) {
  const auto* found = std::ranges::find_if(
      kCodecs, [&](const Codec& codec) { return as_text(start).starts_with(codec.magic); });
  return found == kCodecs.end() ? nullptr : found;
}

class Filtered : public Decompressor {
 public:
  Filtered(const InputFile& file, const Codec& codec) : blocks_(file) {
    archive_read_support_format_raw(reader_.get());
    // Anything but ARCHIVE_OK means that libarchive would run another program.
    check(archive_read_append_filter(reader_.get(), codec.filter));
    check(archive_read_open(reader_.get(), &blocks_, nullptr, feed, nullptr));
    archive_entry* entry = nullptr;
    ended_ = !check(archive_read_next_header(reader_.get(), &entry));
  }

  Bytes next() override {
    const void* data = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    ended_ = ended_ || !check(archive_read_data_block(reader_.get(), &data, &size, &offset));
    return ended_ ? Bytes() : Bytes(static_cast<const std::uint8_t*>(data), size);
  }
  std::uint64_t consumed() const override { return archive_filter_bytes(reader_.get(), -1); }

 private:
  static la_ssize_t feed(archive*, void* blocks, const void** data) {
    const Bytes block = static_cast<Blocks*>(blocks)->next();
    *data = block.data();
    return std::ssize(block);
  }

  // False at the end.
  bool check(int status) const {
    if (status < ARCHIVE_OK) refuse_package(blocks_.file().path(), cause_in(reader_.get()));
    return status == ARCHIVE_OK;
  }

  Blocks blocks_;
  ArchiveReader reader_ = new_archive_reader();
  bool ended_ = false;
};

}  // namespace

bool looks_compressed(Bytes start) { return looks_like_gzip(start) || codec_of(start) != nullptr; }

std::unique_ptr<Decompressor> make_decompressor(const InputFile& file) {
  if (looks_like_gzip(file.bytes())) return std::make_unique<Gzip>(file);
  if (const Codec* codec = codec_of(file.bytes())) return std::make_unique<Filtered>(file, *codec);
  return std::make_unique<Uncompressed>(file);
}

}  // namespace sizediff
