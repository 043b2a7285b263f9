#include "scenarios/labels/small_runtime.h"

#include <algorithm>

namespace sizediff::test {
namespace {

constexpr std::string_view kDeclarations = R"(
#define PLANT(bytes) asm volatile(".fill " #bytes ", 1, 0xf8")
// GCC goes by the number of lines, and does not copy a block that seems long.
#define EIGHT_LINES "\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop"
#define PLANT_ONCE(bytes) asm volatile(".fill " #bytes ", 1, 0xf9" EIGHT_LINES EIGHT_LINES)
#define OPAQUE __attribute__((noinline, weak))
namespace executorch::runtime {
[[noreturn]] OPAQUE void runtime_abort() { __builtin_abort(); }
namespace internal {
OPAQUE void logf(int level, const char* format, ...) { asm volatile("" ::"r"(level), "r"(format)); }
}
}
using executorch::runtime::runtime_abort;
using executorch::runtime::internal::logf;
enum class ScalarType : signed char { Byte, Char, Short, Int, Long, Half, Float, Double, Bool = 11 };
struct Tensor { void* data; long size; ScalarType dtype; signed char mode; int rank; };
struct KernelRuntimeContext { void* tracer; int error; };
#define KERNEL(name) \
  __attribute__((noinline)) void name(KernelRuntimeContext& context, Tensor& in, Tensor& out)
namespace torch::executor::native {
using enum ScalarType;
)";

constexpr std::string_view kRegistration = R"(
}
struct Kernel { const char* name; void (*function)(KernelRuntimeContext&, Tensor&, Tensor&); };
using namespace torch::executor::native;
Kernel kernels[] = {{"aten::add.out", add_out}, {"aten::mul.out", mul_out}};
int main(int count, char** words) {
  auto* tensors = reinterpret_cast<Tensor*>(words);
  KernelRuntimeContext context{};
  kernels[count].function(context, tensors[0], tensors[1]);
  return context.error;
}
)";

}  // namespace

std::vector<std::string> compilers_and_levels() {
  std::vector<std::string> commands = {"g++ -O2", "g++ -Os"};
  // Clang takes planted bytes for one instruction, and would copy them.
  if (has_program("clang++"))
    commands.insert(
        commands.end(),
        {"clang++ -O2 -mllvm -tail-dup-placement=0 -mllvm -tail-dup-size=0", "clang++ -Os"});
  return commands;
}

SmallRuntime::SmallRuntime(const std::string& compiler, const std::string& kernels) {
  const Workspace workspace;
  const bool has_mul = kernels.find("KERNEL(mul_out)") != std::string::npos;
  workspace.write("a.cpp", std::string(kDeclarations) + kernels +
                               (has_mul ? "" : "KERNEL(mul_out) {}") + std::string(kRegistration));
  workspace.must_run(compiler + " -std=c++20 -w a.cpp -o a.elf");
  rows_ = workspace.report("show a.elf --by operator,dtype,instantiation,role,content")["rows"];
}

std::int64_t SmallRuntime::bytes(const std::vector<std::string>& labels) const {
  std::int64_t sum = 0;
  for (const nlohmann::json& row : rows_) {
    const auto has = [&](const std::string& label) {
      const std::size_t equals = label.find('=');
      return row.at(label.substr(0, equals)) == label.substr(equals + 1);
    };
    if (std::all_of(labels.begin(), labels.end(), has)) sum += row["bytes"].get<std::int64_t>();
  }
  return sum;
}

}  // namespace sizediff::test
