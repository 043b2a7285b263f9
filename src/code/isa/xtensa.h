// Xtensa code is not traced, but its references are plain to see: it holds no addresses, and loads
// each from a literal with one kind of instruction.
#pragma once

#include <vector>

#include "base/vocabulary.h"

namespace sizediff {

struct XtensaReference {
  Address instruction = 0;
  Address target = 0;
  // It loads the word there; else it calls or jumps there.
  bool loads = false;
};

// What the little-endian function at `start` refers to, but for its own labels.
std::vector<XtensaReference> find_xtensa_references(Bytes code, Address start);

}  // namespace sizediff
