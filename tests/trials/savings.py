#!/usr/bin/env python3
"""Does what `sizediff savings` says to a generated program for each seed, and prints a scorecard.

Each saving is followed alone, and then all of them together. `size` measures each rebuild, and each
is run. Seeds whose last three digits are 900 or more build the fixture, for the runtime's kinds.
The builds stay in FOLDER/SEED. Exit status 1 means that a score is below its target.
"""

import copy
import hashlib
import json
import re
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import builds
from scorecard import command_line, try_seeds
from wasteful import MACHINES, Project, project_of

Saving = dict[str, Any]
SCRIPT = Path(__file__).resolve().with_name("runnable.ld")
# Of all that builds are made from, besides their projects.
STAMP = hashlib.sha1(
    b"".join(
        it.read_bytes()
        for it in [Path(__file__), SCRIPT, *sorted(builds.FIXTURES.rglob("*"))]
        if it.is_file()
    )
).hexdigest()[:12]
BOARDS = {"cortex-m0": "mps2-an385", "cortex-m3": "mps2-an385", "cortex-m4": "mps2-an386"}
NOTHROW_NEW = """
void* operator new(size_t n, const std::nothrow_t&) noexcept { return malloc(n); }
void* operator new[](size_t n, const std::nothrow_t&) noexcept { return malloc(n); }
"""
FIXTURE_EDITS = [
    (
        "runtime/operator_registry.cpp",
        "constexpr size_t kMostKernels = 64;",
        """
#ifndef MAX_KERNEL_NUM
#define MAX_KERNEL_NUM 2000
#endif
constexpr size_t kMostKernels = MAX_KERNEL_NUM;""",
    ),
    (
        "runner/bare_metal.cpp",
        "  run_model();",
        """
  *reinterpret_cast<volatile unsigned*>(0xe000ed88) = 0xf << 20;
  *reinterpret_cast<volatile unsigned*>(0x40004008) = 1;
  run_model();
  register unsigned reason asm("r1") = 0x20026;
  asm volatile("movs r0, #0x18\\nbkpt 0xab" : : "r"(reason));""",
    ),
]


@dataclass
class Built:
    folder: Path
    load: int
    ram: int
    printed: str


@dataclass
class Result:
    kind: str
    promised: int
    low: int
    high: int
    saved: int
    # Why the rebuild does not build, or does not print the same; else empty.
    broken: str

    def is_in_range(self) -> bool:
        return self.low <= self.saved <= self.high


@cache
def headers_for_clang(machine: str) -> str:
    """Clang does not know where the cross compiler keeps newlib's and libstdc++'s headers."""
    listing = builds.run(f"arm-none-eabi-g++ {machine} -xc++ -E -v /dev/null 2>&1", Path("."))
    folders = [it.strip() for it in listing.splitlines() if it.startswith(" /") and "/include" in it]
    own = [it for it in folders if " " not in it and not re.search(r"\d/include(-fixed)?$", it)]
    return " ".join(f"-isystem {it}" for it in own)


def drivers_of(project: Project, cxx: bool) -> tuple[str, str]:
    """For compiling, and for linking."""
    machine = MACHINES.get(project.target, "")
    tools = builds.TARGETS["cortex-m4" if machine else project.target]
    gnu = f"{tools.prefix}{'g++' if cxx else 'gcc'} {machine}"
    if project.compiler == "gcc":
        return gnu, gnu
    clang = f"clang{'++' * cxx} --target={tools.triple} {machine}"
    return (f"{clang} -fshort-enums {headers_for_clang(machine)}", gnu) if machine else (clang, clang)


def compile_and_link(project: Project, folder: Path) -> None:
    flags = " ".join(project.compile) + {"firmware": "", "shared": " -fPIC"}.get(project.output, " -fPIE")
    if project.compiler == "clang":
        flags = flags.replace("--specs=nano.specs", "-isystem /usr/include/newlib/nano")
    objects = []
    for name, text in project.sources.items():
        (folder / name).write_text(text)
        if not name.endswith((".c", ".cpp")):
            continue
        command = f"{drivers_of(project, name.endswith('.cpp'))[0]} {flags} -w -c {name}"
        kept = folder.parent / hashlib.sha1((command + text).encode()).hexdigest()
        if not kept.exists():
            builds.run(f"{command} -o {kept}", folder)
        objects.append(shutil.copy(kept, folder / f"{name}.o").name)
    parts = [it for it in objects if it.startswith("part") and project.archived]
    if parts:
        builds.run(f"ar rcs libparts.a {' '.join(parts)}", folder)
    inputs = [it for it in objects if it not in parts] + ["libparts.a"] * bool(parts)
    output = f"-T {SCRIPT} --specs=nosys.specs" if project.output == "firmware" else f"-{project.output}"
    linker = f"-fuse-ld={project.linker} " + f"-B{builds.lld_folder()}" * (project.linker == "lld")
    if project.output == "firmware" and project.linker == "lld":
        linker += " -Wl,--target2=rel,-z,norelro"
    driver = drivers_of(project, project.cxx)[1]
    builds.run(
        f"{driver} {linker} {' '.join(inputs)} {output} {' '.join(project.link)} -lm "
        "-Wl,-Map=app.map -o app.elf",
        folder,
    )


def make_fixture(project: Project, folder: Path) -> None:
    """From a copy that has ExecuTorch's registry of 2,000 slots, and that prints under QEMU."""
    copied = folder.parent / "fixtures"
    if not copied.exists():
        shutil.copytree(builds.FIXTURES, copied)
        for name, old, new in FIXTURE_EDITS:
            text = (copied / name).read_text()
            assert old in text, f"{name} no longer has {old}"
            (copied / name).write_text(text.replace(old, new))
    switches = " ".join(f"{name}='{value}'" for name, value in project.switches.items())
    # Builds that differ in their operators or in how they are linked share their objects.
    flags = sorted(project.compile) + [it for it in project.switches.items() if it[0] != "OPERATORS"]
    objects = folder.parent / hashlib.sha1(repr(flags).encode()).hexdigest()
    builds.run(
        f"MAKEFLAGS= make -s -C {copied} program OUT={folder} OBJECTS={objects} NAME=app FLASH_ORIGIN=0 "
        f"TARGET={project.target} COMPILER={project.compiler} LINKER={project.linker} {switches} "
        f"CXXFLAGS='-w {' '.join(project.compile)}' LDFLAGS='{' '.join(project.link)} "
        f"-B{builds.lld_folder()}'",
        folder,
    )
    listing = (copied / "selected_operators.yaml").read_text()
    others = rf"^  aten::(?!({'|'.join(project.needs)}):).*:\n(  [ -].*\n)*"
    (folder / "needs.yaml").write_text(re.sub(others, "", listing, flags=re.M))


def run_program(project: Project, folder: Path) -> str:
    emulator = "qemu-aarch64 -L /usr/aarch64-linux-gnu " * (project.target == "aarch64")
    command = f"{emulator}./app.elf"
    if project.output == "firmware":
        board = f"-M {BOARDS[project.target]} -display none -nodefaults -serial stdio -semihosting"
        command = f"qemu-system-arm {board} -kernel app.elf </dev/null 2>&1 | sed '/^qemu.*warning/d'"
    elif project.output == "shared":
        (folder / "user.c").write_text("int run(void);\nint main(void) { return run(); }\n")
        builds.run(f"{builds.TARGETS[project.target].prefix}gcc user.c ./app.elf -o user", folder)
        command = f"{emulator}./user"
    return builds.run(f"ulimit -c 0; timeout 20 {command}", folder)


def build(project: Project, root: Path) -> Built:
    folder = root / STAMP / ("build-" + hashlib.sha1(repr(project).encode()).hexdigest()[:12])
    record = folder / "result.json"
    if not record.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (make_fixture if project.switches else compile_and_link)(project, folder)
        text, data, bss = map(int, builds.run("size app.elf", folder).splitlines()[1].split()[:3])
        if not project.has_map:
            (folder / "app.map").unlink()
        record.write_text(json.dumps([text + data, data + bss, run_program(project, folder)]))
    return Built(folder, *json.loads(record.read_text()))


def make_edits(project: Project, edit: str) -> None:
    """What a reader of the sentences would do."""

    def replace(pattern: str, new: str) -> None:
        project.sources = {name: re.sub(pattern, new, text) for name, text in project.sources.items()}

    definitions = re.findall(r"Define your own: (.*?return (?:0|operator new\(n\)); })", edit)
    definitions += [NOTHROW_NEW] * ("std::nothrow_t&) to return malloc(n)" in edit)
    if definitions:
        known = project.sources.get("own.cpp", "#include <stdlib.h>\n#include <new>\n")
        project.sources["own.cpp"] = known + "\n".join(definitions) + "\n"
    if "Replace each throw with abort()" in edit:
        replace(r"throw \d;", "abort();")
    if "Compute in float" in edit:
        replace(r"(?<!%)\b(\d+\.\d+)\b", r"\1f")
        replace(r"\b(sin|sqrt|exp)\(", r"\1f(")
    for flags in re.findall(r"Link without (-u \w+|-rdynamic)", edit):
        project.link = [it for it in project.link if it not in flags.split()]
    if script := re.search(r"--version-script that has ({.*?};)", edit):
        project.sources["exports.txt"] = script[1]
        project.link.append("-Wl,--version-script=exports.txt")
    if "--emit selective_build.yaml" in edit:
        project.switches["OPERATORS"] = " ".join(project.needs)
    if "dtypes at compile time" in edit:
        project.switches |= {"SELECT_DTYPES": "1", "FOLD_SELECTION": "1"}
    if "one name for all operators" in edit:
        project.switches["SHARE_HELPERS"] = "1"
    if tables := re.search(r"Declare (.*?) const\.", edit):
        for table in re.split(r", | and ", tables[1]):
            replace(rf"unsigned {table}\[\] =", rf"extern const unsigned {table}[]; const \g<0>")


def following(project: Project, savings: list[Saving]) -> Project:
    changed = copy.deepcopy(project)
    for saving in savings:
        changed.compile += [it for it in saving["compile_flags"] if it not in changed.compile]
        changed.link += [it for it in saving["link_flags"] if it not in changed.link]
        make_edits(changed, saving["edit"])
    return changed


def ask(sizediff: Path, project: Project, built: Built, measure: str) -> dict[str, Any]:
    command = [str(sizediff), "savings", "app.elf", "--measure", measure, "--format", "json", "-j1"]
    command += ["needs.yaml"] * bool(project.needs)
    done = subprocess.run(command, cwd=built.folder, capture_output=True, text=True, check=True)
    report: dict[str, Any] = json.loads(done.stdout)
    return report


def result_of(project: Project, built: Built) -> list[str]:
    """The fixture prints a line for each operator that it has, and only the model's must stay."""
    lines = built.printed.splitlines()
    assert lines, f"{built.folder} prints nothing"
    return [it for it in lines if not project.needs or it.split("::")[-1] in project.needs]


def rebuild(project: Project, root: Path, before: list[Saving], more: list[Saving], claim: Saving) -> Result:
    """Holds `claim` against what following `more` saves, once `before` has been followed."""
    measure = claim.get("measure", "load")
    result = Result(claim.get("kind", "together"), claim["bytes"], claim["low"], claim["high"], 0, "")
    try:
        old, new = build(following(project, before), root), build(following(project, before + more), root)
    except RuntimeError as error:
        result.broken = str(error)[-400:]
        return result
    result.saved = getattr(old, measure) - getattr(new, measure)
    if result_of(project, new) != result_of(project, build(project, root)):
        result.broken = f"{new.folder} prints {new.printed!r}"
    if had := [it for it in claim.get("compile_flags", []) if it in project.compile]:
        if (
            not claim["may_have_flags"]
            and len(had) == len(claim["compile_flags"])
            and not claim["link_flags"]
        ):
            result.broken = f"it has {had} already"
    return result


def try_seed(kinds: list[str], sizediff: Path, root: Path, seed: int) -> list[Result]:
    """Without `kinds`, tries all of them, and all together."""
    project, folder = project_of(seed), root / str(seed)
    first = build(project, folder)
    (folder / "first").unlink(missing_ok=True)
    (folder / "first").symlink_to(first.folder.name)
    report = ask(sizediff, project, first, "load")
    savings = [it for it in report["savings"] if it["bytes"] > 0]
    results = []
    for saving in savings:
        if kinds and saving["kind"] not in kinds:
            continue
        before = [it for it in savings if it["kind"] in saving["after"]]
        results.append(rebuild(project, folder, before, [saving], saving))
    if len(savings) > 1 and (not kinds or "together" in kinds):
        results.append(rebuild(project, folder, [], savings, report["together"]))
    of_ram = [it for it in ("const-tables", "registry") if not kinds or it in kinds]
    if of_ram and ("table" in project.features or project.switches):
        for saving in ask(sizediff, project, first, "ram")["savings"]:
            if saving["kind"] in of_ram and not saving["after"]:
                results.append(rebuild(project, folder, [], [saving], saving | {"measure": "ram"}))
                if written := [it for it in project.written if it in saving["edit"]]:
                    results[-1].broken = f"{written} is written"
    return results


def describe(seed: int) -> str:
    it = project_of(seed)
    words = [it.target, it.compiler, it.linker, it.output, *it.compile, *it.link, "map" * it.has_map]
    return f"seed {seed}: {' '.join(words + it.features)} {it.switches or ''}"


def print_scorecard(results: list[Result]) -> bool:
    """Returns whether a target is missed."""
    print(f"{'kind':28} offers  in range  least low/high  median error  same output")
    missed = False
    for kind in sorted({it.kind for it in results}):
        own = [it for it in results if it.kind == kind]
        in_range = sum(it.is_in_range() for it in own) / len(own)
        tightness = min(it.low / it.high for it in own)
        error = statistics.median(abs(it.promised - it.saved) / max(it.saved, 1) for it in own)
        same = sum(not it.broken for it in own) / len(own)
        missed |= in_range < 0.95 or tightness < 0.6 or error >= 0.05 or same < 1
        print(f"{kind:28}{len(own):7}{in_range:10.1%}{tightness:16.1%}{error:14.1%}{same:13.1%}")
    return missed


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--all", action="store_true", help="print every figure, not only the misses")
    parser.add_argument("--kind", action="append", default=[], help="follow only this kind, or `together`")
    options = parser.parse_args()
    results = []
    for seed, own in try_seeds(partial(try_seed, options.kind), options):
        results += own
        lines = [
            f"{it.kind}: {it.promised} ({it.low} to {it.high}), saved {it.saved}"
            f"{'' if it.is_in_range() else ', out of range'} {it.broken}"
            for it in own
            if options.all or it.broken or not it.is_in_range()
        ]
        if lines:
            print(describe(seed), *lines, sep="\n    ", flush=True)
    missed = print_scorecard(results)
    untried = set(options.kind) - {it.kind for it in results}
    if untried or not results:
        print(f"These seeds offer no saving{' of the kind ' * bool(untried)}{', '.join(sorted(untried))}.")
    return int(missed or bool(untried) or not results)


if __name__ == "__main__":
    sys.exit(main())
