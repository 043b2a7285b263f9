#include <doctest/doctest.h>

#include "scenarios/labels/small_runtime.h"
#include "support/locations.h"

#ifdef __x86_64__

using namespace sizediff::test;

namespace {

constexpr const char* kAdd = "operator=aten::add.out";
constexpr const char* kMul = "operator=aten::mul.out";

// With it the build shows where tensors keep their dtype.
const std::string kPlainSwitch = R"(
  KERNEL(mul_out) {
    switch (in.dtype) {
      case Char: PLANT(500); break;
      case Int: PLANT(600); break;
      case Float: PLANT(700); break;
      case Bool: PLANT(800); break;
      default: runtime_abort();
    }
  })";

template <typename Check>
void for_each_compiler(const std::string& kernels, const Check& check) {
  for (const std::string& compiler : compilers_and_levels()) {
    CAPTURE(compiler);
    check(SmallRuntime(compiler, kernels));
  }
}

}  // namespace

TEST_CASE("a case has its own blocks, two cases share a tail, and the rest is outside the switch") {
  const std::string kernel = R"(
    KERNEL(add_out) {
      PLANT(8000);
      switch (in.dtype) {
        case Byte: PLANT(1000); goto small;
        case Char: PLANT(1500);
        small: PLANT_ONCE(2000); break;
        case Short: PLANT(2500); break;
        case Long: PLANT(3000); break;
        case Float: PLANT(3500); break;
        case Double: PLANT(4000); break;
        default: runtime_abort();
      }
      if (out.size) PLANT_ONCE(16000);
    })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=uint8"}), 1000));
    CHECK(is_about(build.bytes({kAdd, "dtype=int8"}), 1500));
    CHECK(is_about(build.bytes({kAdd, "dtype=[shared]"}), 2000));
    CHECK(is_about(build.bytes({kAdd, "dtype=float64"}), 4000));
    CHECK(is_about(build.bytes({kAdd, "dtype=[none]"}), 24000));
    CHECK(build.bytes({kAdd, "role=dispatch"}) > 0);
    CHECK(build.bytes({kAdd, "role=dispatch"}) < 200);
  });
}

TEST_CASE("a case that float16 jumps into stays float32") {
  const std::string kernel = R"(
    KERNEL(add_out) {
      switch (in.dtype) {
        case Half: PLANT(1000); [[fallthrough]];
        case Float: PLANT_ONCE(4000); break;
        case Int: PLANT(2000); break;
        case Bool: PLANT(3000); break;
        default: runtime_abort();
      }
    }
    KERNEL(mul_out) {
      switch (in.dtype == Half ? Float : in.dtype) {
        case Float: PLANT(5000); break;
        case Int: PLANT(2000); break;
        case Bool: PLANT(3000); break;
        default: runtime_abort();
      }
    })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=float16"}), 1000));
    CHECK(is_about(build.bytes({kAdd, "dtype=float32"}), 4000));
    CHECK(is_about(build.bytes({kMul, "dtype=float32"}), 5000));
  });
}

TEST_CASE("of nested switches the outer gives the dtype, and both the instantiation") {
  const std::string kernel = R"(
    #define INNER(bytes) \
      switch (out.dtype) { \
        case Int: PLANT(bytes); break; \
        case Long: PLANT(bytes + 1000); break; \
        case Float: PLANT(bytes + 500); break; \
        default: runtime_abort(); \
      }
    KERNEL(add_out) {
      switch (in.dtype) {
        case Char: INNER(1000) break;
        case Float: INNER(3000) break;
        case Bool: INNER(5000) break;
        default: runtime_abort();
      }
    })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=float32"}), 3000 + 4000 + 3500));
    CHECK(is_about(build.bytes({kAdd, "instantiation=int8+int64"}), 2000));
    CHECK(is_about(build.bytes({kAdd, "instantiation=bool+float32"}), 5500));
    CHECK(build.bytes({kAdd, "dtype=int64"}) == 0);
  });
}

TEST_CASE("what only one case calls or reads has its dtype") {
  const std::string kernel = R"(
    OPAQUE void only_for_int() { PLANT(2000); }
    OPAQUE void for_two() { PLANT(3000); }
    extern const char table[4000] = {1};
    KERNEL(add_out) {
      switch (in.dtype) {
        case Int: only_for_int(); PLANT(1); break;
        case Long: for_two(); PLANT(2); break;
        case Float: for_two(); PLANT(3); break;
        case Double: out.mode = table[out.size]; break;
        default: runtime_abort();
      }
    })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=int32"}), 2000));
    CHECK(is_about(build.bytes({kAdd, "dtype=[shared]"}), 3000));
    CHECK(is_about(build.bytes({kAdd, "dtype=float64"}), 4000));
  });
}

TEST_CASE("switches on a mode and on a rank get no dtype, though their defaults abort") {
  const std::string kernel = kPlainSwitch + R"(
    OPAQUE void by_argument(signed char mode) {
      switch (mode) {
        case 0: PLANT(101); break;
        case 1: PLANT(102); break;
        case 2: PLANT(103); break;
        default: runtime_abort();
      }
    }
    KERNEL(add_out) {
      switch (in.mode) {
        case 0: PLANT(1000); break;
        case 1: PLANT(1100); break;
        case 2: PLANT(1200); break;
        case 3: PLANT(1300); break;
        case 4: PLANT(1400); break;
        case 5: PLANT(1500); break;
        case 6: PLANT(1600); break;
        default: runtime_abort();
      }
      switch (in.rank) {
        case 2: PLANT(200); break;
        case 4: PLANT(400); break;
        case 6: PLANT(600); break;
        default: runtime_abort();
      }
      by_argument(out.mode);
    })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(build.bytes({kAdd, "dtype=[none]"}) == build.bytes({kAdd}));
    CHECK(is_about(build.bytes({kMul, "dtype=bool"}), 800));
  });
}

TEST_CASE("one float32 case shows where tensors keep their dtype, so that one int32 case counts") {
  const std::string kernels = R"(
    KERNEL(mul_out) { if (in.dtype != Float) runtime_abort(); PLANT(1000); }
    KERNEL(add_out) { if (in.dtype != Int) runtime_abort(); PLANT(3000); })";
  for_each_compiler(kernels, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=int32"}), 3000));
  });
}

// GCC does this to ExecuTorch's promoteTypes.
TEST_CASE("a short cut that one value takes past later tests is no case") {
  const std::string kernel = R"(
    KERNEL(add_out) {
      asm goto("cmp $17, %0; je 1f; cmp $17, %1; je %l2; cmp $16, %1; je %l2; jmp 2f;"
               "1: cmp $17, %1; jne %l2; mov $1, %%eax; 2: cmp $3, %%eax; je %l3"
               ::"q"(in.dtype), "q"(out.dtype) : "eax", "cc" : fail, done);
      PLANT(1000);
      done: return;
      fail: runtime_abort();
    })";
  const SmallRuntime build("g++ -O2", kPlainSwitch + kernel);
  CHECK(is_about(build.bytes({kAdd, "dtype=[none]"}), 1000));
  CHECK(build.bytes({kAdd, "dtype=quint2x4"}) == 0);
  CHECK(build.bytes({kAdd, "dtype=quint4x2"}) == 0);
}

TEST_CASE("a table is followed in a loop whose cases load its address again") {
  // As GCC does at -Os after a call. Only the planted bytes are of interest; it is never run.
  const SmallRuntime build("g++ -O2", kPlainSwitch + R"(
    KERNEL(add_out) {
      asm volatile(R"asm(
            lea 9f(%%rip), %%r10
        1:  mov (%%rsi), %%rsi
            movzbl 16(%%rsi), %%edx
            cmp $6, %%dl
            ja 8f
            movslq (%%r10, %%rdx, 4), %%rdx
            add %%r10, %%rdx
            jmp *%%rdx
        2:  .fill 1000, 1, 0xf8
            jmp 1b
        3:  .fill 2000, 1, 0xf8
            lea 9f(%%rip), %%r10
            jmp 1b
        8:  ud2
            .pushsection .rodata
        9:  .long 8b-9b, 7f-9b, 8b-9b, 2b-9b, 8b-9b, 8b-9b, 3b-9b
            .popsection
        7:)asm" ::: "r10", "rdx", "rsi");
    })");
  CHECK(is_about(build.bytes({kAdd, "dtype=int32"}), 1000));
  CHECK(is_about(build.bytes({kAdd, "dtype=float32"}), 2000));
}

TEST_CASE("a switch on a parameter is on a dtype only if the function takes one") {
  const std::string kernel = kPlainSwitch + R"(
    #define CASES(Type, bytes) \
      case Type(0): PLANT(bytes); break; \
      case Type(3): PLANT(bytes + 1); break; \
      case Type(6): PLANT(bytes + 2); break; \
      default: runtime_abort();
    enum class Group {};
    OPAQUE void by_group(Group group) { switch (group) { CASES(Group, 1000) } }
    OPAQUE void by_dtype(ScalarType dtype) { switch (dtype) { CASES(ScalarType, 3000) } }
    KERNEL(add_out) { by_group(Group(in.rank)); by_dtype(in.dtype); })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=float32"}), 3000));
    CHECK(is_about(build.bytes({kAdd, "dtype=[none]"}), 3000));
  });
}

TEST_CASE("a switch with one case left counts, and a case that only aborts does not") {
  const std::string kernel = kPlainSwitch + R"(
    KERNEL(add_out) {
      switch (in.dtype) {
        case Int: logf(2, "dtype '%d' not selected for operator %s", 3, "add.out"); runtime_abort();
        case Long: PLANT(3000); break;
        default: runtime_abort();
      }
    })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=int64"}), 3000));
    CHECK(build.bytes({kAdd, "dtype=int32"}) == 0);
  });
}

TEST_CASE("a check of an index tensor's dtype does not hide the switch after it") {
  const std::string kernel = kPlainSwitch + R"(
    KERNEL(add_out) {
      if (out.dtype != Long) runtime_abort();
      switch (in.dtype) {
        case Int: PLANT(1000); break;
        case Float: PLANT(2000); break;
        case Bool: PLANT(3000); break;
        default: runtime_abort();
      }
    })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=float32"}), 2000));
    CHECK(build.bytes({kAdd, "dtype=int64"}) < kSlack);
  });
}

// GCC does this on RISC-V, whose branches take no constants. Long is 4.
TEST_CASE("a case is found whose test compares with a dtype that was checked before") {
  const std::string kernel = R"(
    KERNEL(add_out) {
      auto checked = out.dtype;
      __asm__ goto("cmpb $4, %0; jne %l[other]" : : "q"(checked) : "cc" : other);
      if (in.dtype == Int) { PLANT(1000); return; }
      if (in.dtype == Float) { PLANT(2000); return; }
      __asm__ goto("cmpb %0, %1; jne %l[other]" : : "q"(checked), "m"(in.dtype) : "cc" : other);
      PLANT(3000);
      return;
      other: runtime_abort();
    })";
  for_each_compiler(kPlainSwitch + kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=int64"}), 3000));
  });
}

TEST_CASE("one selected case is found where the others share an abort and the default returns") {
  const std::string kernel = R"(
    KERNEL(add_out) {
      switch (in.dtype) {
        case Byte: case Char: case Int: case Long: case Double: runtime_abort();
        case Float: PLANT(3000); break;
        default: context.error = 0x12;
      }
    })";
  for_each_compiler(kernel, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=float32"}), 3000));
  });
}

TEST_CASE("cases keep their dtypes where evenly spaced values are rotated into a table's index") {
  const std::string kernels = R"(
    KERNEL(add_out) {
      switch (static_cast<signed char>(in.dtype)) {
        case 5: PLANT(1000); break;
        case 7: PLANT(1500); break;
        case 11: PLANT(2000); break;
        case 15: PLANT(2500); break;
        default: runtime_abort();
      }
    })";
  for_each_compiler(kernels + kPlainSwitch, [](const SmallRuntime& build) {
    CHECK(is_about(build.bytes({kAdd, "dtype=float16"}), 1000));
    CHECK(is_about(build.bytes({kAdd, "dtype=float64"}), 1500));
    CHECK(is_about(build.bytes({kAdd, "dtype=bool"}), 2000));
    CHECK(is_about(build.bytes({kAdd, "dtype=bfloat16"}), 2500));
  });
}

#else

TEST_CASE("switches of each shape are found") {
  sizediff::test::report_skipped("these tests are written in x86 instructions");
}

#endif
