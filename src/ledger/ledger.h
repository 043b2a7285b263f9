// A build as a list of pieces that covers every byte of each measure exactly once. Every table is a
// group-by over the pieces. The ledger is all that later stages see, and a snapshot stores it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "attribute/label.h"
#include "base/text_pool.h"
#include "base/vocabulary.h"
#include "ledger/gpu_facts.h"
#include "read/provenance.h"
#include "read/purpose.h"

namespace sizediff {

struct LedgerSection {
  Text name = Text::Empty;
  MeasureSet measures;
  // Into Provenance::regions.
  Index stored_in = kNoIndex;
  Index runs_in = kNoIndex;
  Purpose purpose = Purpose::Custom;
  // As the compiler flagged it, whatever memory it lies in.
  bool writable = false;
  // The measures for which a map alone leaves open whether they count it.
  MeasureSet in_doubt;
  // Where it is not for the build's processor: a GPU's, or that of a package's file.
  Text architecture = Text::Empty;
  // The file within a package. Snapshots store that with the package.
  Text path = Text::Empty;
};

// An input section that holds at least one owner.
struct LedgerInputSection {
  // Without the symbol that it is named for: `.text` for `.text.main`.
  Text name = Text::Empty;
  Keeping keeping = Keeping::WhenUsed;
};

// Why an owner is linked though nothing may refer to it.
enum class Root : std::uint8_t {
  None,
  Entry,
  Initializer,
  Exported,
  Handler,
  VectorTable,
  // Format 1 did not tell the two apart.
  InitializerOrHandler,
  // By -u or the linker script. The ledger has this in its objects: see Object::pulled_for.
  Forced
};

// Weak takes in what compilers emit wherever it is used: inline functions and templates' instances.
enum class Binding : std::uint8_t { Unknown, Local, Global, Weak };

// The most that a text would ask of printf, were it a format. Snapshots hold these numbers.
enum class Formatting : std::uint8_t {
  None,
  Plain,
  // Lengths that C89 lacks, as in %llu and %zu, or numbered arguments.
  Extended,
  FloatingPoint
};

// What a nameless function is known by: see attribute/clues.h. Snapshots hold these numbers.
enum class ClueKind : std::uint8_t { None, Class, SourceFile, Caller };

// A node of the reference graph: whatever has bytes of its own, or is imported.
struct Owner {
  // The same for its counterpart in another build: name_key of a name, the hash of a string's
  // characters, or for the nameless a hash of their place (section and input section). Several
  // owners can have one key, as the lambdas of a function do.
  std::uint64_t key = 0;
  // Of its own code or data, with each address replaced by the key of what it points at; 0 where
  // the bytes are not at hand.
  std::uint64_t fingerprint = 0;
  Address address = 0;
  // A symbol as the file spells it (see names/demangle.h), the start of a string, or Empty.
  Text name = Text::Empty;
  Text source = Text::Empty;
  Text group = Text::Empty;
  Index object = kNoIndex;
  // For a string that only one symbol refers to: that symbol, under which tables list it. For
  // the host's stubs of a GPU kernel: that kernel.
  Index serves = kNoIndex;
  OwnerKind kind = OwnerKind::Unowned;
  Root root = Root::None;
  Behaviour behaviour = Behaviour::Ordinary;
  // It is a template's instance whose arguments name an operator.
  bool per_operator = false;
  // Into Ledger::input_sections: where it starts. Known from a map, or in an object.
  Index input_section = kNoIndex;
  Binding binding = Binding::Unknown;
  // The bytes after it that only align what follows. They are in other owners' pieces.
  std::uint8_t padding = 0;
  Formatting formatting = Formatting::None;
  // A writable variable whose address is seen to serve for nothing but loads.
  bool is_only_read = false;
  ClueKind clue_kind = ClueKind::None;
  // The name of a class or a file, or a symbol as the file spells it.
  Text clue = Text::Empty;
};

// The bytes of one owner that have the same section, content and label. They need not be adjacent.
struct Piece {
  // As Owner::fingerprint, of these bytes alone; 0 for bytes that only serve the owner.
  std::uint64_t fingerprint = 0;
  std::uint32_t size = 0;
  Index owner = 0;
  Index section = 0;
  Index label = 0;
  // The owner of the first copy, where these bytes are, or serve, a further one. For error code:
  // the owner of a block that its blocks repeat, which can be its own.
  Index copy_of = kNoIndex;
  // How many error blocks it holds, and how many of them repeat an earlier one. Both stop at 255.
  std::uint8_t error_blocks = 0;
  std::uint8_t repeated_blocks = 0;
  Content content = Content::Data;
};

enum class ReferenceKind : std::uint8_t { Call, Use };

struct Reference {
  Index from_piece = 0;
  Index to_owner = 0;
  // How many places in the piece do so; stops at 65,535.
  std::uint16_t count = 1;
  ReferenceKind kind = ReferenceKind::Use;
};

// A reference that no piece of code or data makes: that of a function's unwind tables to its
// personality routine and the types that it catches, or a pointer in bytes that no symbol owns.
struct Tie {
  Index from_owner = 0;
  Index to_owner = 0;

  auto operator<=>(const Tie&) const = default;
};

// Where in the source a function first refers to a library's symbol: see sites.h.
struct Site {
  Index from_owner = 0;
  Index to_owner = 0;
  Text file = Text::Empty;
  std::uint32_t line = 0;
};

// Another name of an owner's bytes, as identical code folding leaves them.
struct Alias {
  Index owner = 0;
  Text name = Text::Empty;
};

// Where a function's pieces lie, for showing its disassembly. Snapshots leave these out.
struct CodeSpan {
  Address address = 0;
  std::uint32_t size = 0;
  Index piece = 0;
};

struct Model;

// A model file that the build holds as an array.
struct LinkedModel {
  Address address = 0;
  // The variable that holds it, if one is known.
  Index owner = kNoIndex;
  // See read/model/model.h.
  std::shared_ptr<const Model> model;
};

enum class RunOutcome : std::uint8_t;

// What became of a call of an operator that was run on paper: see code/rehearsal. Only snapshots
// have these, as they lack the code.
struct KernelRun {
  Text op = Text::Empty;
  // Of its tensors, in the order of its arguments; one dtype stands for all of them.
  std::vector<Text> dtypes;
  // The dtype of its scalar arguments, or Empty.
  Text scalar = Text::Empty;
  RunOutcome outcome{};
};

struct Ledger {
  Provenance provenance;
  // Of the program and of the rules that labelled it.
  std::string sizediff_version;
  std::uint64_t rules_version = 0;
  std::vector<std::string> runtimes;
  // It was stored before ledgers kept all of their facts, and counts `load` and `ram` as `size`
  // does.
  bool from_format_1 = false;

  TextPool texts;
  std::vector<LedgerSection> sections;
  std::vector<Object> objects;
  std::vector<LedgerInputSection> input_sections;
  std::vector<Label> labels;
  std::vector<Owner> owners;
  // Sorted by owner.
  std::vector<Piece> pieces;
  // Sorted by piece.
  std::vector<Reference> references;
  // Sorted.
  std::vector<Tie> ties;
  // Sorted by their owners.
  std::vector<Site> sites;
  // Sorted by owner.
  std::vector<Alias> aliases;
  std::vector<DtypeCase> dtype_cases;
  std::vector<KernelRun> kernel_runs;
  std::vector<LinkedModel> models;
  std::vector<CodeSpan> code_spans;
  GpuFacts gpu;

  std::uint32_t size_in(const Piece& piece, Measure measure) const {
    return sections[piece.section].measures.has(measure) ? piece.size : 0;
  }
};

// A function, a variable or an import that has a name, on the host or on a GPU.
constexpr bool is_symbol(const Owner& owner) {
  return owner.name != Text::Empty &&
         (owner.kind == OwnerKind::Function || owner.kind == OwnerKind::Variable ||
          owner.kind == OwnerKind::Import || owner.kind == OwnerKind::GpuKernel ||
          owner.kind == OwnerKind::GpuSymbol);
}

// The sum of the pieces; nothing where the input cannot give the measure.
std::optional<std::int64_t> total(const Ledger& ledger, Measure measure);

}  // namespace sizediff
