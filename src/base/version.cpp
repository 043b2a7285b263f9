#include "base/version.h"

namespace sizediff {

std::string_view version() { return SIZEDIFF_VERSION; }

}  // namespace sizediff
