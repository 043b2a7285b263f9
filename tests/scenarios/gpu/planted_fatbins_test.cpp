// GPU code that the tests write themselves, so that they need no nvcc.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "scenarios/gpu/gpu_reports.h"
#include "support/fatbin_files.h"
#include "support/locations.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using Entry = PlantedEntry;
using Kernels = std::vector<PlantedKernel>;
using nlohmann::json;

// add_kernel<float>(float*) and the like.
constexpr const char* kAddFloat = "_Z10add_kernelIfEvPT_";
constexpr const char* kAddDouble = "_Z10add_kernelIdEvPT_";
constexpr const char* kMulFloat = "_Z10mul_kernelIfEvPT_";

Kernels usual_kernels() { return {{kAddFloat, 4000}, {kAddDouble, 9000}, {kMulFloat, 2000}}; }

Entry cubin(std::uint32_t architecture, const Kernels& kernels = usual_kernels(),
            std::uint64_t flags = 0) {
  return {Entry::kCubin, architecture, cubin_of(kernels), flags};
}
Entry ptx(std::uint32_t architecture, const Kernels& kernels = usual_kernels(),
          std::uint64_t flags = 0) {
  return {Entry::kPtx, architecture, ptx_of(kernels), flags};
}
std::int64_t size_of(const Entry& entry) { return std::ssize(bytes_of(entry)); }

class Planted : public Workspace {
 public:
  Planted() {
    write("rules.yaml", "format: 1\nruntime: Toy\nkernels: [{gpu: true, match: (*)_kernel}]\n");
  }

  // Makes NAME.o.
  void assemble(const std::string& name, const std::string& bytes,
                const std::string& section = ".nv_fatbin") const {
    write(name + ".bin", bytes);
    write(name + ".s", fmt::format(".section {},\"a\"\n.balign 8\nfatbinData: .incbin \"{}.bin\"\n"
                                   ".section .note.GNU-stack,\"\"\n",
                                   section, name));
    must_run(fmt::format("as {0}.s -o {0}.o", name));
  }
  // Makes NAME.so too.
  void link(const std::string& name, const std::vector<Entry>& entries) const {
    assemble(name, fatbin_of(entries));
    must_run(fmt::format("gcc -shared {0}.o -o {0}.so", name));
  }
  Outcome gate(const std::string& builds, const std::string& budget) const {
    write("budget.yaml", budget);
    return run("sizediff " + builds + " --rules rules.yaml --budget budget.yaml");
  }
};

TEST_CASE("each entry's bytes go to its architecture, in every kind of file and section") {
  const Planted work;
  const std::vector<Entry> entries = {
      cubin(75), cubin(90, usual_kernels(), 0x100000 | Entry::kZstd),
      cubin(100, usual_kernels(), 0x200000), ptx(90, usual_kernels(), Entry::kLz4)};
  const Sizes planted = {{"sm_75", 2 * size_of(entries[0])},
                         {"sm_90a", size_of(entries[1])},
                         {"sm_100f", size_of(entries[2])},
                         {"compute_90", size_of(entries[3])}};
  const std::string bytes = fatbin_of(entries) + fatbin_of({entries[0]});
  work.assemble("k", bytes);
  work.assemble("amid", "some other data." + bytes + "and more", ".rodata");
  work.write("main.c", "int main(void) { return 0; }");
  work.must_run(
      "gcc -shared k.o -o k.so -Wl,-Map=k.so.map && strip k.so -o bare.so && ar rc k.a k.o && "
      "gcc -no-pie main.c k.o -o program && gcc -s -no-pie main.c amid.o -o bare-program");
  for (const std::string file :
       {"k.o", "k.a", "k.so", "k.so --quick", "bare.so", "program", "bare-program"}) {
    CAPTURE(file);
    CHECK(gpu_architectures(work, file) == planted);
    std::int64_t sum = 0;
    for (const auto& [label, size] : sizes_by(work, "symbol", file + " --measure file"))
      sum += size;
    CHECK(sum == std::ssize(work.read(file.substr(0, file.find(' ')))));
  }
  CHECK(sizes_by(work, "object", "k.so --filter architecture=sm_75") ==
        Sizes{{"k.o", planted.at("sm_75")}});
}

TEST_CASE("the magic number amid other data is no fatbin") {
  const Planted work;
  work.assemble("k", "text" + fatbin_of({cubin(75)}).substr(0, 300), ".rodata");
  CHECK(gpu_architectures(work, "k.o").empty());
}

TEST_CASE("kernels have their own bytes, and operators and dtypes by a user's rules") {
  const Planted work;
  work.link("k", {cubin(86), ptx(86)});
  for (const std::string architecture : {"sm_86", "compute_86"}) {
    const std::string only =
        "k.so --rules rules.yaml --filter content=code --filter architecture=" + architecture;
    CHECK(sizes_by(work, "operator", only) == Sizes{{"add", 13000}, {"mul", 2000}});
    CHECK(sizes_by(work, "dtype", only) == Sizes{{"float32", 6000}, {"float64", 9000}});
  }
  // Its section's header and name, and its symbol.
  CHECK(
      sizes_by(work, "operator", "k.so --rules rules.yaml --filter architecture=sm_86").at("mul") ==
      2000 + 64 + std::ssize(std::string(".text.") + kMulFloat) + 1 + 24);
  CHECK_FALSE(has(work.must_run("sizediff show k.so"), "its share"));
}

TEST_CASE("in a compressed entry each kernel has its share, and reports say so") {
  const Planted work;
  std::mt19937 random(18);
  for (const std::uint64_t method : {Entry::kZstd, Entry::kLz4}) {
    const Kernels kernels = {{kAddFloat, 200 + random() % 90000},
                             {kMulFloat, 200 + random() % 90000}};
    const Entry entry = ptx(80, kernels, method);
    work.link("k", {entry});
    const Sizes sizes =
        sizes_by(work, "operator", "k.so --rules rules.yaml --filter architecture=compute_80");
    const auto share =
        static_cast<std::int64_t>((size_of(entry) - 64) * kernels[0].size / entry.contents.size());
    CHECK(std::abs(sizes.at("add") - share) <= 1);
    CHECK(sizes.at("add") + sizes.at("mul") + sizes.at("[none]") == size_of(entry));
  }
  for (const std::string command :
       {"show k.so", "show k.so --format markdown", "why k.so add_kernel"}) {
    CHECK(has(work.must_run("sizediff " + command + " | tr '\\n' ' '"),
              "its share of the compressed size"));
  }
  CHECK(work.report("show k.so")["build"]["gpu"][0]["shares"] == true);
}

TEST_CASE("an entry that cannot be read is counted whole, with a warning") {
  const Planted work;
  const Entry good = cubin(75);
  const std::string packed = bytes_of(cubin(86, usual_kernels(), Entry::kZstd));
  const auto patched = [&](std::size_t at, const std::string& bytes) {
    return std::string(packed).replace(at, bytes.size(), bytes);
  };
  const struct {
    std::string entry, architecture, cause;
  } cases[] = {{patched(0, "\x77"), "unknown_86", "the form is unknown"},
               {patched(41, "\x40"), "sm_86", "the form is unknown"},
               {patched(64, "junk"), "sm_86", "does not unpack"},
               {patched(59, "\x40"), "sm_86", "512 MiB"},
               {patched(12, "\x01"), "unknown_gpu", "the form is unknown"}};
  for (const auto& [entry, architecture, cause] : cases) {
    const std::string expected = cause;
    CAPTURE(expected);
    std::string bytes = fatbin_of({good, cubin(86, usual_kernels(), Entry::kZstd)});
    work.assemble("k", bytes.replace(bytes.size() - entry.size(), entry.size(), entry));
    CHECK(gpu_architectures(work, "k.o") ==
          Sizes{{"sm_75", size_of(good)}, {architecture, std::ssize(entry)}});
    CHECK(sizes_by(work, "symbol", "k.o").at("[GPU code]") == std::ssize(entry));
    const Outcome shown = work.run("sizediff show k.o");
    CHECK(has(shown.err, "k.o: 1 entry of GPU code"));
    CHECK(has(shown.err, expected));
    check_outcome(work.gate("show k.o", "forbid: [{operator: div}]"), 2,
                  "some GPU code could not be read");
  }
}

TEST_CASE("findings name an architecture that is new or gone, with or without --quick") {
  const Planted work;
  work.link("a", {cubin(86)});
  work.link("b", {cubin(86), ptx(90)});
  for (const std::string quick : {"", " --quick"}) {
    const json added = work.report("a.o b.o --rules rules.yaml" + quick)["findings"];
    REQUIRE(added.size() == 1);
    CHECK(added[0]["kind"] == "architecture-added");
    CHECK(added[0]["delta"] == size_of(ptx(90)));
    CHECK(added[0]["summary"] == "1 GPU architecture is new: compute_90 (PTX)");
  }
  work.link("c", {cubin(89)});
  const json swapped = work.report("a.so c.so")["findings"];
  CHECK(of_kind(swapped, "architecture-removed")["delta"] == -size_of(cubin(86)));
  CHECK(of_kind(swapped, "architecture-added")["delta"] == size_of(cubin(89)));
}

TEST_CASE("findings tell new kernels from further instantiations, and from renamed ones") {
  const Planted work;
  work.link("a", {ptx(86, {{"_Z4scanILi1EEvv", 1000},
                           {"_Z4sortILi1EEvv", 50000},
                           {"_Z4sortILi2EEvv", 60000},
                           {"_Z4eachIXadL_ZN21_INTERNAL_aaaaaaaa_1_1fEvEEEvv", 7000}})});
  work.link("b", {ptx(86, {{"_Z4scanILi1EEvv", 1000},
                           {"_Z4scanILi2EEvv", 2000},
                           {"_Z4scanILi3EEvv", 3000},
                           {"_Z4sortILb0ELi1EEvv", 50000},
                           {"_Z4sortILb0ELi2EEvv", 60000},
                           {"fresh", 800},
                           {"_Z4eachIXadL_ZN21_INTERNAL_bbbbbbbb_1_1fEvEEEvv", 7000}})});
  const json findings = work.report("a.o b.o")["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(findings[0]["delta"] == 5800);
  CHECK(findings[0]["summary"] ==
        "3 GPU kernels are new, 2 of them from templates that both builds have");
  CHECK(findings[0]["evidence"][0]["text"] == "scan");
  CHECK(findings[0]["evidence"][0]["remark"] == "2 further instantiations");
  CHECK(findings[0]["evidence"][1]["text"] == "fresh");

  work.link("c", {ptx(86, {{kAddFloat, 4000}})});
  work.link("d", {ptx(86)});
  const json labelled = work.report("c.o d.o --rules rules.yaml")["findings"];
  CHECK(of_kind(labelled, "dtype-added")["delta"] == 9000);
  CHECK(of_kind(labelled, "operator-added")["delta"] == 2000);
}

TEST_CASE("a change of compression is a diagnosis, and makes no kernel grow") {
  const Planted work;
  const Entry packed = cubin(86, usual_kernels(), Entry::kZstd);
  work.link("a", {packed});
  work.link("b", {cubin(86)});
  const json report = work.report("a.o b.o --rules rules.yaml");
  const json diagnosis = of_kind(report["diagnoses"], "gpu-compression");
  CHECK(diagnosis["basis"] == "recorded");
  CHECK(has(diagnosis["summary"].get<std::string>(),
            "sm_86 was compressed with zstd and is now not compressed"));
  CHECK(diagnosis["saving"] == size_of(cubin(86)) - size_of(packed));
  REQUIRE(report["findings"].size() == 1);
  CHECK(report["findings"][0]["kind"] == "layout");

  work.link("c", {cubin(86, {{kAddFloat, 4000}}, Entry::kZstd)});
  CHECK(of_kind(work.report("a.o c.o")["diagnoses"], "gpu-compression").is_null());
}

TEST_CASE("savings gives each architecture's bytes, its cards and its flag") {
  const Planted work;
  work.link("k", {cubin(75), cubin(80), cubin(86), cubin(90), ptx(80)});
  const json plan = work.report("savings k.so");
  const auto risk_of = [&](const std::string& name) {
    return saving_for(plan, name)["risk"].get<std::string>();
  };
  CHECK(saving_for(plan, "sm_75")["bytes"] == size_of(cubin(75)));
  CHECK(has(saving_for(plan, "sm_75")["change"].get<std::string>(),
            "-gencode arch=compute_75,code=sm_75"));
  CHECK(has(saving_for(plan, "sm_75")["change"].get<std::string>(), "leave out 75-real"));
  CHECK(has(saving_for(plan, "sm_80")["change"], "keep only 80-virtual"));
  CHECK(risk_of("sm_75") == "Without it, Turing (T4/RTX 20) can no longer run the kernels.");
  CHECK(has(risk_of("sm_86"), "Ampere (A10/RTX 30) and Ada (L4/RTX 40) must fall back on sm_80"));
  CHECK(has(risk_of("sm_90"), "Hopper (H100/H200) must compile the PTX of compute_80"));
  CHECK(has(risk_of("compute_80"), "and later cards can no longer run the kernels"));
  CHECK(plan["together"]["bytes"] == 4 * size_of(cubin(75)));
  CHECK(work.report("why k.so sm_86")["retained"] == size_of(cubin(86)));

  // Another fatbin's code is nothing to fall back on.
  work.assemble("two", fatbin_of({cubin(90)}) + fatbin_of({cubin(90), ptx(80)}));
  CHECK(has(saving_for(work.report("savings two.o"), "sm_90")["risk"].get<std::string>(),
            "can no longer run some of the kernels"));
}

TEST_CASE("budgets limit GPU code, and do not pass on what was not unpacked") {
  const Planted work;
  work.link("a", {cubin(86, {{kAddFloat, 4000}})});
  work.link("b", {cubin(86), ptx(90)});
  const auto limit = [](std::int64_t bytes) {
    return fmt::format("budgets: [{{architecture: sm_86, max_size: {}}}]", bytes);
  };
  CHECK(work.gate("show b.so --quick", limit(size_of(cubin(86)))).status == 0);
  CHECK(work.gate("show b.so --quick", limit(size_of(cubin(86)) - 1)).status == 1);
  CHECK(work.gate("a.so b.so", "forbid: [{architecture: compute_*}]").status == 1);
  CHECK(work.gate("show a.so", "forbid: [{architecture: compute_*}, {operator: mul}]").status == 0);
  CHECK(work.gate("a.so b.so", "budgets: [{dtype: float64, max_growth: 10000}]").status == 1);
  const Outcome quick = work.gate("show b.so --quick", "forbid: [{operator: mul}]");
  CHECK(quick.status == 2);
  CHECK(has(quick.err, "Leave out --quick"));
}

TEST_CASE("a snapshot stands for a build with GPU code") {
  const Planted work;
  work.link("a", {cubin(86, usual_kernels(), Entry::kZstd)});
  work.link("b", {cubin(86, {{kAddFloat, 5000}}), ptx(90)});
  work.must_run("sizediff snapshot a.so --rules rules.yaml -o a.snapshot");
  for (const std::string options : {" --by architecture,symbol", " --quick"}) {
    const json built = work.report("a.so b.so --rules rules.yaml" + options);
    const json stored = work.report("a.snapshot b.so --rules rules.yaml" + options);
    for (const char* key : {"rows", "findings", "diagnoses"}) CHECK(stored[key] == built[key]);
  }
}

TEST_CASE("a package's GPU code has its architecture, in files that have not changed too") {
  const Planted work;
  work.link("a", {cubin(86)});
  work.link("b", {cubin(86), ptx(90)});
  work.link("same", {cubin(75)});
  work.must_run(
      "mkdir old new && cp a.so old/k.so && cp b.so new/k.so && cp same.so old && cp same.so new");
  const json report = work.report("old new --by architecture");
  Sizes sizes;
  for (const json& row : report["rows"]) sizes[row["architecture"]] = row["new"];
  CHECK(sizes["sm_75"] == size_of(cubin(75)));
  CHECK(sizes["compute_90"] == size_of(ptx(90)));
  CHECK(has(of_kind(report["findings"], "architecture-added")["summary"], "compute_90"));
  CHECK(work.gate("old new", "forbid: [{architecture: sm_75}]").status == 1);
  CHECK(work.gate("old new", "forbid: [{architecture: sm_50}]").status == 0);
}

// The stored one was made by the release that wrote format 1, of this same object.
TEST_CASE("a snapshot that knows nothing of GPU code shows no false change") {
  const Planted work;
  const std::string stored = shell_quoted(source_path("tests/snapshots/version-1-fatbin.snapshot"));
  work.assemble("k", fatbin_of({cubin(86), ptx(90, usual_kernels(), Entry::kZstd)}));
  const json same = work.report(stored + " k.o --by architecture,symbol");
  CHECK(same["findings"].empty());
  for (const json& row : same["rows"]) CHECK(row["old"] == row["new"]);
  CHECK(has(same["warnings"].dump(), "compared as plain data"));
  CHECK(work.report(stored + " k.o --rules rules.yaml")["by"] ==
        json{"archive", "object", "symbol"});
  CHECK(work.gate(stored + " k.o", "budgets: [{max_growth: 0}]").status == 0);
  CHECK(work.gate(stored + " k.o", "forbid: [{architecture: sm_86}]").status == 1);
  CHECK(work.gate("show " + stored, "forbid: [{architecture: sm_86}]").status == 2);

  work.assemble("more", fatbin_of({cubin(86), cubin(89), ptx(90, usual_kernels(), Entry::kZstd)}));
  CHECK(work.report(stored + " more.o")["delta"] == size_of(cubin(89)));
  check_outcome(work.gate(stored + " more.o", "budgets: [{architecture: sm_*, max_growth: 100}]"),
                2, "an old snapshot");
}

}  // namespace
}  // namespace sizediff::test
