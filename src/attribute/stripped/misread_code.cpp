#include "attribute/stripped/misread_code.h"

#include <algorithm>

#include "code/memory/mode_cursor.h"

namespace sizediff {
namespace {

// False calls cut such code into pieces that are too small to judge by themselves.
constexpr std::uint64_t kLeastSample = 128;

// Most Arm instructions have the condition "always", or none. Of the 18,603 functions of Lite for
// armeabi-v7a, 38% have that in under 50% of their words, 60% in over 70%, and 2% lie between.
bool looks_like_arm(Bytes code) {
  std::size_t unconditional = 0;
  for (std::size_t top = 3; top < code.size(); top += 4) unconditional += code[top] >= 0xe0 ? 1 : 0;
  return code.size() >= kLeastSample && unconditional * 10 >= code.size() / 4 * 7;
}

}  // namespace

std::vector<bool> find_misread_code(const Memory& memory, const Layout& layout) {
  std::vector<bool> misread(layout.entities.size());
  const Image& image = memory.image();
  if (image.target.architecture != Architecture::Arm || image.target.m_profile ||
      image.provenance.detail.symbol_table) {
    return misread;
  }
  for (const Extent& extent : layout.extents()) {
    if (extent.kind != ExtentKind::Body || extent.content != Content::Code ||
        !layout.entities[extent.entity].name.empty() ||
        ModeCursor(image, extent.address).mode_at(extent.address) != CodeMode::Thumb) {
      continue;
    }
    const Bytes code = memory.bytes_from(extent.address & ~Address{3});
    misread[extent.entity] = looks_like_arm(
        code.first(std::min<std::uint64_t>(code.size(), std::max(extent.size, kLeastSample))));
  }
  return misread;
}

}  // namespace sizediff
