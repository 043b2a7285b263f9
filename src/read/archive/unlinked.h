// Objects, and archives of them, as builds.
#pragma once

#include "read/read_build.h"

namespace sizediff {

Image read_object(const BuildFiles& files, const Detail& detail);

}  // namespace sizediff
