// Sizes as users write them, in any option or file.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sizediff {

// `4096`, `4,096`, `0x1000`, `4KiB` or `1.5 MB`. kB, MB and GB are powers of 1000; KiB, MiB and GiB
// are powers of 1024, as K, M and G are in a linker script.
std::optional<std::uint64_t> parse_size(std::string_view text);

// `2.5%`, in millionths of a percent.
std::optional<std::uint64_t> parse_percentage(std::string_view text);

}  // namespace sizediff
