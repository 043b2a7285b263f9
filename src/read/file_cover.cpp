#include "read/file_cover.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"
#include "read/byte_reader.h"
#include "read/pseudo_sections.h"

namespace sizediff {

Table::Table(Image& image, std::string_view name, std::uint64_t size, MeasureSet measures,
             Purpose purpose, Content content) {
  if (size == 0 || measures == MeasureSet{}) return;
  image_ = &image;
  section_ = static_cast<Index>(image.sections.size());
  size_ = size;
  image.sections.push_back({.name = std::string(name),
                            .size = size,
                            .content = content,
                            .measures = measures,
                            .purpose = purpose});
}

void Table::give(std::uint64_t size, Address serves) {
  size = std::min<std::uint64_t>({size, size_ - given_, UINT32_MAX});
  if (size == 0) return;
  image_->attachments.push_back({given_, serves, static_cast<std::uint32_t>(size), section_});
  given_ += size;
}

Bytes FileCover::claim(std::string_view what, std::uint64_t offset, std::uint64_t size) {
  if (size == 0) return {};
  if (!fits(offset, size, file_.size())) {
    throw Damage(fmt::format("{} runs past its end, so it may be cut short", printable(what)));
  }
  claims_.push_back({what, offset, size});
  return file_.subspan(offset, size);
}

void FileCover::finish(std::uint64_t end, MeasureSet measures, Image& image) {
  if (end > file_.size()) throw Damage("a segment runs past its end, so it may be cut short");
  std::ranges::stable_sort(claims_, {}, &Claim::offset);
  std::uint64_t covered = 0;
  const Claim* last = nullptr;
  for (const Claim& claim : claims_) {
    if (last != nullptr && claim.offset < last->offset + last->size) {
      throw Damage(fmt::format("{} and {} overlap", printable(last->what), printable(claim.what)));
    }
    covered += claim.size;
    end = std::max(end, claim.offset + claim.size);
    last = &claim;
  }
  const Table gaps(image, kPaddingLabel, end - covered, measures, Purpose::Custom,
                   Content::Padding);
  const Table rest(image, kAppendedData, file_.size() - end, measures);
}

}  // namespace sizediff
