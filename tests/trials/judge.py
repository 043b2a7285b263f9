"""Holds what a report says against nm, size, the maps, the generator's record and rebuilds."""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Iterator

from builds import TARGETS, Settings, run
from pairs import DIAGNOSES, Pair, Side

Json = dict[str, Any]

CAUSES = "pairs with no false diagnosis of a setting"
NAMED = "changed settings named, where the files show them"
STATEMENTS = "checked statements that are true"
SAVINGS = "savings within 10% or 64 bytes of a rebuild"
FIRST = "first findings that name the change"


@dataclass
class Verdict:
    score: str
    right: bool
    claim: str


def plain(name: str) -> str:
    """Without what compilers append to a clone or a static, and what demanglers space differently."""
    name = re.sub(r" \[clone [^]]*\]| \(\.[^)]*\)|@.*", "", name)
    return re.sub(r"(\.(constprop|isra|part|cold|lto_priv|llvm|\d+))+$", "", name).replace(" ", "")


class Build:
    def __init__(self, side: Side, folder: Path) -> None:
        self.side, self.folder = side, folder
        self.sizes: Counter[str] = Counter()
        tools = TARGETS[side.settings.target].prefix
        for line in run(f"{tools}nm -SC app.full", folder).splitlines():
            if found := re.match(r"[0-9a-f ]{8,16} (?:([0-9a-f]{8,16}) )?\w (.*)", line):
                self.sizes[plain(found[2])] += int(found[1] or "0", 16)
        self.load = load_of(folder, tools)
        run(f"{tools}objcopy -O binary app.full loaded.bin", folder)
        self.bytes = (folder / "loaded.bin").read_bytes()
        self.map = (folder / "full-map.txt").read_text(errors="replace")

    def load_in(self, folder: Path) -> int:
        return load_of(folder, TARGETS[self.side.settings.target].prefix)

    def has(self, symbol: str) -> bool:
        if symbol.startswith('"'):
            return re.split(r'\\|"|\.\.\.', symbol[1:])[0].encode() in self.bytes
        return plain(symbol) in self.sizes

    def links(self, member: str) -> bool:
        """Whether the map gives it a section of code or data that is not empty."""
        name, section = rf"[( /]{re.escape(member)}\)?", r"\.(text|s?r?o?data|s?bss)\S*"
        gnu = rf"{section}\s+0x\w+ +0x0*[1-9a-f]\w* .*{name}$"
        lld = rf" [1-9a-f]\w* +\d+ +\S*{name}:\({section}"
        return bool(re.search(f"{gnu}|{lld}", re.split("(?i)memory map\n", self.map)[-1], re.MULTILINE))

    def has_case(self, dtype: str, operator: str) -> bool:
        return dtype in self.side.kernels.get(operator, [])


def load_of(folder: Path, tools: str) -> int:
    text, data = run(f"{tools}size app.elf", folder).splitlines()[1].split()[:2]
    return int(text) + int(data)


def is_true(kind: str, item: Json, old: Build, new: Build) -> bool | None:
    """None where no tool can tell."""
    has, lacks = (old, new) if kind.endswith("-removed") else (new, old)
    symbol, text = item.get("symbol"), item["text"]
    known = bool(symbol) and (old.has(item["symbol"]) or new.has(item["symbol"]))
    if kind.startswith("operator-"):
        return text in has.side.kernels and text not in lacks.side.kernels
    if kind.startswith("dtype-") and (case := re.fullmatch(r"(\w+) in (aten::\S+)", text)):
        return has.has_case(case[1], case[2]) and not lacks.has_case(case[1], case[2])
    if kind.startswith("library-") and (member := re.fullmatch(r"(?:\S+\()?([\w.+-]+\.o)\)?", text)):
        return has.links(member[1]) and not lacks.links(member[1])
    if kind.startswith("symbols-") and known:
        return has.has(item["symbol"]) and not lacks.has(item["symbol"])
    if kind == "resized" and known and item["bytes"] and plain(text) in plain(item["symbol"]):
        name = plain(item["symbol"])
        if name in old.sizes and name in new.sizes and old.sizes[name] + new.sizes[name] > 0:
            return bool((new.sizes[name] - old.sizes[name]) * item["bytes"] > 0)
    return None


def judge_statements(report: Json, old: Build, new: Build) -> Iterator[Verdict]:
    yield Verdict(STATEMENTS, report["delta"] == new.load - old.load, f"load changed by {report['delta']}")
    stems: dict[str, set[str]] = {"symbols-added": set(), "symbols-removed": set()}
    for finding in report["findings"]:
        for item in finding["evidence"]:
            right = is_true(finding["kind"], item, old, new)
            if right is not None:
                yield Verdict(STATEMENTS, right, f"{finding['kind']}: {item['text']} ({item['bytes']})")
            if finding["kind"] in stems and item.get("symbol", '"')[0] != '"':
                stems[finding["kind"]].add(item["symbol"].replace("(anonymous namespace)", "").split("(")[0])
    for name in stems["symbols-added"] & stems["symbols-removed"]:
        yield Verdict(STATEMENTS, False, f"{name} is both new and gone")


def files_show(pair: Pair, old: Build, new: Build) -> bool:
    """Whether a record or a name in the files tells of the setting, and it has changed the size."""
    settings = pair.new.settings
    flags = settings.debug and not settings.stripped
    names = settings.map or not settings.stripped
    shown = {"level": flags, "lto": flags, "compiler": True, "linker": True, "hidden": True, "packed": True}
    return shown.get(pair.change, names) and abs(new.load - old.load) >= 256


def judge_causes(report: Json, pair: Pair, old: Build, new: Build) -> Iterator[Verdict]:
    kinds = {it["kind"] for it in report["diagnoses"]} & set(DIAGNOSES.values())
    false = sorted(kinds - {DIAGNOSES.get(pair.change)})
    yield Verdict(CAUSES, not false, f"diagnosed {', '.join(false)}")
    if pair.change in DIAGNOSES and files_show(pair, old, new):
        yield Verdict(NAMED, DIAGNOSES[pair.change] in kinds, f"no {DIAGNOSES[pair.change]}")


def files_name_change(pair: Pair, folder: Path) -> bool:
    """A stripped program has only its map's names, and after LTO that may have none of its own."""
    settings = pair.new.settings
    if not settings.stripped or not settings.map or pair.new.kernels:
        return settings.map or not settings.stripped
    given = b"".join(path.read_bytes() for name in ("elf", "map") for path in folder.glob(f"*/app.{name}"))
    return any(name.encode() in given for name in pair.names)


def judge_first(report: Json, pair: Pair, folder: Path) -> Iterator[Verdict]:
    if pair.names and report["delta"] != 0 and files_name_change(pair, folder):
        first = report["findings"][0]
        words = " ".join([first["summary"]] + [it["text"] for it in first["evidence"][:3]])
        yield Verdict(FIRST, any(name in words for name in pair.names), f"{pair.names[0]} is not in: {words}")


# The setting that each saving's advice changes.
ADVICE = {
    "no-gc-sections": {"gc": True},
    "foldable-code": {"folding": True},
    "rtti-differs": {"rtti": False},
    "relocation-packing": {"packed": True},
}


def judge_advice(diagnoses: list[Json], settings: Settings) -> Iterator[Verdict]:
    """To ask for a flag without reserve is to say that the new build lacks it."""
    has = ["-ffunction-sections", "-fdata-sections"] * (not settings.lto)
    has += ["--gc-sections"] * settings.gc + ["--icf=all"] * settings.folding
    has += ["pack-relative-relocs"] * settings.packed
    for diagnosis in (it for it in diagnoses if it["kind"] in ADVICE):
        orders = [it for it in diagnosis["advice"].split(". ") if not re.search(r"\bboth\b|not yet", it)]
        needless = [flag for flag in has if any(flag in it for it in orders)]
        yield Verdict(STATEMENTS, not needless, f"{diagnosis['kind']} asks for {needless}")


def judge_savings(diagnoses: list[Json], new: Build) -> Iterator[Verdict]:
    for diagnosis in diagnoses:
        if diagnosis["saving"] is None or diagnosis["kind"] not in ADVICE:
            continue
        settings = replace(new.side.settings, **ADVICE[diagnosis["kind"]])
        if not settings.is_possible():
            continue
        folder = new.folder.parent / diagnosis["kind"]
        if not (folder / "app.full").exists():
            folder.mkdir(exist_ok=True)
            new.side.build(settings, folder)
        saved = new.load - new.load_in(folder)
        right = abs(diagnosis["saving"] - saved) <= max(64, saved / 10)
        yield Verdict(
            SAVINGS, right, f"{diagnosis['kind']} promises {diagnosis['saving']}, and saves {saved}"
        )


def judge(sizediff: Path, pair: Pair, folder: Path, read: type[Build] = Build) -> list[Verdict]:
    old, new = read(pair.old, folder / "old"), read(pair.new, folder / "new")
    report = json.loads(run(f"{sizediff} old/app.elf new/app.elf --format json", folder))
    shown = json.loads(run(f"{sizediff} show new/app.elf --format json", folder))
    return [
        *judge_causes(report, pair, old, new),
        *judge_statements(report, old, new),
        *judge_first(report, pair, folder),
        *judge_advice(report["diagnoses"] + shown["diagnoses"], pair.new.settings),
        *judge_savings(report["diagnoses"] + shown["diagnoses"], new),
    ]
