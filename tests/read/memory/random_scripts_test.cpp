// Random linker scripts, linked by GNU ld and lld. The generator knows which memories are RAM; all
// figures come from the linker, objcopy and size. SIZEDIFF_RANDOM_SCRIPTS sets the number of seeds.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <map>
#include <random>
#include <sstream>

#include "read/elf_samples.h"
#include "read/map/linker_map.h"

namespace sizediff::test {
namespace {

struct Project {
  std::string source;
  std::string script;
  std::vector<Region> regions;
  std::vector<std::string> in_ram;
  bool has_reservations = false;
};

class Generator {
 public:
  // `tight` makes the first flash or the first RAM likely to overflow.
  Generator(unsigned seed, bool tight) : random_(seed) {
    const std::uint64_t flash = tight && chance(2) ? 0x400 : 0x8000;
    const std::uint64_t ram = tight && flash > 0x400 ? 0x400 : 0x8000;
    add_region(pick({"FLASH", "ROM", "m_text"}), pick({"(rx)", "(rwx)", ""}), 0x8000000, flash);
    add_region(pick({"FLASH2", "CONFIG", "EE"}), "(r)", 0x8000000 + (chance(2) ? flash : 0x80000));
    add_region(pick({"RAM", "SRAM1", "m_data"}), pick({"(rw)", "(xrw)", ""}), 0x20000000, ram);
    add_region(pick({"RAM2", "SHARED"}), "(rw)", 0x20000000 + (chance(2) ? ram : 0x40000));
    add_region(pick({"ITCM", "IRAM"}), pick({"(rx)", "(rwx)"}), 0x400);
  }

  Project run() {
    add(".text", "ax", kFlash);
    for (int i = number(3); i > 0; --i) add_in_flash();
    add(".rodata", "a", kFlash);
    const bool at_address = chance(4);
    if (chance(3)) add_unstored(kRam);
    if (at_address) {
      sections_ += ".last : { _end_of_flash = .; } >" + project_.regions[kFlash].name + "\n";
      add(".data", pick({"aw", "awx"}), kRam, "", "AT(_end_of_flash)");
    } else {
      add_copied(".data", pick({"aw", "awx"}), kRam);
    }
    const int before_bss = number(3);
    const int count = before_bss + number(3);
    for (int i = 0; i <= count; ++i) {
      const std::size_t memory = kRam + number(3);
      if (i == before_bss) {
        add(".bss", "aw", kRam, chance(2) ? "(NOLOAD)" : "");
      } else if (at_address || chance(2)) {
        add_unstored(memory);
      } else {
        add_copied(new_name(), pick({"aw", "ax", "a"}), memory);
      }
    }
    if (!at_address && chance(3)) add_in_flash();
    project_.has_reservations = chance(3);
    if (!project_.has_reservations && chance(2)) add_stack();
    // lld has no table of its regions, but says where each would go on.
    for (const Region& region : project_.regions) {
      sections_ += fmt::format(".end_{0} : {{ end_{0} = .; }} >{0}\n", region.name);
    }
    if (project_.has_reservations) {
      add(".heap", "", kRam, "(COPY)");
      add(".stack_dummy", "", kRam + number(2), "(COPY)");
    }
    project_.script = "MEMORY {\n" + memory_ + "}\nSECTIONS {\n" + sections_ + "}\n";
    return project_;
  }

 private:
  static constexpr std::size_t kFlash = 0;
  static constexpr std::size_t kRam = 2;

  int number(int count) { return static_cast<int>(random_() % count); }
  bool chance(int one_in) { return number(one_in) == 0; }
  std::string pick(const std::vector<std::string>& items) {
    return items[random_() % items.size()];
  }
  std::string new_name() { return fmt::format(".s{}", ++names_); }

  void add_region(const std::string& name, const std::string& attributes, Address origin,
                  std::uint64_t length = 0x8000) {
    memory_ +=
        fmt::format("{} {} : ORIGIN = {:#x}, LENGTH = {:#x}\n", name, attributes, origin, length);
    project_.regions.push_back({name, origin, length});
  }

  void add(const std::string& name, const std::string& flags, std::size_t memory,
           const std::string& type = "", const std::string& at = "", const std::string& tail = "") {
    // Compilers name an input section for what it holds, unless the source names it.
    const std::string family = type == "(NOLOAD)" ? ".bss"
                               : flags == "a"     ? ".rodata"
                               : flags == "aw"    ? ".data"
                                                  : ".text";
    const bool by_compiler = name.starts_with(".s") && type != "(COPY)" && !chance(3);
    const std::string input = by_compiler ? family + name : name;
    project_.source +=
        fmt::format(".section {},\"{}\"; .balign {}; .skip {}\n", input,
                    input.starts_with(".bss") ? "aw" : flags, 1 << number(6), 1 + number(700));
    sections_ += fmt::format("{} {} : {} {{ KEEP(*({})) }} >{} {}\n", name, type, at, input,
                             project_.regions[memory].name, tail);
    if (memory >= kRam) project_.in_ram.push_back(name);
  }

  void add_in_flash() {
    add(new_name(), pick({"a", "aw", "ax"}), kFlash + number(2), chance(4) ? "(NOLOAD)" : "");
  }
  void add_unstored(std::size_t memory) { add(new_name(), pick({"aw", "a"}), memory, "(NOLOAD)"); }
  void add_copied(const std::string& name, const std::string& flags, std::size_t memory) {
    add(name, flags, memory, "", "", "AT>" + project_.regions[kFlash].name);
    if (chance(2)) sections_ += fmt::format("from{0} = LOADADDR({1});\n", ++names_, name);
  }

  void add_stack() {
    sections_ += fmt::format("._user_heap_stack (NOLOAD) : {{ . = ALIGN(8); . += {}; }} >{}\n",
                             8 * (1 + number(100)), project_.regions[kRam].name);
    project_.in_ram.emplace_back("._user_heap_stack");
  }

  std::mt19937 random_;
  Project project_;
  std::string memory_;
  std::string sections_;
  int names_ = 0;
};

struct Figures {
  std::uint64_t load = 0;
  std::uint64_t ram = 0;
  std::vector<std::uint64_t> used;

  std::string text() const {
    return fmt::format("load {}, ram {}, regions {}", load, ram, fmt::join(used, " "));
  }
};

Figures figures_of(const Image& image, bool with_reservations = true) {
  Figures figures{total(image, Measure::Load), total(image, Measure::Ram)};
  for (const Region& region : image.provenance.regions) {
    figures.used.push_back(region.used - (with_reservations ? 0 : region.reserved));
  }
  return figures;
}

// Links app.elf, even if it overflows, and app.map.
Figures link(const Workspace& work, const Project& project, const std::string& linker) {
  work.write("app.s", project.source);
  work.write("app.ld", project.script);
  std::istringstream lines(work.must_run(fmt::format(
      "rm -f app.elf app.map app.hex; as app.s -o app.o && {} -e 0 -T app.ld app.o -Map=app.map -o "
      "app.elf --noinhibit-exec "
      "--no-check-sections; size -A app.elf | awk '/^\\./ {{print $1, $2}}'; "
      "nm -t d app.elf | awk '{{print $3, $1 + 0}}' CONVFMT=%d OFMT=%d; "
      "objcopy -O verilog app.elf app.hex && echo load $(grep -v @ app.hex | tr -d '\\r' | wc -w)",
      linker)));
  std::map<std::string, std::uint64_t> values;
  for (std::string name; lines >> name;) lines >> values[name];
  Figures figures{values.at("load")};
  for (const std::string& name : project.in_ram) figures.ram += values.at(name);
  for (const Region& region : project.regions) {
    figures.used.push_back(values.at("end_" + region.name) - region.origin);
  }
  // GNU ld's own count leaves out what is stored with AT(address), and lld's takes in the alignment
  // of where sections run. For those the flash is used up to the end of what objdump lists.
  if (values.contains("_end_of_flash") || linker == "ld.lld") {
    std::istringstream rows(work.must_run(
        "objdump -hw app.elf | awk '/ALLOC/ && $3 !~ /^0*$/ {print $3, (/CONTENTS/ ? $5 : $4)}'"));
    figures.used[0] = 0;
    for (std::uint64_t size = 0, at = 0; rows >> std::hex >> size >> at;) {
      const std::uint64_t offset = at - project.regions[0].origin;
      if (offset < project.regions[0].length)
        figures.used[0] = std::max(figures.used[0], offset + size);
    }
  }
  return figures;
}

unsigned seeds() {
  const char* count = std::getenv("SIZEDIFF_RANDOM_SCRIPTS");
  return count != nullptr ? std::stoul(count) : 40;
}

bool says_it_cannot_tell(const Image& image) {
  return has_warning(image, "cannot tell") || has_warning(image, "does not show");
}

Image map_beside(const Image& linked, const BuildPaths& map) {
  BuildFiles files = open_build(map, open_build_file(map.path));
  files.known_sections = known_sections_of(linked);
  return read_image(files);
}

TEST_CASE("regions and measures of random scripts are those of the linker and objcopy") {
  const Workspace work;
  unsigned sure = 0;
  for (unsigned seed = 0; seed < seeds(); ++seed) {
    const Project project = Generator(seed, false).run();
    for (const std::string linker : {"ld.bfd", "ld.lld"}) {
      if (!has_program(linker)) continue;
      INFO("seed ", seed, ", ", linker, "\n", project.script);
      const Figures expected = link(work, project, linker);
      const std::vector<Region> given =
          linker == "ld.lld" ? project.regions : std::vector<Region>();
      const Image linked = image_of({.path = work.path("app.elf"), .regions = given});
      CHECK(figures_of(linked, false).text() == expected.text());
      if (!project.has_reservations) CHECK(figures_of(linked).text() == expected.text());

      const Image by_segments = image_of({work.path("app.elf")}, {.map = false});
      CHECK(total(by_segments, Measure::Load) == expected.load);
      CHECK(total(by_segments, Measure::Ram) == expected.ram);

      const BuildPaths map{.path = work.path("app.map"), .regions = given};
      CHECK(figures_of(map_beside(linked, map)).text() == figures_of(linked).text());
      const Image alone = image_of(map);
      for (const Section& section : alone.sections) {
        const bool stored = section_named(linked, section.name).measures.has(Measure::Load);
        CHECK_MESSAGE(
            (section.measures.has(Measure::Load) == stored || section.in_doubt.has(Measure::Load)),
            section.name);
      }
      if (says_it_cannot_tell(alone)) continue;
      CHECK(figures_of(alone).text() == figures_of(linked).text());
      ++sure;
    }
  }
  CHECK(sure > seeds() / 4);
}

TEST_CASE("the map of a link that overflows gives the linker's figures, or says that it cannot") {
  const Workspace work;
  unsigned overflows = 0;
  for (unsigned seed = 0; seed < seeds(); ++seed) {
    const Project project = Generator(seed, true).run();
    if (project.has_reservations || project.script.find("AT(") != std::string::npos) continue;
    INFO("seed ", seed, "\n", project.script);
    const Figures expected = link(work, project, "ld.bfd");
    const Image alone =
        map_beside(image_of({work.path("app.elf")}, {.map = false}), {work.path("app.map")});
    if (says_it_cannot_tell(alone)) continue;
    CHECK(figures_of(alone).text() == expected.text());
    overflows +=
        expected.used[0] > project.regions[0].length || expected.used[2] > project.regions[2].length
            ? 1
            : 0;
  }
  CHECK(overflows > seeds() / 4);
}

}  // namespace
}  // namespace sizediff::test
