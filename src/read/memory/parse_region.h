// A memory region as the user gives it.
#pragma once

#include <string_view>

#include "read/provenance.h"

namespace sizediff {

// From --region's NAME=ORIGIN:LENGTH, such as FLASH=0x08000000:512K. Throws Error.
Region parse_region(std::string_view text);

}  // namespace sizediff
