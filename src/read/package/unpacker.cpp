#include "read/package/unpacker.h"

#include <archive_entry.h>
#include <locale.h>  // NOLINT(modernize-deprecated-headers): <clocale> has no uselocale.

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <vector>

#include "read/decompress.h"
#include "read/macho/fat_file.h"
#include "read/package/blocks.h"
#include "read/package/decompressor.h"
#include "read/package/libarchive.h"

namespace sizediff {
namespace {

constexpr std::size_t kTarBlock = 512;

bool starts_zip(std::string_view start) {
  return start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06");
}

bool starts_tar(std::string_view start) {
  constexpr std::size_t kMark = 257;
  const std::string_view mark = start.size() < kTarBlock ? "" : start.substr(kMark, 7);
  return mark == std::string_view(
                     "ustar\0"
                     "0",
                     7) ||
         mark == "ustar  ";
}

// libarchive gives names in the thread's character set, and none that it cannot convert.
class Utf8Names {
 public:
  Utf8Names() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  ~Utf8Names() { uselocale(before_); }
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;

 private:
  locale_t before_;
};

// With this many bytes of the package read, this many had come out of it.
struct Checkpoint {
  std::uint64_t packed = 0;
  std::uint64_t unpacked = 0;
};

}  // namespace

bool may_be_package(Bytes start) {
  return starts_zip(as_text(start)) || starts_tar(as_text(start)) || looks_compressed(start) ||
         looks_like_fat_file(start);
}

std::optional<std::string> unpacked_start(const InputFile& file) {
  try {
    const std::unique_ptr<Decompressor> stream = make_decompressor(file);
    std::string start;
    while (start.size() < kTarBlock) {
      const std::string_view block = as_text(stream->next());
      if (block.empty()) break;
      start += block.substr(0, kTarBlock - start.size());
    }
    return start;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool looks_like_package(const InputFile& file) {
  if (!looks_compressed(file.bytes())) return may_be_package(file.bytes());
  if (const std::optional<std::string> start = unpacked_start(file)) return starts_tar(*start);
  // A gzipped map that is cut short still tells what it holds.
  if (!looks_like_gzip(file.bytes())) return true;
  try {
    return starts_tar(gunzipped(file).text());
  } catch (const Error&) {
    return false;
  }
}

class Unpacker::State {
 public:
  State(const InputFile& file, Allowance* allowance, bool on_disk)
      : blocks_(file), allowance_(allowance), on_disk_(on_disk) {
    archive* reader = reader_.get();
    if (starts_zip(file.text())) {
      // Only its table of contents, at the end, shows that a zip file is whole.
      archive_read_support_format_zip_seekable(reader);
      archive_read_set_seek_callback(reader, seek);
      archive_read_set_skip_callback(reader, skip);
    } else {
      is_tar_ = looks_like_package(file);
      (is_tar_ ? archive_read_support_format_tar : archive_read_support_format_raw)(reader);
      stream_ = make_decompressor(file);
    }
    archive_read_set_read_callback(reader, feed);
    archive_read_set_callback_data(reader, this);
    if (archive_read_open1(reader) == ARCHIVE_OK) return;
    refuse(stream_ ? cause_in(reader) : "the table of contents at its end is missing");
  }

  std::optional<PackedEntry> next() {
    const Utf8Names names;
    while (true) {
      header_size_ = 0;
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(reader_.get(), &entry);
      if (status == ARCHIVE_EOF) break;
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) refuse(cause_in(reader_.get()));
      const char* name = archive_entry_pathname(entry);
      if (name == nullptr) refuse("a file's name is not text");
      name_ = name;
      from_ = position();
      size_ = 0;
      header_size_.reset();
      if (allowance_ != nullptr) allowance_->add_entry(name_);
      if (std::optional<PackedEntry> file = file_or_link(entry)) return file;
    }
    finish();
    return std::nullopt;
  }

  bool read(std::string& contents, std::size_t most) {
    buffer_.resize(std::max(buffer_.size(), most));
    const la_ssize_t count = archive_read_data(reader_.get(), buffer_.data(), most);
    if (count < 0) refuse(fmt::format("{}, in {}", cause_in(reader_.get()), name_));
    contents.append(buffer_, 0, count);
    size_ += count;
    // A stream's bytes were counted as they came, but a sparse file has more.
    if (allowance_ != nullptr && (!stream_ || is_sparse_)) allowance_->add_unpacked(count);
    return count > 0;
  }

  PackedRange range() const {
    return {from_, stream_ ? std::min(position(), from_ + size_) : std::max(position(), from_)};
  }

  std::uint64_t packed_position(std::uint64_t unpacked) const {
    if (!stream_) return unpacked;
    const auto after = std::ranges::upper_bound(checkpoints_, unpacked, {}, &Checkpoint::unpacked);
    if (after == checkpoints_.begin()) return 0;
    const Checkpoint& before = *std::prev(after);
    if (after == checkpoints_.end()) return before.packed;
    const auto into = static_cast<long double>(unpacked - before.unpacked);
    return before.packed + static_cast<std::uint64_t>(into * (after->packed - before.packed) /
                                                      (after->unpacked - before.unpacked));
  }

 private:
  static la_ssize_t feed(archive* reader, void* state, const void** data) {
    State& self = *static_cast<State*>(state);
    try {
      const Bytes block = self.next_block();
      *data = block.data();
      return std::ssize(block);
    } catch (...) {
      self.failure_ = std::current_exception();
      archive_set_error(reader, 0, "stopped");
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek(archive*, void* state, la_int64_t offset, int whence) {
    Blocks& blocks = static_cast<State*>(state)->blocks_;
    const std::uint64_t base = whence == SEEK_SET   ? 0
                               : whence == SEEK_CUR ? blocks.position()
                                                    : blocks.size();
    const std::uint64_t target = base + static_cast<std::uint64_t>(offset);
    if (target > blocks.size()) return ARCHIVE_FATAL;
    blocks.seek(target);
    return static_cast<la_int64_t>(target);
  }

  static la_int64_t skip(archive*, void* state, la_int64_t count) {
    Blocks& blocks = static_cast<State*>(state)->blocks_;
    const std::uint64_t before = blocks.position();
    blocks.seek(before + static_cast<std::uint64_t>(count));
    return static_cast<la_int64_t>(blocks.position() - before);
  }

  Bytes next_block() {
    if (failure_) std::rethrow_exception(failure_);
    const Bytes block = stream_ ? stream_->next() : blocks_.next();
    std::uint64_t packed = block.size();
    if (stream_) {
      packed = stream_->consumed() - reached_.packed;
      // Some methods take in much at once, and then give it out in many blocks.
      if (packed > 0 && !block.empty()) checkpoints_.push_back(reached_);
      reached_ = {reached_.packed + packed, reached_.unpacked + block.size()};
    }
    if (allowance_ == nullptr) return block;
    if (on_disk_) allowance_->add_packed(packed);
    if (stream_) allowance_->add_unpacked(block.size());
    if (header_size_) allowance_->check_header(*header_size_ += block.size());
    return block;
  }

  std::optional<PackedEntry> file_or_link(archive_entry* entry) {
    namespace fs = std::filesystem;
    const bool is_lone = stream_ && !is_tar_;
    PackedEntry file = {is_lone ? fs::path(blocks_.file().path()).stem()
                                : fs::path(name_).lexically_normal().relative_path()};
    const char* hard_link = archive_entry_hardlink(entry);
    if (const char* target = hard_link != nullptr ? hard_link : archive_entry_symlink(entry)) {
      file.target = target;
      return file;
    }
    if (archive_entry_filetype(entry) != AE_IFREG) return std::nullopt;
    if (archive_entry_is_data_encrypted(entry) != 0) {
      fail("{} is encrypted. Unpack it, and pass the folder.", printable(blocks_.file().path()));
    }
    if (archive_entry_size_is_set(entry) != 0) file.size = archive_entry_size(entry);
    is_sparse_ = archive_entry_sparse_count(entry) > 0;
    if (allowance_ != nullptr) allowance_->expect_unpacked(file.size.value_or(0));
    return file;
  }

  // The checksum comes last. A tar file that was cut between two files lacks only its end mark.
  void finish() {
    header_size_.reset();
    if (!stream_) return;
    while (!next_block().empty()) {
    }
    checkpoints_.push_back(reached_);
    const auto end = static_cast<std::uint64_t>(archive_read_header_position(reader_.get()));
    if (is_tar_ && end >= reached_.unpacked) refuse("the mark at its end is missing");
  }

  std::uint64_t position() const { return archive_filter_bytes(reader_.get(), 0); }

  [[noreturn]] void refuse(std::string_view cause) const {
    if (failure_) std::rethrow_exception(failure_);
    refuse_package(blocks_.file().path(), cause);
  }

  Blocks blocks_;
  // Null for a zip file.
  std::unique_ptr<Decompressor> stream_;
  bool is_tar_ = false;
  Allowance* allowance_;
  bool on_disk_;
  // What was thrown while libarchive waited for a block.
  std::exception_ptr failure_;
  Checkpoint reached_;
  std::vector<Checkpoint> checkpoints_;
  std::optional<std::uint64_t> header_size_;
  // Of the entry that is being read.
  std::string name_;
  std::uint64_t from_ = 0;
  std::uint64_t size_ = 0;
  bool is_sparse_ = false;
  std::string buffer_;
  ArchiveReader reader_ = new_archive_reader();
};

class Unpacker::Slices {
 public:
  Slices(const InputFile& file, Allowance* allowance, bool on_disk)
      : file_(file), parts_(parts_of_fat_file(file)) {
    if (allowance == nullptr) return;
    if (on_disk) allowance->add_packed(file.bytes().size());
    allowance->add_unpacked(file.bytes().size());
    for (const FatPart& part : parts_) allowance->add_entry(part.name);
  }

  std::optional<PackedEntry> next() {
    if (next_ == parts_.size()) return std::nullopt;
    const FatPart& part = parts_[next_++];
    left_.assign(part.stretches.rbegin(), part.stretches.rend());
    range_.from = range_.to;
    for (const Bytes stretch : left_) range_.to += stretch.size();
    return PackedEntry{part.name, range_.to - range_.from};
  }

  bool read(std::string& contents, std::size_t most) {
    while (!left_.empty() && left_.back().empty()) left_.pop_back();
    if (left_.empty()) return false;
    const std::string_view block = as_text(left_.back()).substr(0, most);
    contents += block;
    left_.back() = left_.back().subspan(block.size());
    return true;
  }

  PackedRange range() const { return range_; }

 private:
  InputFile file_;
  std::vector<FatPart> parts_;
  std::size_t next_ = 0;
  // Of the part in hand, the last first.
  std::vector<Bytes> left_;
  PackedRange range_;
};

Unpacker::Unpacker(const InputFile& file, Allowance* allowance, bool on_disk) {
  if (looks_like_fat_file(file.bytes())) {
    slices_ = std::make_unique<Slices>(file, allowance, on_disk);
  } else {
    state_ = std::make_unique<State>(file, allowance, on_disk);
  }
}

Unpacker::~Unpacker() = default;

std::optional<PackedEntry> Unpacker::next() { return slices_ ? slices_->next() : state_->next(); }

bool Unpacker::read(std::string& contents, std::size_t most) {
  return slices_ ? slices_->read(contents, most) : state_->read(contents, most);
}

PackedRange Unpacker::range() const { return slices_ ? slices_->range() : state_->range(); }

std::uint64_t Unpacker::packed_size(PackedRange range) const {
  if (slices_) return range.to - range.from;
  return state_->packed_position(range.to) - state_->packed_position(range.from);
}

}  // namespace sizediff
