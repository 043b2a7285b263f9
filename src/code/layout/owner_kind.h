// What sort of thing can own bytes.
#pragma once

#include <cstdint>

namespace sizediff {

enum class OwnerKind : std::uint8_t {
  Function,  // nameless in a stripped file
  Variable,
  String,
  Constant,  // nameless data that something refers to: a jump table, a literal, a GOT slot
  Import,  // lies in another file; its pieces, if any, are its stub, its slot and their relocations
  Leftover,  // the bytes of an object that nothing names or refers to
  Unowned,   // padding, headers and tables that no symbol or object owns
  // These lie in fatbins, and have pieces for each architecture that they are compiled for.
  GpuKernel,
  GpuSymbol,  // a device function or variable
  GpuRest     // an entry's headers and tables, or all of one that was not looked into
};

constexpr bool is_on_gpu(OwnerKind kind) { return kind >= OwnerKind::GpuKernel; }

}  // namespace sizediff
