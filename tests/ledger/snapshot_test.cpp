#include "ledger/snapshot.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "attribute/switch_rule.h"
#include "ledger/format_1.h"
#include "ledger/snapshot_file.h"
#include "sizediff/error.h"
#include "support/refusal.h"

namespace sizediff {
namespace {

// No field is left at its default in every row.
Ledger sample_ledger() {
  Ledger ledger;
  ledger.provenance = {.path = "out/app.elf",
                       .map_path = "out/app.map",
                       .kind = BuildKind::SharedLibrary,
                       .detail = {.debug_info = false},
                       .measures = {0b0111},
                       .processor = Processor::Arm,
                       .linker = Linker::Lld,
                       .page_size = 4096,
                       .toolchains = {"GCC 12", std::string("a\0b", 3)},
                       .compilations = {{"a.c", "gcc -Os"}},
                       .needed_libraries = {"libc.so.6"},
                       .lists_discarded = true,
                       .code_input_sections = 9,
                       .function_input_sections = 8,
                       .regions = {{"FLASH", 0x8000000, 65536, 70000}, {"RAM", 1, 2, 3}},
                       .warnings = {{"out/app.map is cut short.", WarningKind::MapDamaged}}};
  ledger.sizediff_version = "1.2.3";
  ledger.rules_version = 0xfedcba9876543210;
  ledger.runtimes = {"ExecuTorch"};
  const auto text = [&](std::string_view name) { return ledger.texts.intern(name); };
  ledger.sections = {{text(".text"), {0b0101}, 0, kNoIndex}, {text(".data"), {0b0111}, 0, 1}};
  ledger.objects = {{"libx.a(y.o)", "libx.a", "y.o", "main.o", "add", 77}};
  ledger.labels = {{},
                   {text("aten::add.out"),
                    text("float32"),
                    {text("float32"), text("int64")},
                    Role::Compute,
                    LabelEvidence::Registration,
                    LabelEvidence::SwitchCase,
                    SwitchRule::LoneFloat}};
  ledger.owners = {
      {1, 2, 0xffffffff80000000, text("add"), text("add.c"), text("team"), 0, 1,
       OwnerKind::Function, Root::Exported, Behaviour::Logs, true, 0, Binding::Weak, 63},
      {~std::uint64_t{0}, 0, 16, text("table"), Text::Empty, Text::Empty, kNoIndex}};
  ledger.pieces = {{5, 0xffffffff, 0, 0, 1, 1, 255, 254, Content::Code}, {0, 12, 1, 1, 0}};
  ledger.references = {{0, 1, 65535, ReferenceKind::Call}, {1, 0}};
  ledger.input_sections = {{text(".ramfunc"), Keeping::ByScript}};
  ledger.ties = {{0, 1}, {1, 0}};
  ledger.aliases = {{1, text("alias")}};
  ledger.dtype_cases = {{1,
                         3,
                         CaseState::Guarded,
                         text("aten::add.out"),
                         text("int8"),
                         Text::Shared,
                         {text("bool")},
                         SwitchRule::Gaps}};
  return ledger;
}

std::string write(const Ledger& ledger) { return write_snapshot({&ledger, 1}); }
Ledger read(const std::string& bytes) { return read_snapshot(InputFile("base.snap", bytes)); }

std::string refusal(const std::string& bytes) {
  return test::refusal_from([&] { read(bytes); });
}

SnapshotColumns sample_columns() {
  return PackedSnapshot(InputFile("base.snap", write(sample_ledger()))).unpack_all();
}

// Whether the later stages could use every index of the ledger.
bool indices_are_valid(const Ledger& ledger) {
  const auto is_text = [&](Text text) { return static_cast<Index>(text) < ledger.texts.size(); };
  const auto are_texts = [&](const DtypeList& list) {
    return std::all_of(list.begin(), list.end(), is_text);
  };
  const auto none_or_in = [](Index i, const auto& table) {
    return i == kNoIndex || i < table.size();
  };
  const std::size_t owners = ledger.owners.size();
  bool valid = true;
  for (const LedgerSection& section : ledger.sections) {
    valid &= is_text(section.name) && none_or_in(section.stored_in, ledger.provenance.regions) &&
             none_or_in(section.runs_in, ledger.provenance.regions);
  }
  for (const Label& label : ledger.labels) {
    valid &= is_text(label.op) && is_text(label.dtype) && are_texts(label.instantiation) &&
             label.role <= Role::Compute;
  }
  for (const Owner& owner : ledger.owners) {
    valid &= is_text(owner.name) && is_text(owner.source) && is_text(owner.group) &&
             none_or_in(owner.object, ledger.objects) && none_or_in(owner.serves, ledger.owners) &&
             none_or_in(owner.input_section, ledger.input_sections);
  }
  for (const LedgerInputSection& input : ledger.input_sections) valid &= is_text(input.name);
  for (const Tie& tie : ledger.ties) valid &= tie.from_owner < owners && tie.to_owner < owners;
  for (const Piece& piece : ledger.pieces) {
    valid &= piece.owner < owners && piece.section < ledger.sections.size() &&
             piece.label < ledger.labels.size() && none_or_in(piece.copy_of, ledger.owners) &&
             piece.content <= Content::Metadata;
  }
  for (const Reference& reference : ledger.references) {
    valid &= reference.from_piece < ledger.pieces.size() && reference.to_owner < owners;
  }
  for (const Alias& alias : ledger.aliases) valid &= alias.owner < owners && is_text(alias.name);
  for (const DtypeCase& entry : ledger.dtype_cases) {
    valid &= entry.owner < owners && is_text(entry.op) && is_text(entry.dtype) &&
             is_text(entry.labelled) && are_texts(entry.within);
  }
  return valid && std::is_sorted(ledger.pieces.begin(), ledger.pieces.end(),
                                 [](const Piece& a, const Piece& b) { return a.owner < b.owner; });
}

TEST_CASE("the instantiations of format 1 become lists") {
  Ledger ledger = sample_ledger();
  ledger.labels[0].instantiation = {Text::Empty};
  ledger.labels[1].instantiation = {ledger.texts.intern("float32+int64")};
  ledger.dtype_cases[0].within = {Text::Shared};
  complete_format_1(ledger);
  CHECK(ledger.labels == sample_ledger().labels);
  CHECK(ledger.dtype_cases[0].within.empty());
}

TEST_CASE("a snapshot gives back the values that were stored, extreme ones too") {
  const std::string bytes = write(sample_ledger());
  const Ledger ledger = read(bytes);
  CHECK(is_snapshot(InputFile("x", bytes)));
  CHECK(write(ledger) == bytes);
  CHECK(ledger.provenance.path == "base.snap");
  CHECK(ledger.provenance.toolchains[1] == std::string("a\0b", 3));
  CHECK(ledger.provenance.regions[0].used == 70000);
  CHECK(ledger.provenance.detail == Detail{.debug_info = false});
  CHECK(ledger.rules_version == 0xfedcba9876543210);
  CHECK(ledger.labels == sample_ledger().labels);
  CHECK(ledger.dtype_cases[0].rule == SwitchRule::Gaps);
  CHECK(ledger.texts[ledger.owners[0].name] == "add");
  CHECK(ledger.owners[0].address == 0xffffffff80000000);
  CHECK(ledger.owners[1].address == 16);
  CHECK(ledger.owners[1].object == kNoIndex);
  CHECK(ledger.texts[ledger.input_sections.at(ledger.owners[0].input_section).name] == ".ramfunc");
  CHECK(ledger.owners[1].input_section == kNoIndex);
  CHECK(ledger.owners[0].binding == Binding::Weak);
  CHECK(ledger.ties == sample_ledger().ties);
  CHECK(ledger.references[0].count == 65535);
  CHECK(total(ledger, Measure::Load) == 0xffffffffLL + 12);
  CHECK(total(ledger, Measure::Ram) == 12);
  CHECK_FALSE(total(ledger, Measure::Stripped));
}

TEST_CASE("a snapshot does not depend on the folder that the build was in") {
  Ledger moved = sample_ledger();
  moved.provenance.path = "/tmp/b/app.elf";
  moved.provenance.map_path = "/tmp/b/app.map";
  moved.provenance.warnings = {{"/tmp/b/app.map is cut short.", WarningKind::MapDamaged}};
  CHECK(write(moved) == write(sample_ledger()));
}

TEST_CASE("a snapshot gives its poorest level that has all the detail asked for") {
  std::vector<Ledger> levels;
  for (const Detail& detail :
       {Detail{}, Detail{.map = false, .code = false}, Detail{.code = false}}) {
    levels.push_back(sample_ledger());
    levels.back().provenance.detail = detail;
    levels.back().pieces[1].size = levels.size();
  }
  const InputFile file("base.snap", write_snapshot(levels));
  const auto level_for = [&](const Detail& limit) {
    return read_snapshot(file, limit).pieces[1].size;
  };
  CHECK(level_for({}) == 1);
  CHECK(level_for({.map = false}) == 1);
  CHECK(level_for({.map = false, .debug_info = false, .code = false}) == 2);
  CHECK(level_for({.code = false}) == 3);
}

TEST_CASE("a snapshot with any byte changed, or cut at any length, is refused") {
  const std::string bytes = write(sample_ledger());
  std::size_t accepted = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 0x10;
    accepted += refusal(changed).starts_with("base.snap is a ") ? 0 : 1;
    accepted += refusal(bytes.substr(0, at)).starts_with("base.snap is a damaged") ? 0 : 1;
  }
  CHECK(accepted == 0);
}

TEST_CASE("a snapshot of a later format is refused as newer, not as damaged") {
  std::string bytes = write(sample_ledger());
  bytes[kSnapshotMagic.size()] = kSnapshotVersion + 1;
  CHECK(refusal(bytes).find("newer") != std::string::npos);
}

TEST_CASE("a column that is unknown is skipped, and one that is absent gives defaults") {
  SnapshotColumns columns = sample_columns();
  columns["pieces.colour"] = "abc";
  columns.erase("objects.discarded");
  const Ledger ledger = read(pack_snapshot(columns));
  CHECK(ledger.objects[0].discarded == 0);
  CHECK(ledger.objects[0].member == "y.o");
}

TEST_CASE("a table that claims more rows than it holds is refused before they are allocated") {
  SnapshotColumns columns = sample_columns();
  columns["pieces"] = "\xff\xff\xff\xff\x0f";
  CHECK(refusal(pack_snapshot(columns)).find("table pieces claims") != std::string::npos);
}

TEST_CASE("wrong values behind a right checksum never give a ledger with an invalid index") {
  const SnapshotColumns original = sample_columns();
  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    SnapshotColumns columns = original;
    const auto column = std::next(columns.begin(), random() % columns.size());
    if (round % 5 == 0 || column->second.empty()) {
      columns.erase(column);
    } else {
      column->second[random() % column->second.size()] = static_cast<char>(random() % 140);
    }
    try {
      const Ledger ledger = read(pack_snapshot(columns));
      CHECK(indices_are_valid(ledger));
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 100);
}

}  // namespace
}  // namespace sizediff
