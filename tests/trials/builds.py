"""Settings from a seed, and the commands that build with them."""

import hashlib
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
SCRIPT = Path(__file__).resolve().with_name("firmware.ld")


@dataclass(frozen=True)
class Target:
    prefix: str
    triple: str
    machine: str
    linkers: tuple[str, ...]
    hosted: bool = False


TARGETS = {
    "host": Target("", "x86_64-linux-gnu", "", ("bfd", "gold", "lld", "mold"), hosted=True),
    "aarch64": Target("aarch64-linux-gnu-", "aarch64-linux-gnu", "", ("bfd", "gold", "lld"), hosted=True),
    "cortex-m4": Target("arm-none-eabi-", "arm-none-eabi", "-mcpu=cortex-m4 -mthumb", ("bfd", "lld")),
    "rv32": Target("riscv64-unknown-elf-", "riscv32", "-march=rv32imac -mabi=ilp32", ("bfd",)),
}


@dataclass(frozen=True)
class Settings:
    target: str
    compiler: str
    linker: str
    level: str
    lto: bool
    folding: bool
    gc: bool
    debug: bool
    stripped: bool
    map: bool
    logging: bool
    assertions: bool
    exceptions: bool
    rtti: bool
    # Of a hosted program: "pie", "static" or "shared".
    output: str
    hidden: bool = False
    packed: bool = False

    def is_possible(self) -> bool:
        target = TARGETS[self.target]
        return (
            self.linker in target.linkers
            and (self.level != "-Oz" or self.compiler == "clang")
            # Only lld is sure to have Clang's LTO, and it has not GCC's.
            and (
                not self.lto or (self.linker == "lld") == (self.compiler == "clang") and self.linker != "mold"
            )
            and (not self.lto or target.hosted or self.compiler == "gcc")
            and (not self.folding or self.linker != "bfd")
            and (target.hosted or not (self.exceptions or self.rtti or self.output != "pie"))
            and (self.output != "static" or self.linker in ("bfd", "lld"))
            and (not self.hidden or self.output == "shared")
            and (not self.packed or self.linker == "lld" and self.output != "static" and target.hosted)
        )


LEVELS = ["-O0", "-O1", "-O2", "-O2", "-O3", "-Os", "-Os", "-Oz"]


def random_settings(random: Random) -> Settings:
    target = random.choice(["host", "host", "aarch64", "cortex-m4", "cortex-m4", "rv32"])
    while True:
        lto, folding, gc, debug, stripped, with_map, logging, assertions, exceptions, rtti = (
            random.random() < share for share in (0.15, 0.15, 0.8, 0.5, 0.2, 0.75, 0.6, 0.5, 0.5, 0.5)
        )
        settings = Settings(
            target,
            random.choice(["gcc", "clang"]),
            random.choice(TARGETS[target].linkers),
            random.choice(LEVELS),
            lto,
            folding,
            gc,
            debug,
            stripped,
            with_map,
            logging,
            assertions,
            exceptions,
            rtti,
            random.choice(["pie", "pie", "shared", "static"]),
        )
        if settings.is_possible():
            return settings


def with_other(random: Random, settings: Settings, name: str) -> Settings:
    choices: dict[str, list[str]] = {
        "level": LEVELS,
        "compiler": ["gcc", "clang"],
        "linker": ["bfd", "gold", "lld", "mold"],
    }
    now = getattr(settings, name)
    other = random.choice([it for it in choices[name] if it != now]) if name in choices else not now
    return replace(settings, **{name: other})


def run(command: str, folder: Path) -> str:
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"in {folder}: {command}\n{done.stderr}")
    return done.stdout


def common_flags(settings: Settings) -> str:
    debug = "-g -grecord-gcc-switches" if settings.debug else ""
    return f"{debug} {'-flto' * settings.lto} {'-fvisibility=hidden' * settings.hidden}"


def link_flags(settings: Settings) -> str:
    # The cross compilers look for lld under a name of their own.
    return f"-B{lld_folder()} " * (settings.linker == "lld") + " ".join(
        ["-Wl,--icf=all"] * settings.folding + ["-Wl,--pack-dyn-relocs=relr"] * settings.packed
    )


def lld_folder() -> Path:
    return Path(shutil.which("ld.lld") or "").resolve().parent


def finish(settings: Settings, folder: Path) -> None:
    """Leaves app.full for the judge, and app.elf, with or without app.map, for sizediff."""
    shutil.copy(folder / "app.elf", folder / "app.full")
    shutil.copy(folder / "app.map", folder / "full-map.txt")
    if settings.stripped:
        run(TARGETS[settings.target].prefix + "strip app.elf", folder)
    if not settings.map:
        (folder / "app.map").unlink()


def build_program(sources: dict[str, str], settings: Settings, folder: Path) -> None:
    """Objects are kept beside the folder, so the other build of a pair compiles only what differs."""
    target, cxx = TARGETS[settings.target], "main.cpp" in sources
    gnu = f"{target.prefix}{'g++' if cxx and target.hosted else 'gcc'} {target.machine}"
    clang = f"clang{'++' * cxx} --target={target.triple} {target.machine}"
    driver = gnu if settings.compiler == "gcc" else clang
    flags = f"{settings.level} {common_flags(settings)} -ffunction-sections -fdata-sections -w"
    flags += f" -DLOGGING={int(settings.logging)} {'-DNDEBUG' * (not settings.assertions)}"
    flags += " -fno-exceptions" * (cxx and not settings.exceptions) + " -fno-rtti" * (
        cxx and not settings.rtti
    )
    if target.hosted:
        flags += " -fPIC" if settings.output == "shared" else " -fPIE"
        libraries = f"-{settings.output}"
    elif settings.target == "cortex-m4":
        flags += " -fshort-enums -mfloat-abi=soft -isystem /usr/include/newlib"
        libraries = f"-T {SCRIPT} -nostartfiles --specs=nano.specs --specs=nosys.specs"
    else:
        flags += " -ffreestanding"
        libraries = f"-T {SCRIPT} -nostdlib -lgcc"
    objects = []
    for name, text in sources.items():
        (folder / name).write_text(text)
        kept = folder.parent / hashlib.sha1((driver + flags + name + text).encode()).hexdigest()
        objects.append(name + ".o")
        if not kept.exists():
            run(f"{driver} {flags} -fdebug-prefix-map={folder}=. -c {name} -o {kept}", folder)
        shutil.copy(kept, folder / objects[-1])
    run(
        f"{driver if target.hosted else gnu} {settings.level} {common_flags(settings)} "
        f"-fuse-ld={settings.linker} {link_flags(settings)} {' '.join(objects)} {libraries} "
        f"{'-Wl,--gc-sections' * settings.gc} -Wl,-Map=app.map -o app.elf",
        folder,
    )
    finish(settings, folder)


def build_fixture(switches: str, settings: Settings, folder: Path) -> None:
    run(
        f"MAKEFLAGS= make -s -C {FIXTURES} program OUT={folder} OBJECTS={folder.parent}/objects NAME=app "
        f"TARGET={settings.target} COMPILER={settings.compiler} LINKER={settings.linker} "
        f"OPT={settings.level} LOGGING={int(settings.logging)} GC_SECTIONS={int(settings.gc)} {switches} "
        f"CXXFLAGS='{common_flags(settings)}' LDFLAGS='{common_flags(settings)} {link_flags(settings)}'",
        folder,
    )
    finish(settings, folder)
