"""From a seed, a program that prints what it computes and has things to spare, and how it is built."""

import re
from dataclasses import dataclass, field
from random import Random

from builds import FIXTURES

MACHINES = {
    "cortex-m0": "-mcpu=cortex-m0 -mthumb -mfloat-abi=soft",
    "cortex-m3": "-mcpu=cortex-m3 -mthumb -mfloat-abi=soft",
    "cortex-m4": "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16",
}

START_UP = r"""
extern char data_load[], data_start[], data_end[], __bss_start__[], __bss_end__[];
void __libc_init_array(void);
int run(void);
static void host(int call, const void* argument) {
  register int r0 __asm__("r0") = call;
  register const void* r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
int _write(int file, const char* text, int size) {
  for (int i = 0; i < size; ++i) host(3, text + i);
  return size;
}
int write(int file, const void* text, unsigned size) { return _write(file, text, size); }
int main(void) { return run(); }
void fault(void) { host(0x18, 0); }
void reset(void) {
#ifdef __ARM_FP
  *(volatile unsigned*)0xe000ed88 = 0xf << 20;
#endif
  for (volatile char *to = data_start, *from = data_load; to != data_end;) *to++ = *from++;
  for (volatile char* to = __bss_start__; to != __bss_end__;) *to++ = 0;
  __libc_init_array();
  main();
  host(0x18, (void*)0x20026);
}
__attribute__((section(".vectors"), used)) void (*const vectors[])(void) = {
    (void (*)(void))0x20020000, reset, fault, fault};
"""

HEAD = """#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define APART __attribute__((noinline))
extern volatile unsigned seed;
"""


@dataclass
class Project:
    target: str
    compiler: str
    linker: str
    # "firmware", "pie", "static" or "shared".
    output: str
    cxx: bool
    compile: list[str]
    link: list[str]
    # Those named part*.* go into an archive where `archived`.
    sources: dict[str, str] = field(default_factory=dict)
    archived: bool = False
    features: list[str] = field(default_factory=list)
    # Tables that some code writes, and which must therefore not be called constant.
    written: list[str] = field(default_factory=list)
    has_map: bool = True
    # For the fixture's Makefile, where the project is that; and the model's operators.
    switches: dict[str, str] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)


def arithmetic(random: Random) -> str:
    lines = []
    for _ in range(random.randint(2, 14)):
        a, b = random.randint(3, 99999), random.randint(1, 15)
        lines.append(
            random.choice(
                [
                    f"x = x * {a}u + (x >> {b});",
                    f"if (x & {1 << b}) x ^= seed + {a};",
                    f"for (unsigned i = 0; i < (x & 7); ++i) x += (seed << {b}) ^ i;",
                    f"x = x > {a} ? x - seed : x + {b};",
                ]
            )
        )
    return " ".join(lines)


def function(name: str, body: str) -> str:
    return f"APART unsigned {name}(unsigned x) {{\n  {body}\n  return x;\n}}\n"


class Writer:
    """Each feature's method gives the text of the function `name`, with what that needs."""

    def __init__(self, random: Random, project: Project) -> None:
        self.random, self.project = random, project

    def plain(self, name: str) -> str:
        return function(name, arithmetic(self.random))

    def unused(self, name: str) -> str:
        count = self.random.randint(3, 12)
        table = ", ".join(str(self.random.getrandbits(30)) for _ in range(self.random.randint(4, 200)))
        text = f"unsigned {name}_table[] = {{{table}}};\n"
        for i in range(count):
            text += function(f"{name}_{i}", arithmetic(self.random) + f" x += {name}_table[x & 3];")
        return text + self.plain(name)

    def copies(self, name: str) -> str:
        body, count = arithmetic(self.random), self.random.randint(3, 14)
        calls = " ".join(f"x = {name}_{i}(x + {i});" for i in range(count))
        return "".join(function(f"{name}_{i}", body) for i in range(count)) + function(name, calls)

    def pointers(self, name: str) -> str:
        count = self.random.randint(40, 400)
        names = ", ".join(f'"{name} {self.random.getrandbits(20)}"' for _ in range(count))
        table = f"static const char* const {name}_names[] = {{{names}}};\n"
        return table + function(name, f"x += {name}_names[(x & 31) + {count - 32}][{len(name) + 1}];")

    def table(self, name: str) -> str:
        count = self.random.choice([64, 128, 256, 512])
        values = ", ".join(str(self.random.getrandbits(30)) for _ in range(count))
        at = f"{name}_table[x & {count - 1}]"
        text = f"unsigned {name}_table[] = {{{values}}};\n"
        use = self.random.choice(["reads", "reads", "sums", "writes", "fills", "lends", "returns"])
        if use not in ("reads", "sums"):
            self.project.written.append(f"{name}_table")
        text += {
            "returns": f"APART unsigned* {name}_at(unsigned x) {{ return &{at}; }}\n",
            "lends": f"APART void {name}_set(unsigned* to) {{ to[seed & 1] += 3; }}\n",
        }.get(use, "")
        body = {
            "reads": "",
            "sums": f"for (unsigned i = 0; i < {count} - seed; ++i) x = x * 3 + {name}_table[i];",
            "writes": f"{at} += x; x += seed;",
            "fills": f"for (unsigned i = 0; i < {count}; ++i) {name}_table[i] ^= x;",
            "lends": f"{name}_set({name}_table + 4);",
            "returns": f"*{name}_at(x) = 5;",
        }[use]
        return text + function(name, f"{body} x += {at};")

    def asserts(self, name: str) -> str:
        text, calls = "", ""
        for i in range(self.random.randint(2, 8)):
            checks = [
                f"assert(x + seed != {self.random.getrandbits(31)}); {arithmetic(self.random)}"
                for _ in range(self.random.randint(1, 3))
            ]
            text += function(f"{name}_{i}", "\n  ".join(checks))
            calls += f"x = {name}_{i}(x); "
        return text + function(name, calls)

    def formats(self, name: str) -> str:
        call = self.random.choice(
            [
                'printf("%u %s\\n", x, "so far"); fflush(stdout);',
                'char text[32]; x += snprintf(text, sizeof text, "%x:%5d", x, (int)seed); x += text[1];',
            ]
        )
        return function(name, call)

    def floats(self, name: str) -> str:
        return function(name, 'printf("%.2f\\n", (float)(x & 255) / 4); fflush(stdout);')

    def longs(self, name: str) -> str:
        return function(name, 'printf("%llu\\n", (unsigned long long)x << 20); fflush(stdout);')

    def doubles(self, name: str) -> str:
        # Quarters are exact in float too, and the last digits of the others are dropped.
        terms = ["v * 2.75 + 1.25", "v / 1.5 * 0.75", "v > 7.25 ? v - 0.75 : v * 3.25", "v * 2.75 - seed"]
        terms += self.random.sample(["sin(v) + 2.25", "sqrt(v + 0.25)", "exp(v / 8.25)"] + [""] * 6, 1)
        lines = [f"v = {it};" for it in self.random.sample(terms, 3) if it]
        return function(name, f"float v = (x & 7) + 4; {' '.join(lines)} x += (int)(v + 0.4375);")

    def guard(self, name: str) -> str:
        return self.plain(f"{name}_first") + function(
            name, f"static unsigned once = {name}_first(x); x += once;"
        )

    def classes(self, name: str) -> str:
        pure = self.random.choice(["= 0;", "{ return x; }"])
        base = f"Base_{name}"
        text = (
            f"struct {base} {{ APART {base}() {{ seed = 1; }} virtual unsigned run(unsigned x) {pure} }};\n"
        )
        text += f"APART unsigned call({base}& it, unsigned x) {{ return it.run(x); }}\n"
        calls = ""
        for i in range(self.random.randint(3, 20)):
            body = f"unsigned run(unsigned x) override {{ {arithmetic(self.random)} return x; }}"
            text += f"struct Derived_{name}_{i} : {base} {{ {body} }};\n"
            calls += f"{{ Derived_{name}_{i} it; x = call(it, x); }} "
        if self.random.random() < 0.15 and "-fno-rtti" not in self.project.compile:
            text += f"APART bool is_first({base}* it) {{ return dynamic_cast<Derived_{name}_0*>(it); }}\n"
            calls += f"{{ Derived_{name}_1 it; x += is_first(&it); }}"
        return text + function(name, calls)

    def new(self, name: str) -> str:
        form = self.random.choice(["", "", "", "(std::nothrow)"])
        body = f"unsigned* volatile p = new {form} unsigned[4 + seed]; p[1] = x; x += p[1]; delete[] p;"
        return "#include <new>\n" + function(name, body)

    def vector(self, name: str) -> str:
        body = (
            "std::vector<unsigned> v; for (unsigned i = 0; i < 9; ++i) v.push_back(x + i); x += v.at(seed);"
        )
        return "#include <vector>\n" + function(name, body)

    def cleanups(self, name: str) -> str:
        text = (
            f"struct Scope_{name} {{ unsigned by; APART ~Scope_{name}() {{ seed = seed | (by & 1); }} }};\n"
        )
        text += f"unsigned (*volatile {name}_hook)(unsigned) = [](unsigned x) {{ return x + 1; }};\n"
        calls = ""
        for i in range(self.random.randint(2, 10)):
            body = f"Scope_{name} scope{{x}}; x = {name}_hook(x); {arithmetic(self.random)}"
            text += function(f"{name}_{i}", body)
            calls += f"x = {name}_{i}(x); "
        return text + function(name, calls)

    def throws(self, name: str) -> str:
        return function(name, f"if (x + seed == 77) throw {self.random.randint(1, 9)};")

    def catches(self, name: str) -> str:
        inner = function(f"{name}_inner", "if (seed) throw 3;")
        return inner + function(name, f"try {{ x = {name}_inner(x); }} catch (int it) {{ x += it; }}")

    def statics(self, name: str) -> str:
        text = ""
        count = self.random.randint(1, 6)
        for i in range(count):
            kind = f"Device_{name}_{i}"
            ending = f"unsigned x = id; {arithmetic(self.random)} seed = x;"
            text += f"struct {kind} {{ unsigned id; {kind}() : id(seed) {{}} ~{kind}() {{ {ending} }} }};\n"
            text += f"{kind} {name}_device_{i};\n"
        return text + function(name, " ".join(f"x += {name}_device_{i}.id;" for i in range(count)))


def choose_tools(random: Random) -> Project:
    target = random.choice(["host", "host", "aarch64", "cortex-m4", "cortex-m4", "cortex-m3", "cortex-m0"])
    firmware, cxx = target in MACHINES, random.random() < 0.65
    output = "firmware" if firmware else random.choice(["pie", "pie", "shared", "shared", "static"])
    linkers = ["bfd", "lld", "lld"] + ["gold"] * (output != "static") + ["mold"] * (target == "host")
    linker = random.choice(["bfd"] * 5 + ["lld"] if firmware else linkers[: 3 if output == "static" else 5])
    compiler = random.choice(["gcc", "gcc", "clang"])
    flags = [random.choice(["-Os", "-Os", "-O2", "-O1"])]
    optional = {"-g": 0.5, "-ffunction-sections -fdata-sections": 0.85, "-DNDEBUG": 0.3}
    if cxx:
        optional |= {"-fno-exceptions": 0.4, "-fno-rtti": 0.35}
    flags += [it for text, share in optional.items() if random.random() < share for it in text.split()]
    link = ["-Wl,--gc-sections"] * (random.random() < 0.8)
    if firmware and random.random() < 0.35:
        link += ["--specs=nano.specs"] + ["-u", "_printf_float"] * (random.random() < 0.4)
    link += ["-rdynamic"] * (output == "pie" and random.random() < 0.35)
    project = Project(target, compiler, linker, output, cxx, flags, link)
    project.archived = output == "shared" or random.random() < 0.3
    project.has_map = random.random() < (0.95 if firmware else 0.8)
    return project


def program_of(seed: int) -> Project:
    random = Random(seed)
    project = choose_tools(random)
    firmware, nano = project.output == "firmware", "--specs=nano.specs" in project.link
    shares = {"unused": 0.4, "copies": 0.4, "pointers": 0.4, "asserts": 0.35, "table": 0.6, "formats": 0.6}
    if firmware:
        shares |= {"doubles": 0.45, "longs": 0.1 * (not nano)}
        shares["floats"] = 0.15 * (not nano or "_printf_float" in project.link)
    if project.cxx:
        throws = "-fno-exceptions" not in project.compile and not nano
        shares |= {"guard": 0.4, "classes": 0.6, "new": 0.3, "vector": 0.12, "cleanups": 0.4}
        shares |= {"throws": 0.15 * throws, "catches": 0.12 * throws, "statics": 0.45 * firmware}
    project.features = [name for name, share in shares.items() if random.random() < share]
    # Without the flag, the C++ library needs system calls that the start-up code lacks.
    if firmware and "vector" in project.features and "-Wl,--gc-sections" not in project.link:
        project.link.append("-Wl,--gc-sections")
    writer, suffix = Writer(random, project), "cpp" if project.cxx else "c"
    parts = [HEAD, HEAD]
    calls = []
    for i, feature in enumerate(project.features + ["plain"] * random.randint(4, 24)):
        calls.append(f"{feature}{i}")
        parts[i % 2] += getattr(writer, feature)(calls[-1])
    project.sources = {f"part{i}.{suffix}": text for i, text in enumerate(parts)}
    project.sources[f"run.{suffix}"] = (
        HEAD
        + "".join(f"unsigned {it}(unsigned);\n" for it in calls)
        + "volatile unsigned seed = 1;\n"
        + 'extern "C" ' * project.cxx
        + "int run(void) {\n  unsigned x = 12345;\n"
        + "".join(f"  x = {it}(x);\n" for it in calls)
        + "  char text[9] = {0, 0, 0, 0, 0, 0, 0, 0, '\\n'};\n"
        + "  for (int i = 0; i < 8; ++i, x >>= 4) text[i] = 'a' + (x & 15);\n"
        + "  return write(1, text, 9) != 9;\n}\n"
    )
    if firmware:
        project.sources["start.c"] = START_UP
    elif project.output != "shared":
        project.sources["start.c"] = "int run(void);\nint main(void) { return run(); }\n"
    return project


def kernels_of(seed: int) -> Project:
    """The fixture with some of its operators, and a list of fewer."""
    random = Random(seed)
    target = random.choice(["host", "host", "aarch64", "cortex-m4", "cortex-m0"])
    firmware = target in MACHINES
    linker = random.choice(["bfd", "bfd", "lld"] if not firmware else ["bfd"])
    compiler = random.choice(["gcc", "gcc", "clang"])
    project = Project(target, compiler, linker, "firmware" if firmware else "pie", True, [], [])
    known = re.findall(
        r"^  aten::(.*):\n    is_root", (FIXTURES / "selected_operators.yaml").read_text(), re.M
    )
    operators = random.sample(known, random.randint(4, 7))
    shared = random.random() < 0.7
    if not shared:
        operators = list(
            {*operators[:2], *random.sample(["add.out", "sub.out", "mul.out", "maximum.out"], 3)}
        )
    project.switches = {
        "OPERATORS": " ".join(sorted(operators)),
        "OPT": random.choice(["-Os", "-Os", "-O2"]),
        "LOGGING": str(int(random.random() < 0.75)),
        "SHARE_HELPERS": str(int(shared)),
        "DEFAULT_RETURNS": str(int(random.random() < 0.5)),
    }
    project.needs = sorted(random.sample(sorted(operators), len(operators) - random.randint(0, 2))) * shared
    return project


def project_of(seed: int) -> Project:
    return kernels_of(seed) if seed % 1000 >= 900 else program_of(seed)
