// A function as assembly text in which no address appears, so that the listings of two builds
// differ only where their code does. Branch targets become L1, L2, ...; other addresses, the name
// of what they point at.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "code/isa/decoder.h"

namespace sizediff {

// The name of what lies at an address; empty where nothing is known to.
using AddressNamer = std::function<std::string(Address)>;

// The lines of each of a function's `ranges`, which are sorted by address. A label is a line of its
// own.
std::vector<std::vector<std::string>> list_function(const Image& image, Decoder& decoder,
                                                    std::span<const AddressRange> ranges,
                                                    const AddressNamer& name_at);

}  // namespace sizediff
