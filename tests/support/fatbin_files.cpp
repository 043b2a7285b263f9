#include "support/fatbin_files.h"

#include <algorithm>

namespace sizediff::test {
namespace {

constexpr std::size_t kShortestRun = 32;

// Fields are a value and its size, in little-endian order.
std::string packed(std::initializer_list<std::pair<std::uint64_t, int>> fields) {
  std::string bytes;
  for (const auto& [value, size] : fields) {
    for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
  }
  return bytes;
}

std::string padded(std::string bytes) {
  bytes.resize((bytes.size() + 7) / 8 * 8);
  return bytes;
}

// Calls `visit(literal, length of the run that repeats its last byte)`. The last has no run.
template <typename Visit>
void for_each_run(const std::string& text, const Visit& visit) {
  // LZ4 wants the last bytes as they are.
  const std::size_t end = text.size() - std::min<std::size_t>(text.size(), 12);
  std::size_t start = 0;
  for (std::size_t at = 0; at < end;) {
    const std::size_t stop = std::min(text.find_first_not_of(text[at], at), end);
    if (stop - at > kShortestRun) {
      visit(text.substr(start, at + 1 - start), stop - at - 1);
      start = stop;
    }
    at = stop;
  }
  visit(text.substr(start), 0);
}

// RFC 8878: a frame of raw and run-length blocks, each of which must be under 128 KiB.
std::string zstd_frame(const std::string& text) {
  std::string frame = packed({{0xfd2fb528, 4}, {0xa0, 1}, {text.size(), 4}});
  for_each_run(text, [&](const std::string& literal, std::size_t run) {
    frame += packed({{literal.size() << 3 | (run == 0 ? 1 : 0), 3}}) + literal;
    if (run > 0) frame += packed({{run << 3 | 2, 3}}) + literal.back();
  });
  return frame;
}

std::string lz4_block(const std::string& text) {
  const auto beyond_token = [](std::size_t length) {
    if (length < 15) return std::string();
    return std::string((length - 15) / 255, '\xff') + static_cast<char>((length - 15) % 255);
  };
  std::string block;
  for_each_run(text, [&](const std::string& literal, std::size_t run) {
    block += static_cast<char>(std::min<std::size_t>(literal.size(), 15) << 4 | (run > 0 ? 15 : 0));
    block += beyond_token(literal.size()) + literal;
    if (run > 0) block += packed({{1, 2}}) + beyond_token(run - 4);
  });
  return block;
}

}  // namespace

std::string cubin_of(const std::vector<PlantedKernel>& kernels) {
  constexpr std::size_t kHeader = 64;
  std::string body;
  std::string names("\0.strtab\0.symtab\0", 17);
  std::string symbols(24, '\0');
  std::string code_headers;
  const auto add_section = [&](std::size_t name, int type, int flags, const std::string& bytes) {
    const std::size_t offset = kHeader + body.size();
    body += bytes;
    return packed({{name, 4},
                   {type, 4},
                   {flags, 8},
                   {0, 8},
                   {offset, 8},
                   {bytes.size(), 8},
                   {type == 2 ? 1 : 0, 4},
                   {0, 4},
                   {1, 8},
                   {0, 8}});
  };
  std::size_t count = 3;
  for (const auto& [name, size] : kernels) {
    code_headers += add_section(names.size(), 1, 6, std::string(size, static_cast<char>(count)));
    symbols +=
        packed({{names.size() + 6, 4}, {0x12, 1}, {0x10, 1}, {count++, 2}, {0, 8}, {size, 8}});
    names += ".text." + name + '\0';
  }
  std::string headers = std::string(64, '\0') + add_section(1, 3, 0, names);
  headers += add_section(9, 2, 0, symbols) + code_headers;
  body = padded(body);
  return packed({{0x464c457f, 4},
                 {0x010102, 4},
                 {0, 8},
                 {2, 2},
                 {190, 2},
                 {1, 4},
                 {0, 8},
                 {0, 8},
                 {kHeader + body.size(), 8},
                 {0, 4},
                 {kHeader, 2},
                 {0, 4},
                 {64, 2},
                 {count, 2},
                 {1, 2}}) +
         body + headers;
}

std::string ptx_of(const std::vector<PlantedKernel>& kernels) {
  std::string text = "// A comment {\n.version 8.0\n.target sm_75\n.address_size 64\n";
  for (const auto& [name, size] : kernels) {
    const std::string start =
        "\n.visible .entry " + name +
        "(\n.param .u64 p\n)\n.maxntid 32, 1, 1\n{\n{ // }\nmov.b64 {%r1, %r2}, %rd1;\n}\n";
    const std::string end = "ret;\n}";
    text += start + std::string(size - start.size() - end.size(), ' ') + end;
  }
  return text + "\n.section .debug_str\n{\n.b8 95, 0\n}\n" + '\0';
}

std::string bytes_of(const PlantedEntry& entry) {
  const auto& [kind, architecture, contents, flags] = entry;
  const std::string stream = (flags & PlantedEntry::kZstd) != 0  ? zstd_frame(contents)
                             : (flags & PlantedEntry::kLz4) != 0 ? lz4_block(contents)
                                                                 : contents;
  const bool is_packed = stream != contents;
  return packed({{kind, 2},
                 {0x101, 2},
                 {64, 4},
                 {padded(stream).size(), 8},
                 {is_packed ? stream.size() : 0, 4},
                 {0, 8},
                 {architecture, 4},
                 {0, 8},
                 {flags | 0x11, 8},
                 {0, 8},
                 {is_packed ? contents.size() : 0, 8}}) +
         padded(stream);
}

std::string fatbin_of(const std::vector<PlantedEntry>& entries) {
  std::string bytes;
  for (const PlantedEntry& entry : entries) bytes += bytes_of(entry);
  return packed({{0xba55ed50, 4}, {1, 2}, {16, 2}, {bytes.size(), 8}}) + bytes;
}

}  // namespace sizediff::test
