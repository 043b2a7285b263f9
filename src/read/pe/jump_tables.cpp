// MSVC's entries count from the file's base, and Clang's from their table. Either way they are
// aligned words that lead a little way back, as several in a row of code never do.
#include <algorithm>
#include <cstring>

#include "read/pe/parts.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kFewestEntries = 3;
// For a function that calls nothing, and so has no unwind entry to tell its start.
constexpr std::uint64_t kLongestLeaf = 64 << 10;

// `code` is all of one function, or all that lies between two that have unwind entries.
void mark_in(const Section& section, AddressRange code, bool is_function, Address base,
             Image& image) {
  const Address end = code.address + code.size;
  const auto run_from = [&](Address table, Address origin) {
    const std::uint64_t reach =
        std::min(table - code.address, is_function ? code.size : kLongestLeaf);
    Address at = table;
    for (; at + 4 <= end; at += 4) {
      std::int32_t entry = 0;
      std::memcpy(&entry, section.bytes.data() + (at - section.address), sizeof entry);
      if (table - 1 - (origin + entry) >= reach) break;
    }
    return at - table;
  };
  for (Address at = align_up(code.address, 4); at < end; at += 4) {
    const std::uint64_t size = std::max(run_from(at, base), run_from(at, at));
    if (size < 4 * kFewestEntries) continue;
    // Only further tables follow in a function, some of them of bytes.
    const Address stop = is_function ? end : at + size;
    image.mode_changes.push_back({at, CodeMode::Data});
    image.mode_changes.push_back({stop, CodeMode::Native});
    at = stop - 4;
    if (is_function) return;
  }
}

}  // namespace

void mark_jump_tables(const lief::PeTables& file, Image& image) {
  std::vector<AddressRange> functions = image.unwound_ranges;
  std::ranges::sort(functions, {}, &AddressRange::address);
  for (const Section& section : image.sections) {
    if (section.content != Content::Code) continue;
    const Address end = section.address + section.bytes.size();
    Address at = section.address;
    for (auto next = std::ranges::lower_bound(functions, at, {}, &AddressRange::address);
         next != functions.end() && next->address < end; ++next) {
      if (next->address < at) continue;
      mark_in(section, {at, next->address - at}, false, file.header.base, image);
      at = std::min(end, next->address + next->size);
      mark_in(section, {next->address, at - next->address}, true, file.header.base, image);
    }
    mark_in(section, {at, end - at}, false, file.header.base, image);
  }
}

}  // namespace sizediff
