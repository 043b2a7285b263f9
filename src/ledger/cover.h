// Covers every byte of every section exactly once. Extents come first, attachments take what those
// leave, and the rest stays with its object, or with no one.
#pragma once

#include <vector>

#include "attribute/attribute.h"

namespace sizediff {

// Bytes with one holder and one label. A holder is an entity, or one of Cover::remainders, which
// are numbered on from the entities.
struct [[gnu::packed]] Stroke {
  std::uint32_t size = 0;
  Index holder = 0;
  Index section = 0;
  Index label = 0;
  // The part whose own bytes these are; kNoIndex for those that only serve it.
  Index part = kNoIndex;
  Content content = Content::Data;
};

// The bytes of a section that no entity owns: one object's, or those outside all objects.
struct Remainder {
  Index section = 0;
  Index object = kNoIndex;
};

struct Cover {
  std::vector<Stroke> strokes;
  std::vector<Remainder> remainders;
};

// Adds the labels that overlays make to the attribution's.
Cover cover_sections(const Program& program, std::vector<Attachment> attachments,
                     Attribution& attribution);

}  // namespace sizediff
