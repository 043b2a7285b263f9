"""From a seed to two builds that differ by one known change, of source or of one setting."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Callable

import programs
from builds import TARGETS, Settings, build_fixture, build_program, random_settings, with_other

# The diagnosis that each setting's change should get.
DIAGNOSES = {
    "level": "optimization-differs",
    "lto": "optimization-differs",
    "compiler": "toolchain-differs",
    "linker": "toolchain-differs",
    "logging": "logging-differs",
    "assertions": "logging-differs",
    "exceptions": "exceptions-differ",
    "rtti": "rtti-differs",
    "gc": "no-gc-sections",
    "folding": "foldable-code",
    "hidden": "visibility-differs",
    "packed": "relocation-packing",
}

# Operators of the fixture whose one switch has a case for each of these dtypes.
OPERATORS = ["relu.out", "neg.out", "mm.out", "argmax.out"]
DTYPES = {
    "Byte": "uint8",
    "Short": "int16",
    "Int": "int32",
    "Long": "int64",
    "Float": "float32",
    "Double": "float64",
}


@dataclass
class Side:
    settings: Settings
    build: Callable[[Settings, Path], None]
    # Of a runtime: the dtypes that each operator has.
    kernels: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Pair:
    old: Side
    new: Side
    # A key of DIAGNOSES, or the name of a change of source.
    change: str
    # The first finding must give one of these.
    names: list[str] = field(default_factory=list)


def change_setting(random: Random, side: Side, names: list[str]) -> Pair:
    while True:
        name = random.choice(names)
        other = with_other(random, side.settings, name)
        if other.is_possible():
            return Pair(side, replace(side, settings=other), name)


def plain_pair(random: Random, settings: Settings) -> Pair:
    cxx, has_libc = random.random() < 0.5, settings.target != "rv32"
    program = programs.generate(random, cxx, has_libc, cxx and TARGETS[settings.target].hosted)
    old = Side(settings, partial(build_program, program.sources()))
    if random.random() < 0.4:
        idle = ["exceptions", "rtti"] * (not cxx) + ["assertions"] * (not has_libc)
        return change_setting(random, old, [name for name in DIAGNOSES if name not in idle])
    after, change, names = programs.changed(random, program)
    return Pair(old, Side(settings, partial(build_program, after.sources())), change, names)


def runtime_of(kernels: dict[str, list[str]], settings: Settings) -> Side:
    dtypes = " ".join(f"{name}={','.join(kept)}" for name, kept in kernels.items())
    switches = f"OPERATORS='{' '.join(sorted(kernels))}' DTYPES='{dtypes}' SELECT_DTYPES=1 FOLD_SELECTION=1"
    labels = {"aten::" + name: [DTYPES[it] for it in kept] for name, kept in kernels.items()}
    return Side(settings, partial(build_fixture, switches), labels)


def runtime_pair(random: Random, settings: Settings) -> Pair:
    settings = replace(settings, lto=False, output="pie")
    *kept, spare = random.sample(OPERATORS, 3)
    kernels = {name: random.sample(sorted(DTYPES), random.randint(2, 4)) for name in kept}
    old = runtime_of(kernels, settings)
    draw = random.random()
    if draw < 0.3:
        return change_setting(random, old, ["level", "compiler", "linker", "logging", "gc", "folding"])
    if draw < 0.6:
        return Pair(old, runtime_of(kernels | {spare: ["Float", "Int"]}, settings), "add_operator", [spare])
    dtype = random.choice(sorted(set(DTYPES) - set(kernels[kept[0]])))
    new = runtime_of(kernels | {kept[0]: kernels[kept[0]] + [dtype]}, settings)
    return Pair(old, new, "add_dtype", [DTYPES[dtype]])


def pair_of(seed: int) -> Pair:
    random = Random(seed)
    settings = random_settings(random)
    pair = runtime_pair(random, settings) if random.random() < 0.15 else plain_pair(random, settings)
    return pair if random.random() < 0.7 else replace(pair, old=pair.new, new=pair.old)
