#include "read/memory/memory_kinds.h"

#include <algorithm>

#include "base/letter_case.h"
#include "read/map/lines.h"
#include "read/map/section_names.h"
#include "read/purpose.h"

namespace sizediff {
namespace {

using enum MemoryKind;

// Microcontrollers keep banks of one kind side by side, and those of the other kind further off.
constexpr std::uint64_t kSameKind = 16 << 20;
constexpr std::uint64_t kAlignment = 32;

// What shows the kind of a memory. The first that holds decides.
enum class Sign : std::uint8_t {
  // Ferroelectric memory and its like hold the program and its variables alike.
  VariablesInFlash,
  HoldsVariables,
  NamedFlash,
  IsCopiedTo,
  NamedRam,
  HoldsSectionNamedFlash,
  IsCopiedFrom,
  RunsProgramInPlace,
  HoldsSectionNamedRam,
  ReadOnly,
  None
};

MemoryKind kind_of(Sign sign) {
  if (sign == Sign::VariablesInFlash || sign == Sign::None) return Either;
  const bool is_ram = sign == Sign::HoldsVariables || sign == Sign::IsCopiedTo ||
                      sign == Sign::NamedRam || sign == Sign::HoldsSectionNamedRam;
  return is_ram ? Ram : Flash;
}

MemoryKind kind_of_word(std::string_view word) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
  };
  if (word.find("flash") != word.npos || (word.ends_with("rom") && word != "from") ||
      is_one_of({"fram", "mram", "rram", "nvm", "otp", "qspi", "xip"})) {
    return Flash;
  }
  const bool is_ram = word.ends_with("ram") && !word.ends_with("gram") && !word.ends_with("param");
  return is_ram || word.ends_with("tcm") || is_one_of({"ccm", "ddr"}) ? Ram : Either;
}

// By the first word that tells: `ER_IROM1`, `.iram0.text`, `DTCMRAM`.
MemoryKind kind_by_name(std::string_view name) {
  const std::string lower = lower_case(name);
  for (auto word = lower.begin(), end = word; word != lower.end(); word = end) {
    end = std::find_if(word + 1, lower.end(),
                       [&](char c) { return is_letter(c) != is_letter(*word); });
    if (const MemoryKind kind = kind_of_word({word, end}); kind != Either) return kind;
  }
  return Either;
}

// A region; or, outside any, where one section runs or is stored.
struct Bank {
  Address address = 0;
  std::uint64_t size = 0;
  Sign sign = Sign::None;

  Address end() const { return address + std::min(size, ~address); }
  void note(Sign seen) {
    const bool both = sign == Sign::NamedFlash && seen == Sign::HoldsVariables;
    sign = both ? Sign::VariablesInFlash : std::min(sign, seen);
  }
};

Sign sign_of(const Region& region) {
  const MemoryKind named = kind_by_name(region.name);
  if (named != Either) return named == Ram ? Sign::NamedRam : Sign::NamedFlash;
  return region.access == RegionAccess::ReadOnly ? Sign::ReadOnly : Sign::None;
}

Sign sign_of(const PlacedSection& section, bool copied) {
  const bool general = purpose_by_name(section.name) == Purpose::General;
  const SectionKind kind = kind_of_section(section.name);
  if (general ? kind == SectionKind::Variables || kind == SectionKind::Zeros
              : !section.stored && name_has_word(section.name, "bss")) {
    return Sign::HoldsVariables;
  }
  if (copied) return Sign::IsCopiedTo;
  if (general) return Sign::RunsProgramInPlace;
  const MemoryKind named = kind_by_name(section.name);
  if (named == Flash && section.stored) return Sign::HoldsSectionNamedFlash;
  return named == Ram ? Sign::HoldsSectionNamedRam : Sign::None;
}

std::uint64_t distance(const Bank& a, const Bank& b) {
  return std::max(a.address, b.address) -
         std::min({a.end(), b.end(), std::max(a.address, b.address)});
}

// A linker's default script puts code and variables one after the other, so there a neighbour says
// nothing.
bool lie_apart(std::vector<Bank> banks) {
  std::ranges::sort(banks, {}, &Bank::address);
  return std::ranges::adjacent_find(banks, [](const Bank& a, const Bank& b) {
           return distance(a, b) > kSameKind;
         }) != banks.end();
}

// The banks that have a sign before `weakest`, by address.
std::vector<Bank> surer_than(Sign weakest, std::vector<Bank> banks) {
  std::erase_if(banks, [&](const Bank& bank) { return bank.sign >= weakest; });
  std::ranges::stable_sort(banks, {}, &Bank::address);
  return banks;
}

// Of the nearest that is closer than `reach`, or else the bank's own.
Sign sign_near(const Bank& bank, std::span<const Bank> known, std::uint64_t reach) {
  const auto next = std::ranges::upper_bound(known, bank.address, {}, &Bank::address);
  const std::uint64_t ahead = next == known.end() ? reach : distance(bank, *next);
  const std::uint64_t behind = next == known.begin() ? reach : distance(bank, next[-1]);
  if (std::min(ahead, behind) >= reach) return bank.sign;
  return behind <= ahead ? next[-1].sign : next->sign;
}

}  // namespace

bool is_for_a_loader(std::string_view section) {
  const Purpose purpose = purpose_by_name(section);
  return purpose == Purpose::DynamicLinking || purpose == Purpose::HostNote;
}

std::vector<MemoryKind> memory_kinds(std::span<const PlacedSection> sections,
                                     std::span<const Region> regions) {
  std::vector<MemoryKind> kinds(sections.size(), Either);
  if (regions.empty() && std::ranges::any_of(sections, is_for_a_loader, &PlacedSection::name)) {
    return kinds;
  }
  std::vector<Bank> banks;
  for (const Region& region : regions)
    banks.push_back({region.origin, region.length, sign_of(region)});
  const auto bank_at = [&](Index region, Address address, std::uint64_t size) -> std::size_t {
    if (region != kNoIndex) return region;
    banks.push_back({address, size});
    return banks.size() - 1;
  };
  std::vector<std::size_t> bank_of;
  bool copies = false;
  for (const PlacedSection& section : sections) {
    const bool copied = section.stored && section.load_address != section.address &&
                        (section.runs_in == kNoIndex || section.runs_in != section.stored_in);
    bank_of.push_back(bank_at(section.runs_in, section.address, section.size));
    banks[bank_of.back()].note(sign_of(section, copied));
    if (!copied) continue;
    const std::size_t store = bank_at(section.stored_in, section.load_address, section.size);
    banks[store].note(Sign::IsCopiedFrom);
    copies = true;
  }

  const std::vector<Bank> sure = surer_than(Sign::HoldsSectionNamedRam, banks);
  const std::vector<Bank> known = surer_than(Sign::None, banks);
  const bool neighbours_tell = copies || lie_apart(banks);
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const Bank& bank = banks[bank_of[i]];
    Sign sign = bank.sign;
    // What is named for RAM may be its initial values, and then goes on from the rest of the image.
    if (sign == Sign::HoldsSectionNamedRam && sections[i].runs_in == kNoIndex) {
      sign = sign_near(bank, sure, kAlignment);
    }
    // Flash can be mapped beside instruction RAM, and its region named for that bus.
    if (sign == Sign::NamedRam && sign_of(sections[i], false) == Sign::HoldsSectionNamedFlash) {
      sign = Sign::HoldsSectionNamedFlash;
    }
    if (sign == Sign::None && neighbours_tell) sign = sign_near(bank, known, kSameKind);
    kinds[i] = kind_of(sign);
  }
  return kinds;
}

}  // namespace sizediff
