#include "code/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>

#include "code/memory/memory.h"
#include "code/memory/mode_cursor.h"

namespace sizediff {
namespace {

// Small numbers are far more often counts and offsets than addresses.
constexpr Address kLeastAbsoluteAddress = 0x1000;

struct Line {
  Address address = 0;
  std::size_t range = 0;
  std::string text;
  // The address that it mentions, or mentions a part of.
  std::optional<Address> mentions;
  bool upper_part = false;
};

// Finds the addresses that instructions mention, also where two of them build one: adrp and add,
// auipc and jalr, movw and movt. It follows straight code only; what it misses stays a number.
class AddressFinder {
 public:
  explicit AddressFinder(const Target& target) : target_(target) {}

  // `instruction` is that of the last line.
  void follow(const Instruction& instruction, std::vector<Line>& lines) {
    for (const Step& step : instruction.used_steps()) follow(step, lines);
    const Flow flow = instruction.flow;
    if (flow == Flow::Call || flow == Flow::Jump) lines.back().mentions = instruction.target;
    const bool calls = instruction.is_call();
    const bool goes_on =
        calls || flow == Flow::Next || flow == Flow::Nop || instruction.conditional;
    forget(goes_on ? instruction.overwrites | (calls ? target_.convention.caller_saved : 0)
                   : ~std::uint64_t{0});
  }

  void forget(std::uint64_t registers) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if ((registers >> i & 1) != 0) parts_[i].reset();
    }
  }

 private:
  struct Part {
    Address value = 0;
    std::size_t line = 0;
  };

  void follow(const Step& step, std::vector<Line>& lines) {
    const Operation operation = step.operation;
    const auto constant = static_cast<Address>(step.b.constant);
    const bool combines = operation == Operation::Add || operation == Operation::Or;
    const bool accesses = operation == Operation::Load || operation == Operation::Store;
    const bool moves = operation == Operation::Move || operation == Operation::MoveAddress;
    const bool is_constant = step.b.is_constant();
    const Register base = combines && is_constant ? step.a
                          : accesses || moves     ? step.b.base
                                                  : kNoRegister;

    const bool is_absolute = (moves || accesses) && step.b.base == kNoRegister &&
                             !target_.position_independent && constant >= kLeastAbsoluteAddress;
    if (const std::optional<Part> part = parts_[base]) {
      lines.back().mentions = lines[part->line].mentions = wrapped(part->value + constant);
      lines[part->line].upper_part = true;
    } else if (operation == Operation::MoveAddress || (accesses && is_constant) || is_absolute) {
      lines.back().mentions = wrapped(constant);
    }

    if (step.to == kNoRegister) return;
    if (operation == Operation::MoveUpper) {
      parts_[step.to] = Part{constant, lines.size() - 1};
    } else {
      parts_[step.to].reset();
    }
  }

  Address wrapped(Address address) const {
    return target_.pointer_size == 4 ? address & 0xffffffff : address;
  }

  Target target_;
  std::array<std::optional<Part>, kNoRegister + 1> parts_;
};

// A literal pool, a table, or what the decoder does not know. Returns the size of the line.
std::size_t list_data(const Image& image, Bytes bytes, std::size_t size, Line& line) {
  size = std::min(size, bytes.size());
  if (size == 4 && !image.target.big_endian) {
    Address word = 0;
    for (std::size_t i = size; i-- > 0;) word = word << 8 | bytes[i];
    line.text = fmt::format(".word {:#x}", word);
    if (!image.target.position_independent && word >= kLeastAbsoluteAddress) line.mentions = word;
    return size;
  }
  line.text = ".byte";
  for (const std::uint8_t byte : bytes.first(size)) line.text += fmt::format(" {:#04x}", byte);
  return size;
}

std::vector<Line> decode_ranges(const Memory& memory, Decoder& decoder,
                                std::span<const AddressRange> ranges) {
  const Image& image = memory.image();
  const std::size_t least_size = image.target.architecture == Architecture::X86_64 ? 1 : 2;
  AddressFinder finder(image.target);
  ModeCursor modes(image, 0);
  std::vector<Line> lines;
  for (std::size_t range = 0; range < ranges.size(); ++range) {
    Address address = ranges[range].address;
    if (range == 0 || ranges[range - 1].address + ranges[range - 1].size != address) {
      decoder.restart();
      modes = ModeCursor(image, address);
      finder.forget(~std::uint64_t{0});
    }

    Bytes rest = memory.bytes_from(address);
    for (rest = rest.first(std::min<std::uint64_t>(rest.size(), ranges[range].size));
         !rest.empty();) {
      Line& line = lines.emplace_back(Line{address, range});
      const CodeMode mode = modes.mode_at(address);
      Instruction instruction;
      const bool known = mode != CodeMode::Data && decoder.decode(rest, address, mode, instruction);
      if (known) line.text = decoder.text(rest, address, mode);
      std::size_t size = std::min<std::size_t>(instruction.size, rest.size());
      if (line.text.empty()) {
        const std::size_t guess = mode == CodeMode::Data && address % 4 == 0 ? 4 : least_size;
        size = list_data(image, rest, size != 0 ? size : guess, line);
      }
      if (known) finder.follow(instruction, lines);
      rest = rest.subspan(size);
      address += size;
    }
  }
  return lines;
}

// Where the number that stands for `address` lies in `text`: x86's displacement from rip, else the
// address spelt out, else the last number. Its length is 0 where there is none.
std::pair<std::size_t, std::size_t> locate_number(const std::string& text, Address address) {
  if (const std::size_t rip = text.find("[rip"); rip != std::string::npos) {
    return {rip + 1, text.find(']', rip) - rip - 1};
  }
  const std::string spelt = fmt::format("{:#x}", address);
  std::pair<std::size_t, std::size_t> found = {text.size(), 0};
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at - 1] != ' ' && text[at - 1] != '[') continue;
    const std::size_t digit = text.find_first_not_of("#-", at);
    if (digit == std::string::npos || std::isdigit(static_cast<unsigned char>(text[digit])) == 0)
      continue;
    const std::size_t end =
        std::min(text.find_first_not_of("0123456789abcdefx", digit), text.size());
    found = {at, end - at};
    if (text.compare(digit, end - digit, spelt) == 0) break;
  }
  return found;
}

// x86 can mention an address in an instruction that has no steps, such as a vector compare.
void find_rip_relative(Line& line, Address next) {
  const std::size_t rip = line.text.find("[rip ");
  if (rip == std::string::npos) return;
  const Address distance = std::strtoull(line.text.c_str() + rip + 7, nullptr, 0);
  line.mentions = line.text[rip + 5] == '-' ? next - distance : next + distance;
}

void put_name(Line& line, const std::string& name) {
  const auto [at, length] = locate_number(line.text, line.mentions.value_or(0));
  line.text.replace(
      at, length,
      fmt::format("{}{}{}", length == 0 ? " ; " : "", line.upper_part ? "%part " : "", name));
}

std::string outside_name(const Memory& memory, Address address, const AddressNamer& name_at) {
  const Section* section = memory.section_at(address);
  if (section == nullptr) return "";
  const std::string name = name_at(address);
  return "<" + (name.empty() ? "in " + section->name : name) + ">";
}

}  // namespace

std::vector<std::vector<std::string>> list_function(const Image& image, Decoder& decoder,
                                                    std::span<const AddressRange> ranges,
                                                    const AddressNamer& name_at) {
  const Memory memory(image);
  std::vector<Line> lines = decode_ranges(memory, decoder, ranges);
  const auto line_at = [&](Address address) -> const Line* {
    const auto at = std::partition_point(lines.begin(), lines.end(),
                                         [&](const Line& line) { return line.address < address; });
    return at != lines.end() && at->address == address ? &*at : nullptr;
  };

  std::map<Address, std::string> labels;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const AddressRange& range = ranges[lines[i].range];
    const bool last = i + 1 == lines.size() || lines[i + 1].range != lines[i].range;
    find_rip_relative(lines[i], last ? range.address + range.size : lines[i + 1].address);
    const std::optional<Address> target = lines[i].mentions;
    if (target && line_at(*target) != nullptr) labels[*target];
  }
  std::size_t number = 0;
  for (auto& [address, label] : labels) label = fmt::format("L{}", ++number);

  std::vector<std::vector<std::string>> listing(ranges.size());
  for (Line& line : lines) {
    if (labels.contains(line.address)) listing[line.range].push_back(labels[line.address] + ":");
    if (const std::optional<Address> target = line.mentions) {
      const std::string name =
          labels.contains(*target) ? labels[*target] : outside_name(memory, *target, name_at);
      if (!name.empty()) put_name(line, name);
    }
    listing[line.range].push_back(std::move(line.text));
  }
  return listing;
}

}  // namespace sizediff
