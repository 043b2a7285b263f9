// Mach-O objects that have not been linked, as read/elf/object_files.h has ELF's. An object's
// sections count from one origin, so all of them move by the same distance.
#pragma once

#include <unordered_set>

#include "read/link/trial_link.h"
#include "read/macho/macho_file.h"

namespace sizediff {

class MachOObjects {
 public:
  explicit MachOObjects(Image& image) : image_(image), link_(image) {}

  // Adds the file as the image's last object. Throws Error.
  void add(MachOFile file, MeasureSet on_disk);

  // Turns imports that another object defines into pointers, and puts the image in order.
  void finish();

 private:
  void add_target(const MachOFile& file);
  void read(MachOFile& file, MeasureSet on_disk);
  void set_repeats_apart(const MachOFile& file, Index first_section);

  Image& image_;
  TrialLink link_;
  bool has_target_ = false;
  bool is_mixed_ = false;
  Address next_address_ = kTrialLinkOrigin;
  std::unordered_set<std::string_view> weak_names_;
};

}  // namespace sizediff
