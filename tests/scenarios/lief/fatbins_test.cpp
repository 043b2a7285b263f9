// GPU code in a PE file, planted as in scenarios/gpu.
#include <doctest/doctest.h>

#include "scenarios/gpu/gpu_reports.h"
#include "support/fatbin_files.h"

namespace sizediff::test {
namespace {

TEST_CASE("a PE file's fatbins are read too") {
  if (!has_program("clang") || !has_program("lld-link")) return;
  const Workspace work;
  work.write("rules.yaml", "format: 1\nruntime: Toy\nkernels: [{gpu: true, match: (*)_kernel}]\n");
  const std::vector<PlantedKernel> kernels = {{"_Z10add_kernelIfEvPT_", 4000},
                                              {"_Z10add_kernelIdEvPT_", 9000},
                                              {"_Z10mul_kernelIfEvPT_", 2000}};
  const PlantedEntry cubin = {PlantedEntry::kCubin, 86, cubin_of(kernels), 0};
  const PlantedEntry ptx = {PlantedEntry::kPtx, 90, ptx_of(kernels), PlantedEntry::kZstd};
  work.write("k.bin", fatbin_of({cubin, ptx}));
  work.write("k.s", ".section .nv_fatb,\"dr\"\n.incbin \"k.bin\"\n");
  work.must_run(
      "clang --target=x86_64-pc-windows-msvc -c k.s -o k.obj && lld-link /dll /noentry k.obj");
  CHECK(gpu_architectures(work, "k.dll") ==
        Sizes{{"sm_86", std::ssize(bytes_of(cubin))}, {"compute_90", std::ssize(bytes_of(ptx))}});
  CHECK(sizes_by(work, "dtype",
                 "k.dll --rules rules.yaml --filter content=code --filter architecture=sm_86") ==
        Sizes{{"float32", 6000}, {"float64", 9000}});
  work.must_run("cp k.dll old.dll");
  CHECK(work.report("old.dll k.dll --rules rules.yaml")["by"] ==
        nlohmann::json{"operator", "dtype"});
}

}  // namespace
}  // namespace sizediff::test
