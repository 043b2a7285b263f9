#include <doctest/doctest.h>

#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

// The new build's first finding, where it has `second` beside the old one's functions.
std::string kind_with(const std::string& second, const std::string& flags = "") {
  const std::string common = R"(
    .macro function name
      .type \name, %function
      \name:
    .endm
    .macro unwound name
      function \name; .cfi_startproc
    .endm
    .macro end name
      .size \name, . - \name
    .endm
    .macro bulk
      .rept 100
      eor x9, x9, x10
      .endr
    .endm
    .globl _start
    function _start; ret; end _start
    unwound work; add x0, x0, x0; ret; .cfi_endproc; end work
    unwound other_work; sub x0, x0, x1; ret; .cfi_endproc; end other_work
    function OUTLINED_FUNCTION_0; add x1, x1, #1; adrp x0, table; ret; end OUTLINED_FUNCTION_0
    function OUTLINED_FUNCTION_1; add x0, x0, :lo12:table; b work; end OUTLINED_FUNCTION_1
    function OUTLINED_FUNCTION_2; add x0, x0, :lo12:table; b other_work; end OUTLINED_FUNCTION_2
    function OUTLINED_FUNCTION_3; add x1, x1, #2; adrp x0, table; ret; end OUTLINED_FUNCTION_3
    function OUTLINED_FUNCTION_4; mov x0, #5; ret; end OUTLINED_FUNCTION_4
    .section .rodata
    .type table, %object
    table: .quad 1, 2; end table
    .text
    unwound first
      bulk; cbz x2, 1f; add x1, x1, #1; adrp x0, table; add x0, x0, :lo12:table; bl work
      1: mov x0, #5; ret
    .cfi_endproc; end first
  )";
  const Workspace work;
  work.write("old.s", common + "\n");
  work.write("new.s", common + "unwound second; bulk; " + second + "; .cfi_endproc; end second\n");
  work.must_run("for n in old new; do " + tool_prefix("aarch64") +
                "gcc -nostdlib -static $n.s -o $n.elf " + flags + " || exit; done");
  return work.report("old.elf new.elf")["findings"][0]["kind"];
}

TEST_CASE("a function is a copy of another whatever the outliner has cut out of it") {
  if (!can_build_for("aarch64")) return;
  CHECK(kind_with("cbz x2, 1f; bl OUTLINED_FUNCTION_0; bl OUTLINED_FUNCTION_1; "
                  "1: b OUTLINED_FUNCTION_4") == "duplicates");
  CHECK(kind_with("cbz x2, 1f; mov x8, x30; bl OUTLINED_FUNCTION_0; mov x30, x8; "
                  "bl OUTLINED_FUNCTION_1; 1: mov x0, #5; ret") == "duplicates");
}

TEST_CASE("an outlined copy is found in a stripped file") {
  if (!can_build_for("aarch64")) return;
  const std::string start = "cbz x2, 1f; bl OUTLINED_FUNCTION_0; bl OUTLINED_FUNCTION_";
  CHECK(kind_with(start + "1; 1: b OUTLINED_FUNCTION_4", "-s") == "duplicates");
  CHECK(kind_with(start + "2; 1: b OUTLINED_FUNCTION_4", "-s") == "symbols-added");
}

TEST_CASE("a function is no copy if an outlined run, a callee or a branch differs") {
  if (!can_build_for("aarch64")) return;
  for (const char* second :
       {"cbz x2, 1f; bl OUTLINED_FUNCTION_3; bl OUTLINED_FUNCTION_1; 1: b OUTLINED_FUNCTION_4",
        "cbz x2, 1f; bl OUTLINED_FUNCTION_0; bl OUTLINED_FUNCTION_2; 1: b OUTLINED_FUNCTION_4",
        "cbz x2, 1f; bl OUTLINED_FUNCTION_0; bl OUTLINED_FUNCTION_1; mov x0, #5; 1: ret"}) {
    CAPTURE(second);
    CHECK(kind_with(second) == "symbols-added");
  }
}

TEST_CASE("functions that differ in a number which movw loads are no copies") {
  if (!can_build_for("cortex-m4")) return;
  const Workspace work;
  const auto function = [](const std::string& name, const std::string& number) {
    return ".type " + name + ", %function; " + name +
           ": .rept 100; eors r1, r2; .endr; movw r0, #" + number + "; bx lr; .size " + name +
           ", . - " + name + "\n";
  };
  const std::string start = ".syntax unified; .thumb; .globl _start\n" + function("_start", "1000");
  work.write("old.s", start);
  work.write("copy.s", start + function("second", "1000"));
  work.write("other.s", start + function("second", "1002"));
  work.must_run("for n in old copy other; do " + tool_prefix("cortex-m4") +
                "gcc -mcpu=cortex-m4 -nostdlib $n.s -o $n.elf || exit; done");
  CHECK(work.report("old.elf copy.elf")["findings"][0]["kind"] == "duplicates");
  CHECK(work.report("old.elf other.elf")["findings"][0]["kind"] == "symbols-added");
}

TEST_CASE("a case keeps its dtype where its test ends an outlined run with a call in it") {
  if (!can_build_for("aarch64")) return;
  const Workspace work;
  work.write("rules.yaml", R"(
    runtime: Tiny
    dtypes: {enum: {3: int32, 5: float16, 6: float32, 11: bool}}
    errors: {unhandled_dtype: Unhandled dtype}
  )");
  work.write("a.s", R"(
    .macro function name, body:vararg
      .type \name, %function
      \name: \body
    .endm
    .macro case label, words
      \label: .rept \words
      eor x9, x9, x10
      .endr
      ret
    .endm
    .globl _start
    function _start, b add_run
    function add_run, .cfi_startproc
      bl OUTLINED_FUNCTION_0
      b.eq 5f; cmp w22, #6; b.eq 6f; cmp w22, #11; b.eq 11f; cmp w22, #3; b.eq 3f
      adr x0, message; brk 0
      case 3, 10
      case 5, 20
      case 6, 30
      case 11, 40
      .cfi_endproc
    function work, ret
    function OUTLINED_FUNCTION_0, str x30, [sp, #-16]!
      bl work; ldrb w22, [x19, #56]; cmp w22, #5; ldr x30, [sp], #16; ret
    .section .rodata
    message: .asciz "Unhandled dtype"
  )");
  for (const char* symbols : {"", " -s"}) {
    CAPTURE(symbols);
    work.must_run(tool_prefix("aarch64") + "gcc -nostdlib -static a.s -o a.elf" + symbols);
    const nlohmann::json rows =
        work.report("show a.elf --rules rules.yaml --filter dtype=float16 --by dtype")["rows"];
    REQUIRE(rows.size() == 1);
    CHECK(rows[0]["bytes"] == 21 * 4);
  }
}

}  // namespace
}  // namespace sizediff::test
