#include "read/memory/parse_region.h"

#include "base/fail.h"
#include "base/prose.h"
#include "base/size.h"
#include "read/map/lines.h"

namespace sizediff {

Region parse_region(std::string_view text) {
  const std::string_view name = trimmed(before(text, "="));
  const auto origin = parse_size(before(after(text, "="), ":"));
  const auto length = parse_size(after(after(text, "="), ":"));
  if (name.empty() || !origin || !length || *length == 0 || *length - 1 > ~*origin) {
    fail("--region {} is not NAME=ORIGIN:LENGTH, as in FLASH=0x08000000:512K.", printable(text));
  }
  return {std::string(name), *origin, *length};
}

}  // namespace sizediff
