// DWARF's frame descriptions and the exception tables of the Itanium ABI, which ELF and Mach-O
// share. Each entry becomes an attachment of its function, and the code that it covers an unwound
// range. A format's own index of functions is read through the same steps.
#pragma once

#include <span>
#include <vector>

#include "read/byte_reader.h"
#include "read/mapped_sections.h"

namespace sizediff {

class UnwindTables {
 public:
  struct Form {
    Encoding encoding;
    bool arm = false;
    // An object's entries have their addresses from `relocated`, which is sorted. With
    // `holds_distances`, an entry that is not among those has its own right.
    bool is_object = false;
    std::span<const Pointer> relocated;
    bool holds_distances = false;
  };
  struct Cie;

  // Every Section below is one of the image's, which gets no more while this lives.
  UnwindTables(Image& image, const MappedSections& space, Form form)
      : image_(image), space_(space), form_(form) {}

  // Both throw Damage, and keep what they have read.
  void read_frames(const Section& section);
  void read_frame_index(const Section& section);
  // Warns once.
  void note_damage(std::string_view file, const Section& section, const Damage& damage);

  // `entry` counts from the start of the section.
  void attach(const Section& section, AddressRange entry, Address function);
  void cover(Address function, std::uint64_t size);
  void refer(UnwindReference reference, std::uint64_t size);
  void add_exception_table(Address table, Address function) {
    exception_tables_.push_back({table, function});
  }
  // The part of such a table that lists handlers, which on Arm comes later or not at all.
  void add_handlers(Address list, Address function) { handlers_.push_back({list, function}); }
  // 0 for none.
  Address relocated_target(Address at) const;

  // Attaches the exception tables, and refers to the types that they catch.
  void finish();
  // From each to its function; sorted once finished.
  std::span<const Pointer> exception_tables() const { return exception_tables_; }

 private:
  Address code_address(Address address) const {
    return form_.arm ? address & ~Address{1} : address;
  }
  void read_frame(const Section& section, AddressRange entry, ByteReader& reader, const Cie& cie);
  Address read_pointer(const Section& section, ByteReader& reader, std::uint8_t encoding) const;
  void read_types(const Section& section, ByteReader& reader, Address function);
  void read_caught_types();
  void attach_exception_tables();

  Image& image_;
  const MappedSections& space_;
  Form form_;
  std::vector<Pointer> exception_tables_;
  std::vector<Pointer> handlers_;
  bool has_warned_ = false;
};

}  // namespace sizediff
