// One input format. Each has a folder here, and a line in read_build.cpp.
#pragma once

#include "read/read_build.h"

namespace sizediff {

struct Reader {
  // By its content. Never throws.
  bool (*recognises)(const InputFile& file);
  // Sets the kind and the detail, and opens the files that go with it. Throws Error.
  void (*open)(BuildFiles& files);
  // `detail` is no more than files.detail.
  Image (*read)(const BuildFiles& files, const Detail& detail);
};

extern const Reader kElfReader;
extern const Reader kMachOReader;
extern const Reader kPeReader;
extern const Reader kArchiveReader;
extern const Reader kMapReader;

// Throws Error if a map or a debug file was named for a build that takes none. `kind` is "an
// archive".
void refuse_companions(const BuildPaths& paths, std::string_view kind);

// The first step of a reader: an image with the build's path, kind and file, and nothing read yet.
Image start_image(const BuildFiles& files, const Detail& detail);

// Its last step. Sorts the pointers, the imports and the mode changes by address. Of mode changes
// at one address the last added stays.
void sort_by_address(Image& image);

}  // namespace sizediff
