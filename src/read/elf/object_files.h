// Objects that have not been linked. They are laid out one after the other at made-up addresses,
// and their relocations become pointers, so that later stages can treat them as one program. Where
// their code is to be looked into, they get a trial link too.
#pragma once

#include <unordered_set>

#include "read/elf/symbols.h"
#include "read/link/trial_link.h"

namespace sizediff {

// Whether GCC compiled it with -flto, and left out the machine code.
bool has_only_bytecode(const ElfFile& elf);

class ObjectFiles {
 public:
  explicit ObjectFiles(Image& image) : image_(image), link_(image) {}

  // Adds the file as the image's last object. Throws Error.
  void add(ElfFile& elf, MeasureSet measures);

  // Turns imports that another object defines into pointers, and puts the image in order.
  void finish();

 private:
  void add_target(const ElfFile& elf);
  void assign_addresses(ElfFile& elf);
  void add_default_modes(const ElfFile& elf);
  void add_input_sections(const ElfFile& elf);
  void rename_repeated_groups(const ElfFile& elf, const SymbolTable& symbols);

  Image& image_;
  TrialLink link_;
  bool links_ = false;
  // What keeps their code from being looked into; empty if nothing does.
  std::string_view obstacle_;
  // No section is at 0, which stands for no address.
  Address next_address_ = 0x1000;
  std::unordered_set<std::string_view> groups_;
};

}  // namespace sizediff
