// A range that one entity owns.
#pragma once

#include "base/vocabulary.h"

namespace sizediff {

enum class ExtentKind : std::uint8_t {
  Body,      // the entity itself, or its cold part
  Linkage,   // a PLT stub or a GOT slot that leads to it
  Reserved,  // attachments lie here; it has no entity
};

struct Extent {
  Address address = 0;
  std::uint64_t size = 0;
  Index section = 0;
  Index entity = kNoIndex;
  ExtentKind kind = ExtentKind::Body;
  Content content = Content::Code;

  Address end() const { return address + size; }
};

}  // namespace sizediff
