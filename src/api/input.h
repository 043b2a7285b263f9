// What a path on the command line stands for.
#pragma once

#include "read/read_build.h"

namespace sizediff {

struct BuildInput {
  enum class Form : std::uint8_t { Build, Package, Folder, StoredPackage };

  BuildPaths paths;
  // Of a folder, it has only the path.
  InputFile file;
  Form form = Form::Build;

  bool is_package() const { return form != Form::Build; }
};

// A path may go on into a package: `app.aar/jni/x86/libapp.so`. Throws Error.
BuildInput open_input(const BuildPaths& paths);

}  // namespace sizediff
