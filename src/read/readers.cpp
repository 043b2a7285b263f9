#include "read/readers.h"

#include <algorithm>

#include "base/fail.h"

namespace sizediff {
namespace {

template <typename Item>
void sort_by(std::vector<Item>& items, Address Item::*address) {
  const auto before = [&](const Item& a, const Item& b) { return a.*address < b.*address; };
  if (!std::is_sorted(items.begin(), items.end(), before)) {
    std::stable_sort(items.begin(), items.end(), before);
  }
}

}  // namespace

void refuse_companions(const BuildPaths& paths, std::string_view kind) {
  if (paths.map) {
    fail("{} is {}, and {} goes with a linked file.", paths.path, kind, paths.map_option);
  }
  if (paths.debug_file) {
    fail("{} is {}, and a debug file goes with a linked file.", paths.path, kind);
  }
}

Image start_image(const BuildFiles& files, const Detail& detail) {
  Image image;
  image.files.push_back(files.file);
  image.provenance.path = files.paths.path;
  image.provenance.kind = files.kind;
  image.provenance.detail = detail;
  return image;
}

void sort_by_address(Image& image) {
  sort_by(image.pointers, &Pointer::at);
  sort_by(image.imports, &Import::at);
  sort_by(image.fixups, &Fixup::at);
  sort_by(image.mode_changes, &ModeChange::address);
  std::vector<ModeChange> changes;
  for (const ModeChange& change : image.mode_changes) {
    if (!changes.empty() && changes.back().address == change.address) changes.pop_back();
    changes.push_back(change);
  }
  image.mode_changes = std::move(changes);
}

}  // namespace sizediff
