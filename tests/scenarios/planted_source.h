// A small program in which bytes can be planted: PLANT(n) in its source becomes 1,024 bytes of
// no-ops in build n, and nothing in the others. For x86-64.
#pragma once

#include <fmt/format.h>

#include <string>

#include "support/locations.h"
#include "support/workspace.h"

namespace sizediff::test {

class PlantedSource : public Workspace {
 public:
  // `compile` is followed by a definition, the source file and the output.
  PlantedSource(const std::string& file, std::string_view source, std::string compile = "g++ -O2")
      : command_(fmt::format("{} -DWHERE={{0}} {} -o {{0}}.elf", compile, file)) {
    write(file,
          fmt::format("#define PLANT(n) if (WHERE == n) asm volatile(\".fill {}, 1, 0x90\")\n{}",
                      kPlanted, source));
    build(0);
  }

  static bool is_possible() {
#ifdef __x86_64__
    return true;
#else
    report_skipped("these tests plant x86 instructions");
    return false;
#endif
  }

  // The labels of the rows that grow by at least 95% of the bytes planted at this place.
  std::string row_of(int place, std::string_view options) const {
    build(place);
    const auto diff = report(fmt::format("0.elf {}.elf {}", place, options));
    std::string labels;
    for (const auto& row : diff["rows"]) {
      if (row["delta"] < kPlanted * 95 / 100) continue;
      for (const auto& dimension : diff["by"]) {
        labels +=
            (labels.empty() ? "" : " ") + row[dimension.get<std::string>()].get<std::string>();
      }
    }
    return labels;
  }

 private:
  // The alignment of loops can swallow 5% of much less.
  static constexpr int kPlanted = 1024;

  void build(int place) const { must_run(fmt::format(fmt::runtime(command_), place)); }

  std::string command_;
};

}  // namespace sizediff::test
