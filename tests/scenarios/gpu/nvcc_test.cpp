// Libraries that nvcc builds, held against cuobjdump and against rebuilds.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "scenarios/gpu/gpu_reports.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using nlohmann::json;

constexpr std::string_view kSource = R"(
__device__ int table[64] = {1, 2, 3};
template <class T> __global__ void divide_kernel(T* a, const T* b, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) a[i] = a[i] / b[i] + table[i % 64];
}
template <class T> __global__ void scan_kernel(T* a, int n) {
  __shared__ T tile[32];
  tile[threadIdx.x] = a[threadIdx.x];
  for (int step = 1; step < n; step *= 2) {
    __syncthreads();
    tile[threadIdx.x] += tile[threadIdx.x ^ step] * sqrt(tile[step]);
  }
  a[threadIdx.x] = tile[threadIdx.x];
}
extern "C" __global__ void fill_kernel(float* a) { a[threadIdx.x] = 1; }
template <class T> static void launch(void* a, int n) {
  divide_kernel<<<1, 32>>>((T*)a, (T*)a, n);
  scan_kernel<<<1, 32>>>((T*)a, n);
}
void run(void* a, int n) {
  launch<float>(a, n);
#ifndef NO_DOUBLE
  launch<double>(a, n);
#endif
}
)";

constexpr std::string_view kTuring = " -gencode arch=compute_75,code=sm_75";
// Later cubins have sections that share their bytes.
constexpr std::string_view kOthers =
    " -gencode arch=compute_120,code=sm_120 -gencode arch=compute_120,code=compute_120";

class Cuda : public Workspace {
 public:
  Cuda() {
    write("k.cu", kSource);
    write("rules.yaml", "format: 1\nruntime: Toy\nkernels: [(*)_kernel]\n");
  }

  // Returns its size in `load`.
  std::int64_t build(const std::string& name, std::string_view flags) const {
    must_run(
        fmt::format("nvcc -O2 -Xcompiler -fPIC -c k.cu -o {0}.o {1} && g++ -shared {0}.o -o {0}.so",
                    name, flags));
    return load_by_size(*this, name + ".so");
  }

  // Of what cuobjdump extracts for an architecture, the instructions of each kernel as readelf has
  // them.
  Sizes code_in_cubin(const std::string& file, const std::string& architecture) const {
    std::istringstream lines(must_run(fmt::format(
        "rm -f *.cubin; cuobjdump -xelf {1} {0} >/dev/null && readelf -SW *{1}.cubin 2>/dev/null | "
        R"(sed -n 's/.*\] \.text\.//p' | awk '{{print $5, $1}}' | c++filt)",
        file, architecture)));
    Sizes sizes;
    std::string size;
    for (std::string name; lines >> size >> std::ws && std::getline(lines, name);)
      sizes[name] = std::stoll(size, nullptr, 16);
    return sizes;
  }
};

bool is_within(double share, std::int64_t promised, std::int64_t saved) {
  return static_cast<double>(std::abs(promised - saved)) <= share * static_cast<double>(saved);
}

TEST_CASE("a library that nvcc builds agrees with cuobjdump and with its rebuilds") {
  if (!has_program("nvcc") || !has_program("cuobjdump")) return;
  const Cuda work;
  const std::string all = fmt::format("{}{}", kTuring, kOthers);
  const std::int64_t whole = work.build("all", all);

  const std::string listed = work.must_run(
      R"(cuobjdump all.so | awk '/^Fatbin/ {form = $2} /^arch/ {sub(/^sm/, form == "ptx" ? "compute" : "sm", $3); print $3}' | LC_ALL=C sort)");
  std::string found;
  std::int64_t bytes = 0;
  for (const auto& [architecture, size] : gpu_architectures(work, "all.so")) {
    found += architecture + "\n";
    bytes += size;
  }
  CHECK(found == listed);
  // All of the section but the container's header.
  CHECK(bytes + 16 == work.number("size -A all.so | awk '$1 == \".nv_fatbin\" {print $2}'"));
  for (const std::string architecture : {"sm_75", "sm_120"}) {
    const Sizes expected = work.code_in_cubin("all.so", architecture);
    CHECK(expected.size() == 5);
    // nvcc compresses no small cubin unless it is told to.
    CHECK(sizes_by(work, "symbol",
                   "all.so --filter content=code --filter architecture=" + architecture) ==
          expected);
  }
  std::set<std::string> kernels;
  for (const auto& [name, size] :
       sizes_by(work, "symbol", "all.so --filter content=code --filter architecture=compute_120")) {
    kernels.insert(name + "\n");
  }
  CHECK(
      fmt::format("{}", fmt::join(kernels, "")) ==
      work.must_run(
          R"(cuobjdump -ptx all.so | sed -n 's/.*\.entry \(.*\)(.*/\1/p' | c++filt | LC_ALL=C sort)"));

  const std::int64_t promised = saving_for(work.report("savings all.so"), "sm_75")["bytes"];
  const std::int64_t saved = whole - work.build("fewer", kOthers);
  CHECK_MESSAGE(is_within(0.01, promised, saved), promised, " promised, ", saved, " saved");
  CHECK(work.report("all.so fewer.so")["findings"][0]["summary"] ==
        "1 GPU architecture is gone: sm_75 (machine code)");

  const std::int64_t doubles = whole - work.build("floats", all + " -DNO_DOUBLE");
  work.must_run("strip all.so -o bare.so");
  for (const std::string file : {"all.so", "bare.so"}) {
    const std::int64_t labelled =
        sizes_by(work, "dtype", file + " --rules rules.yaml").at("float64");
    CHECK_MESSAGE(is_within(0.15, labelled, doubles), labelled, " labelled, ", doubles, " saved");
  }
  CHECK(work.report("floats.so all.so --rules rules.yaml")["findings"][0]["kind"] == "dtype-added");

  // A kernel's stubs go with it, named or not.
  const std::string host = " --rules rules.yaml --filter section=.text --filter operator=scan";
  const std::int64_t stubs = work.number(
      "nm -S -td all.so | awk '/scan_kernelId/ && $3 ~ /[tTwW]/ {sum += $2} END {print sum}'");
  const std::string kernel = "void scan_kernel<double>(double*, int)";
  CHECK(sizes_by(work, "symbol", "all.so" + host).at(kernel) == stubs);
  CHECK(is_within(0.25, sizes_by(work, "symbol", "bare.so" + host).at(kernel), stubs));
  CHECK(sizes_by(work, "symbol", "all.so" + host).contains("__sti____cudaRegisterAll()"));
  CHECK(work.report("why all.so 'scan_kernel<double>'")["gpu"].size() == 3);
}

TEST_CASE("each way in which nvcc compresses is read, and a change of it is diagnosed") {
  if (!has_program("nvcc") || !has_program("cuobjdump")) return;
  const Cuda work;
  for (const std::string mode : {"none", "speed", "balance", "size"}) {
    CAPTURE(mode);
    work.build(mode, fmt::format("{} -Xfatbin -compress-all --compress-mode={}", kTuring, mode));
    const std::size_t kernels = work.code_in_cubin(mode + ".so", "sm_75").size();
    CHECK(sizes_by(work, "symbol", mode + ".so --filter content=code --filter architecture=sm_75")
              .size() == kernels);
    // The entry's header is 64 bytes.
    CHECK(work.report("show " + mode + ".so")["build"]["gpu"][0]["unpacked"] ==
          64 + work.number("cat *.cubin | wc -c"));
  }
  const auto diagnosis = [&](const std::string& builds) {
    return of_kind(work.report(builds)["diagnoses"], "gpu-compression");
  };
  CHECK(diagnosis("none.so speed.so")["basis"] == "recorded");
  CHECK(diagnosis("size.so speed.so")["basis"] == "recorded");
  CHECK(diagnosis("size.so balance.so")["basis"] == "inferred");
  CHECK(diagnosis("size.so size.so").is_null());
}

}  // namespace
}  // namespace sizediff::test
