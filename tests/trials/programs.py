"""Plain C and C++ programs from a seed, and changes to their source."""

import copy
from dataclasses import dataclass, field
from random import Random
from typing import Callable

WORDS = "radio sensor frame queue motor codec filter packet timer buffer channel window".split()
VERBS = "read scale check merge update encode drain probe reset route".split()

HEADER = """#define KEPT __attribute__((noinline))
#ifdef __cplusplus
extern "C" {
#endif
extern volatile int port;
#if __STDC_HOSTED__
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#else
int printf(const char *format, ...);
#define assert(test) ((void)0)
#endif
#ifdef __cplusplus
}
struct Guard { Guard(); ~Guard(); };
struct Stage { virtual int run(int x) = 0; };
template <typename T> KEPT int median_of(int x) {
  T values[9];
  for (int i = 0; i < 9; ++i) values[i] = static_cast<T>(port * x + i);
  for (int i = 0; i < 9; ++i)
    for (int k = i; k < 9; ++k)
      if (values[k] < values[i]) { T low = values[k]; values[k] = values[i]; values[i] = low; }
  return static_cast<int>(values[4]);
}
#endif
#if LOGGING
#define LOG(format, ...) printf("debug: " format "\\n", ##__VA_ARGS__)
#else
#define LOG(...) ((void)0)
#endif
"""

# What a function can call in the C and C++ libraries, with the header for it.
C_CALLS = [
    '{ char text[24]; x += snprintf(text, sizeof text, "%d", x) + text[1]; }',
    'x += (int)strtol(x > 3 ? "0x41" : "17", 0, port);',
    "{ void *volatile block = malloc(x); free(block); }",
]
CXX_CALLS = {
    "vector": "{ std::vector<int> all; for (int i = 0; i < x; ++i) all.push_back(+port); x += all.size(); }",
    "string": "{ std::string text(x & 63, 'a'); text += \"tail\"; x += text.find(char(port)); }",
}


@dataclass
class Function:
    name: str
    module: int
    statements: list[str]
    parameter: str = "int"
    static: bool = False
    used: bool = True


@dataclass
class Table:
    name: str
    module: int
    length: int
    qualifier: str
    initialised: bool = True


@dataclass
class Program:
    cxx: bool
    has_libc: bool
    has_libstdcxx: bool
    functions: list[Function] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)
    modules: int = 3

    def sources(self) -> dict[str, str]:
        suffix = ".cpp" if self.cxx else ".c"
        files = {f"{WORDS[m]}{suffix}": self.module(m) for m in range(self.modules)}
        main = HEADER + "volatile int port;\n"
        main += "".join(f"int run_{WORDS[m]}(int x);\n" for m in range(self.modules))
        calls = " + ".join(f"run_{WORDS[m]}(port)" for m in range(self.modules))
        # Clang mangles the name of a freestanding main, and a library must export something.
        main += 'extern "C" ' * (self.cxx and not self.has_libc) + '__attribute__((visibility("default")))\n'
        main += f"int main(void) {{ return {calls}; }}\n"
        if self.cxx:
            main += "Guard::Guard() { port = 1; }\nGuard::~Guard() { port = 0; }\n"
        if not self.has_libc:
            main += "KEPT int printf(const char *text, ...) { while (*text) port = *text++; return 0; }\n"
        return files | {"main" + suffix: main}

    def module(self, number: int) -> str:
        lines = [HEADER] + [f"#include <{name}>" for name in sorted(self.headers) if number == 0]
        uses = []
        for table in (it for it in self.tables if it.module == number):
            values = ", ".join(str(i * 2654435761 % 65521) for i in range(1, table.length + 1))
            start = f" = {{{values}}}" if table.initialised else ""
            lines.append(f"extern {table.qualifier} int {table.name}[{table.length}];")
            lines.append(f"{table.qualifier} int {table.name}[{table.length}]{start};")
            uses.append(f'{{ const int *at = {table.name}; __asm__("" : "+r"(at)); x += at[port]; }}')
        for i, name in enumerate(self.classes if number == 1 else []):
            lines.append(f"struct {name} : Stage {{ int run(int x) override; }};")
            lines.append(f"int {name}::run(int x) {{ return x * {i + 3} + port; }}")
            uses.append(f"{{ {name} stage; Stage *volatile it = &stage; x = it->run(x); }}")
        for it in (it for it in self.functions if it.module == number):
            body = "\n  ".join(it.statements)
            lines.append(f"{'static ' * it.static}KEPT int {it.name}({it.parameter} from) {{")
            lines.append(f"  int x = (int)from;\n  {body}\n  return x;\n}}")
            uses += [f"x = {it.name}(x + port);"] * it.used
        lines.append(f"int run_{WORDS[number]}(int x) {{\n  " + "\n  ".join(uses) + "\n  return x;\n}\n")
        return "\n".join(lines)


def new_name(random: Random, program: Program) -> str:
    count = len(program.functions) + len(program.tables)
    return f"{random.choice(VERBS)}_{random.choice(WORDS)}_{chr(97 + count // 26)}{chr(97 + count % 26)}"


def message(random: Random) -> str:
    return " ".join(random.choice(WORDS + VERBS) for _ in range(random.randint(3, 8))) + " at %d"


def work(random: Random, count: int) -> list[str]:
    forms = [
        "for (int i = 0; i < (x & {0}); ++i) port = port * {1} + i;",
        "if (x > {1}) port = x - {0}; else x ^= port << 3;",
        "x = x * {1} + port; port = x >> 2;",
        "switch (port) {{ case 1: x += {0}; break; case 2: x *= {1}; break; case 7: port = x; }}",
    ]
    return [random.choice(forms).format(random.randint(3, 99), random.randint(3, 9999)) for _ in range(count)]


def new_function(random: Random, program: Program) -> Function:
    statements = work(random, random.randint(1, 6))
    if random.random() < 0.7:
        statements.insert(1, f'LOG("{message(random)}", x);')
    if random.random() < 0.5:
        statements.insert(0, f"assert(x != {random.randint(1, 999)});")
    if program.cxx and random.random() < 0.3:
        statements.insert(0, 'Guard guard; printf("%d", x);')
    module = random.randrange(program.modules)
    return Function(new_name(random, program), module, statements, static=random.random() < 0.3)


def new_table(random: Random, program: Program) -> Table:
    qualifier = random.choice(["const", "const", ""])
    module, length = random.randrange(program.modules), random.randint(16, 400)
    return Table(
        new_name(random, program), module, length, qualifier, bool(qualifier) or random.random() < 0.5
    )


def generate(random: Random, cxx: bool, has_libc: bool, has_libstdcxx: bool) -> Program:
    program = Program(cxx, has_libc, has_libstdcxx)
    for _ in range(random.randint(10, 30)):
        program.functions.append(new_function(random, program))
    for _ in range(random.randint(2, 5)):
        program.tables.append(new_table(random, program))
    for original in random.sample(program.functions, 3):
        unused = new_function(random, program)
        unused.used, unused.static = False, False
        program.functions.append(unused)
        plain = [line for line in original.statements if "assert" not in line and "Guard" not in line]
        original.statements = plain + work(random, 4)
        program.functions.append(Function(new_name(random, program), original.module, original.statements[:]))
    if cxx:
        program.classes = [f"{word.title()}Stage" for word in random.sample(WORDS, 4)]
        program.functions[0].statements.append("x += median_of<int>(x);")
    return program


# Each makes one change, and returns the names of which the report must give one first; none where
# next to no bytes change.
Change = Callable[[Random, Program], list[str]]


def used(random: Random, program: Program, count: int = 1) -> list[Function]:
    return random.sample([it for it in program.functions if it.used], count)


def add_function(random: Random, program: Program) -> list[str]:
    function = new_function(random, program)
    function.statements += work(random, 4)
    program.functions.append(function)
    return [function.name]


def grow_function(random: Random, program: Program) -> list[str]:
    [function] = used(random, program)
    function.statements += work(random, random.randint(4, 12))
    return [function.name]


def add_table(random: Random, program: Program) -> list[str]:
    table = new_table(random, program)
    table.initialised = True
    program.tables.append(table)
    return [table.name]


def grow_table(random: Random, program: Program) -> list[str]:
    table = random.choice(program.tables)
    table.length += random.randint(20, 900)
    return [table.name] * table.initialised


def drop_const(random: Random, program: Program) -> list[str]:
    random.choice(program.tables).qualifier = ""
    return []


def add_message(random: Random, program: Program) -> list[str]:
    [function], text = used(random, program), message(random) + message(random).replace("%d", "last")
    function.statements.append(f'printf("{text}", x);')
    return [function.name, text[:16]]


def add_checks(random: Random, program: Program) -> list[str]:
    """Looks like a change of setting, and is none."""
    line = random.choice(["assert(x != 1234);", 'printf("debug: reached %d\\n", x);'])
    if program.cxx and random.random() < 0.5:
        line = 'Guard second; printf("%d", x);'
    for function in used(random, program, random.randint(2, 4)):
        function.statements.insert(0, line)
    return []


def change_linkage(random: Random, program: Program) -> list[str]:
    [function] = used(random, program)
    function.static = not function.static
    function.statements += work(random, 3)
    return [function.name]


def change_parameter(random: Random, program: Program) -> list[str]:
    [function] = used(random, program)
    function.parameter = "short"
    function.statements += work(random, 3)
    return [function.name]


def rename_function(random: Random, program: Program) -> list[str]:
    used(random, program)[0].name += "_again"
    return []


def call_library(random: Random, program: Program) -> list[str]:
    [function] = used(random, program)
    if program.has_libstdcxx and random.random() < 0.5:
        header = random.choice(sorted(CXX_CALLS))
        program.headers.add(header)
        function = next((it for it in program.functions if it.used and it.module == 0), function)
        function.module = 0
        function.statements.append(CXX_CALLS[header])
    elif program.has_libc and random.random() < 0.7:
        function.statements.append(random.choice(C_CALLS))
    else:
        function.statements.append("x = (int)(x * 3.3 / port - 0.76); port = (int)(x / 7.1);")
    return [function.name]


def add_instance(random: Random, program: Program) -> list[str]:
    if not program.cxx:
        return add_function(random, program)
    used(random, program)[0].statements.append(f"x += median_of<{random.choice(['short', 'char'])}>(x);")
    return ["median_of"]


CHANGES: list[Change] = [
    add_function,
    grow_function,
    add_table,
    grow_table,
    drop_const,
    add_message,
    add_checks,
    change_linkage,
    change_parameter,
    rename_function,
    call_library,
    call_library,
    add_instance,
]


def changed(random: Random, program: Program) -> tuple[Program, str, list[str]]:
    after = copy.deepcopy(program)
    change = random.choice(CHANGES)
    return after, change.__name__, change(random, after)
