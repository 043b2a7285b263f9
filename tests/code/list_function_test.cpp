#include <doctest/doctest.h>

#include "code/listing.h"

namespace sizediff {
namespace {

using Lines = std::vector<std::string>;

// The code lies at 0x1000 and calls `callee` at 0x1100; `table` is at 0x23010.
Lines listed(const Target& target, const std::vector<std::uint8_t>& code,
             const std::vector<ModeChange>& modes = {}) {
  std::vector<std::uint8_t> text = code;
  text.resize(0x200);
  Image image;
  image.target = target;
  image.mode_changes = modes;
  image.sections = {
      {.name = ".text", .address = 0x1000, .size = 0x200, .bytes = text, .mapped = true},
      {.name = ".bss", .address = 0x23000, .size = 0x100, .mapped = true}};
  const std::vector<AddressRange> ranges = {{0x1000, code.size()}};
  return list_function(image, *make_decoder(target), ranges, [](Address address) {
    return address == 0x1100 ? "callee" : address == 0x23010 ? "table" : "";
  })[0];
}

TEST_CASE("an x86-64 listing has labels and names in place of addresses") {
  const Lines lines =
      listed({.architecture = Architecture::X86_64, .position_independent = true},
             {0x48, 0x8d, 0x3d, 0x09, 0x20, 0x02, 0x00,  // lea rdi, [rip + 0x22009]
              0x80, 0x3d, 0x00, 0x20, 0x02, 0x00, 0x05,  // cmp byte [rip + 0x22000], 5
              0xe8, 0xed, 0x00, 0x00, 0x00,              // call 0x1100
              0x75, 0xf2,                                // jne 0x1007
              0xb8, 0x00, 0x11, 0x00, 0x00});            // mov eax, 0x1100
  CHECK(lines == Lines{"lea rdi, [<table>]", "L1:", "cmp byte ptr [<in .bss>], 5", "call <callee>",
                       "jne L1", "mov eax, 0x1100"});
}

TEST_CASE("both halves of an address that AArch64 builds in two steps are named") {
  const Lines lines = listed({.architecture = Architecture::AArch64},
                             {0x00, 0x01, 0x00, 0xd0,    // adrp x0, 0x23000
                              0x00, 0x40, 0x00, 0x91,    // add x0, x0, 0x10
                              0x00, 0x40, 0x00, 0x91});  // the same again, which is no address
  CHECK(lines == Lines{"adrp x0, %part <table>", "add x0, x0, <table>", "add x0, x0, #0x10"});
}

TEST_CASE("a Thumb literal pool is listed as data, with the address in it named") {
  const Lines lines =
      listed({.architecture = Architecture::Arm, .pointer_size = 4, .m_profile = true},
             {0x00, 0x48,  // ldr r0, [pc, #0]
              0x70, 0x47,  // bx lr
              0x10, 0x30, 0x02, 0x00},
             {{0x1000, CodeMode::Thumb}, {0x1004, CodeMode::Data}});
  CHECK(lines == Lines{"ldr r0, [pc, L1]", "bx lr", "L1:", ".word <table>"});
}

TEST_CASE("bytes that are no instruction are listed as they are") {
  CHECK(listed({.architecture = Architecture::X86_64}, {0x06, 0xc3}) == Lines{".byte 0x06", "ret"});
}

}  // namespace
}  // namespace sizediff
