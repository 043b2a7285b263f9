#include "ci/budgets/blind_spots.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/file_name.h"
#include "base/glob.h"
#include "base/prose.h"
#include "ci/budgets/file_patterns.h"
#include "ci/budgets/symbol_patterns.h"
#include "ledger/gpu_lookup.h"
#include "names/demangle.h"
#include "read/link_flags.h"
#include "read/map/object_table.h"
#include "read/map/section_names.h"

namespace sizediff {
namespace {

constexpr std::string_view kNoCode =
    "no code was looked into. Pass a binary or an archive, without --quick.";

std::string no_map(const Provenance& build) {
  return fmt::format(
      "no linker map was read. Link with {}FILE, and keep the map beside the program.",
      flags_of(build.linker).map);
}

std::string_view stem_of(std::string_view file) { return file.substr(0, file.find('.')); }

// C keeps these for the toolchain and its start-up code.
bool is_reserved(std::string_view name) { return name.starts_with('_') && !is_mangled(name); }

bool is_temporary(const Object& object) { return object.label.starts_with(kTemporaryObject); }

// What is unread of GPU code has a doubt of its own.
bool is_nameless_code(const Piece& piece, const Owner& owner) {
  return piece.content == Content::Code && !is_symbol(owner) && !is_on_gpu(owner.kind);
}

bool links_elf(Linker linker) { return linker != Linker::Apple && !links_windows(linker); }

// A PE file has no symbols to begin with, and a dSYM is not read.
std::string no_symbols(const Provenance& build) {
  if (links_windows(build.linker)) return no_map(build);
  return fmt::format("no symbol table was read. Pass the file as it was before `strip`{}.",
                     links_elf(build.linker) ? ", or its debug file" : "");
}

bool may_name_gpu(std::string_view glob) {
  const std::string_view start = glob.substr(0, glob.find_first_of("*?_"));
  return std::ranges::any_of(std::array<std::string_view, 3>{"sm", "compute", "lto"},
                             [&](std::string_view it) { return it.starts_with(start); });
}

bool has_imports(const Ledger& ledger) {
  return !links_elf(ledger.provenance.linker) ||
         std::ranges::count(ledger.sections, Purpose::DynamicSymbols, &LedgerSection::purpose) > 0;
}

}  // namespace

BlindSpots::BlindSpots(const Ledger& ledger, const CLibrary& library)
    : ledger_(ledger),
      build_(ledger.provenance),
      library_(library),
      objects_(ledger.objects.size()),
      described_(ledger.texts.size()) {
  for (const Compilation& unit : build_.compilations) {
    has_lto_unit_ |= unit.command.starts_with("GNU GIMPLE");
    const std::optional<Text> source = ledger.texts.find(unit.source);
    if (source && *source != Text::Empty && build_.detail.debug_info) {
      described_[static_cast<Index>(*source)] = true;
    }
  }
  for (Index i = 0; i < ledger.owners.size(); ++i) {
    const Owner& owner = ledger.owners[i];
    has_own_debug_info_ |= !is_prebuilt(owner) && is_described(owner.source);
    // In a snapshot of format 1 only the source file shows it.
    const bool is_static = owner.binding == Binding::Unknown ? owner.source != Text::Empty
                                                             : owner.binding == Binding::Local;
    has_static_functions_ |= owner.kind == OwnerKind::Function && is_symbol(owner) && is_static &&
                             !is_reserved(ledger.texts[owner.name]);
    if (owner.object == kNoIndex) continue;
    ObjectFacts& object = objects_[owner.object];
    object.has_bytes = true;
    if (owner.source != Text::Empty && is_symbol(owner) && !is_described(object.source)) {
      object.source = owner.source;
    }
  }
}

bool BlindSpots::is_from_lto(const Owner& owner) const {
  return owner.object != kNoIndex && ledger_.objects[owner.object].label == kLtoObject;
}

bool BlindSpots::is_prebuilt(const Owner& owner) const {
  return owner.object != kNoIndex && ledger_.objects[owner.object].prebuilt;
}

bool BlindSpots::is_described(Text source) const { return described_[static_cast<Index>(source)]; }

// Padding, imports and the linker's own tables have no labels to hide.
Doubt BlindSpots::among(const auto& is_doubtful, std::string cause) const {
  Doubt doubt = {std::vector<bool>(ledger_.pieces.size()), false, std::move(cause)};
  for (std::size_t i = 0; i < ledger_.pieces.size(); ++i) {
    const Piece& piece = ledger_.pieces[i];
    const Owner& owner = ledger_.owners[piece.owner];
    const Purpose purpose = ledger_.sections[piece.section].purpose;
    const bool compiled =
        piece.content != Content::Padding && owner.kind != OwnerKind::Import &&
        (owner.kind != OwnerKind::Unowned ||
         (piece.content <= Content::Zero && purpose <= Purpose::RelocatedConstants));
    doubt.pieces[i] = compiled && is_doubtful(piece, owner);
  }
  return doubt;
}

Doubt BlindSpots::everything(std::string cause) const {
  return among([](const Piece&, const Owner&) { return true; }, std::move(cause));
}

// Where symbols may lie that have no name in the files. The toolchain's own statics are nobody's
// concern.
Doubt BlindSpots::of_names(bool statics) const {
  const Detail& detail = build_.detail;
  if (detail.symbol_table && !detail.variables) {
    return among(
        [](const Piece& piece, const Owner& owner) {
          return is_nameless_code(piece, owner) ||
                 (piece.content != Content::Code && piece.content <= Content::Zero &&
                  owner.kind != OwnerKind::Variable);
        },
        "the symbols that the file keeps packed inside it may leave out its variables. Pass the "
        "file as it was before `strip`, or its debug file.");
  }
  if (detail.contents && detail.symbol_table) {
    if (has_static_functions_) return {};
    return among(
        [&](const Piece& piece, const Owner& owner) {
          return is_nameless_code(piece, owner) && !is_prebuilt(owner);
        },
        "the symbol table has no static functions, and some code has no name. Pass the file as it "
        "was before `strip`, or link without -x.");
  }
  if (!detail.map || ledger_.objects.empty() || is_unlinked(build_.kind)) {
    return among([](const Piece&, const Owner& owner) { return !is_symbol(owner); },
                 no_symbols(build_));
  }
  std::vector<bool> hides(objects_.size());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < hides.size(); ++i) {
    const SymbolsListed listed = ledger_.objects[i].symbols_listed;
    hides[i] = objects_[i].has_bytes &&
               (listed == SymbolsListed::None ||
                (listed == SymbolsListed::Globals && statics && !ledger_.objects[i].prebuilt));
    if (hides[i]) names.emplace_back(file_name_of(ledger_.objects[i].label));
  }
  if (names.empty()) return {};
  return among(
      [&](const Piece&, const Owner& owner) {
        return owner.object != kNoIndex && hides[owner.object];
      },
      fmt::format("no symbol table was read, and the map does not list all the symbols of {}. Pass "
                  "the file as it was before `strip`.",
                  listed(names)));
}

Doubt BlindSpots::of_symbol(const Inquest& inquest) const {
  const std::string& glob = inquest.filter.glob;
  const bool one_symbol = inquest.filter.dimension == Dimension::Symbol;
  if (one_symbol && inquest.found) return {};
  Doubt doubt = of_names(!one_symbol || !(library_.has(glob) || is_reserved(glob)));
  if (inquest.forbidden && !build_.detail.contents && has_imports(ledger_)) {
    doubt.beyond_pieces = true;
    doubt.cause = fmt::format("a map alone does not tell what a program imports. {}",
                              links_elf(build_.linker)
                                  ? "Pass the ELF file."
                                  : "Pass the linked file, or name an object or an archive.");
  }
  return doubt;
}

Doubt BlindSpots::of_file(const Inquest& inquest) const {
  if (!build_.detail.map) return everything(no_map(build_));
  const std::string& glob = inquest.filter.glob;
  const bool archive = inquest.filter.dimension == Dimension::Archive;
  // A debug map names the objects of some symbols only.
  if (!build_.map_path && is_linked(build_.kind)) {
    return among([](const Piece&, const Owner& owner) { return owner.object == kNoIndex; },
                 no_map(build_));
  }
  if (inquest.found && !archive) return {};
  // GNU ld lists each member that it takes, and those that went through LTO have no bytes.
  bool in_lto = !archive || build_.linker != Linker::Gnu;
  bool prebuilt = false;
  // Where the user's other objects have names, a temporary one is some stub of the build's.
  bool one_step = true;
  for (std::size_t i = 0; i < objects_.size(); ++i) {
    const Object& object = ledger_.objects[i];
    one_step &= !objects_[i].has_bytes || ledger_.objects[i].prebuilt || !object.archive.empty() ||
                is_temporary(object);
  }
  std::vector<bool> unnamed(objects_.size());
  for (std::size_t i = 0; i < objects_.size(); ++i) {
    const Object& object = ledger_.objects[i];
    // A thin archive's members go by their own paths.
    unnamed[i] =
        archive ? object.archive.empty() && !object.pulled_for.empty() && !inquest.found
                : is_temporary(object) &&
                      (one_step || names_file(stem_of(glob), ledger_.texts[objects_[i].source]));
    if (!archive || object.archive.empty() || !names_file(glob, object.archive)) continue;
    in_lto |= !objects_[i].has_bytes;
    prebuilt |= ledger_.objects[i].prebuilt && inquest.found;
  }
  const auto is_lto = [&](const Piece&, const Owner& owner) {
    return in_lto && !prebuilt && is_from_lto(owner);
  };
  const auto is_unnamed = [&](const Piece&, const Owner& owner) {
    return owner.object != kNoIndex && unnamed[owner.object];
  };
  Doubt doubt = among(is_lto,
                      "link-time optimisation has merged objects, and the map does not say which "
                      "bytes came from where. Name a symbol, or check a build without -flto.");
  if (std::ranges::count(doubt.pieces, true) > 0) return doubt;
  return among(is_unnamed,
               archive
                   ? "the map does not name thin archives. Name an object, or link ordinary "
                     "archives."
                   : "the compiler passed its objects to the linker as temporary files. Compile "
                     "with -c, and link in a step of its own.");
}

// An object is made from one source file, so any of its symbols tells which. Where the user's own
// code has debug info, an object without any is known by its name.
Doubt BlindSpots::of_source(const Inquest& inquest) const {
  const std::string_view file = file_name_of(inquest.filter.glob);
  const auto is_lto = [&](const Piece&, const Owner& owner) {
    return is_from_lto(owner) || (has_lto_unit_ && !build_.detail.map);
  };
  if (inquest.forbidden) {
    Doubt doubt = among(is_lto,
                        "link-time optimisation moves code from one source file into the functions "
                        "of another. Name a symbol, or check a build without -flto.");
    if (std::ranges::count(doubt.pieces, true) > 0) return doubt;
  }
  const auto may_be_it = [&](Text source) {
    return !is_described(source) && names_file(file, ledger_.texts[source]);
  };
  std::vector<bool> objects(objects_.size());
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const Object& object = ledger_.objects[i];
    const bool by_name = glob_matches(stem_of(file), stem_of(object.member));
    if (ledger_.objects[i].prebuilt) {
      objects[i] = by_name && !has_wildcard(file) && !is_described(objects_[i].source);
    } else if (object.label == kLtoObject) {
      objects[i] = !has_own_debug_info_ && !has_lto_unit_;
    } else if (objects_[i].source != Text::Empty) {
      objects[i] = may_be_it(objects_[i].source);
    } else {
      objects[i] = by_name || !has_own_debug_info_ || is_temporary(object);
    }
  }
  const auto is_doubtful = [&](const Piece& piece, const Owner& owner) {
    if (owner.object != kNoIndex) return objects[owner.object] && !is_described(owner.source);
    if (build_.detail.map) return false;
    if (owner.source != Text::Empty) return may_be_it(owner.source);
    if (!has_own_debug_info_) return true;
    return is_symbol(owner) ? !is_reserved(ledger_.texts[owner.name])
                            : owner.kind == OwnerKind::Function && piece.content == Content::Code;
  };
  if (!links_elf(build_.linker)) {
    return among(is_doubtful, "debug info is read only from ELF files. Name an object.");
  }
  return among(is_doubtful,
               has_own_debug_info_ && !build_.detail.map
                   ? "some symbols have no debug info, and " + no_map(build_)
                   : "no debug info was read for some of the code. Compile with -g and pass the "
                     "linked ELF file without --quick, or name an object.");
}

// Operators show in names. Dtypes, roles and the helpers of an operator show only in code.
Doubt BlindSpots::of_kernel(const Inquest& inquest) const {
  const Dimension dimension = inquest.filter.dimension;
  if (ledger_.runtimes.empty() && dimension != Dimension::Role) {
    return everything(
        "the rules know no runtime in it, so nothing has an operator or a dtype. Pass the "
        "unstripped file or its map, or describe the runtime with --rules.");
  }
  const auto is_own = [&](const Piece&, const Owner& owner) { return !is_prebuilt(owner); };
  if (dimension != Dimension::Operator) {
    if (!build_.detail.code) return among(is_own, std::string(kNoCode));
    if (inquest.forbidden && find_warning(build_.warnings, WarningKind::CodeUnread) != nullptr) {
      return among(is_own,
                   "some of its instructions could not be decoded. Name a symbol or an operator.");
    }
    return of_names(false);
  }
  const auto is_unlabelled = [&](const Piece& piece, const Owner& owner) {
    return ledger_.labels[piece.label].op == Text::Empty && !is_prebuilt(owner);
  };
  if (!build_.detail.code && !inquest.forbidden) return among(is_unlabelled, std::string(kNoCode));
  return inquest.found ? Doubt() : of_names(false);
}

Doubt BlindSpots::of_layout(const Inquest& inquest) const {
  const auto& [dimension, glob] = inquest.filter;
  if (find_warning(build_.warnings, WarningKind::NoSectionHeaders) != nullptr) {
    return {std::vector<bool>(ledger_.pieces.size(), true), false,
            "the file has no section headers. Pass it as the linker wrote it."};
  }
  if (build_.detail.contents) return {};
  if (dimension == Dimension::Content && glob == name_of(Content::String)) {
    return among([](const Piece& piece, const Owner&) { return piece.content == Content::Data; },
                 "a map alone does not tell strings from other data. Pass the linked file.");
  }
  const bool unloaded = dimension == Dimension::Content ? glob == name_of(Content::Metadata)
                                                        : may_name_unloaded_section(glob);
  return {{}, unloaded, "a map alone tells only of what is loaded. Pass the linked file."};
}

// A kernel has a namesake on the host, so a symbol that must stay out shows there.
Doubt BlindSpots::of_gpu_code(const Inquest& inquest) const {
  const auto& [dimension, glob] = inquest.filter;
  const bool is_told = ledger_.gpu.depth != GpuDepth::Untold;
  const bool of_architecture = dimension == Dimension::Architecture;
  const bool of_symbols = dimension == Dimension::Symbol || dimension == Dimension::Template ||
                          dimension == Dimension::Namespace;
  const bool of_kernels = dimension == Dimension::Operator || dimension == Dimension::Dtype ||
                          dimension == Dimension::Instantiation || dimension == Dimension::Role;
  if (of_architecture
          ? !may_name_gpu(glob)
          : !of_kernels && (!of_symbols || (inquest.forbidden && build_.detail.symbol_table) ||
                            library_.has(glob))) {
    return {};
  }
  if (of_architecture && !is_told && ledger_.gpu.holders.empty()) {
    return among([](const Piece& piece, const Owner&) { return piece.content == Content::Data; },
                 "a map alone or an old snapshot does not tell GPU code from other data. Pass the "
                 "build itself.");
  }
  Doubt doubt = {std::vector<bool>(ledger_.pieces.size())};
  for (const GpuHolder& it : ledger_.gpu.holders) doubt.pieces[it.piece] = !is_told;
  for (const GpuPiece& it : ledger_.gpu.pieces) {
    const Piece& piece = ledger_.pieces[it.piece];
    doubt.pieces[it.piece] = of_architecture
                                 ? gpu_architecture_of(ledger_, piece).starts_with("unknown")
                                 : is_whole_gpu_code(ledger_, piece);
  }
  if (std::ranges::count(doubt.pieces, true) == 0) return {};
  doubt.cause = !is_told ? "an old snapshot does not tell GPU code from other data. Make it again."
                : of_architecture || ledger_.gpu.depth == GpuDepth::Kernels
                    ? "some GPU code could not be read. Limit the whole build, or name the other "
                      "architectures."
                    : "GPU code was not unpacked. Leave out --quick.";
  return doubt;
}

Doubt BlindSpots::doubt(const Inquest& inquest) const {
  Doubt doubt = of_host(inquest);
  const Doubt gpu = of_gpu_code(inquest);
  if (gpu.cause.empty()) return doubt;
  doubt.pieces.resize(gpu.pieces.size());
  if (!doubt.beyond_pieces && std::ranges::count(doubt.pieces, true) == 0) doubt.cause = gpu.cause;
  for (std::size_t i = 0; i < gpu.pieces.size(); ++i) {
    if (gpu.pieces[i]) doubt.pieces[i] = true;
  }
  return doubt;
}

Doubt BlindSpots::of_host(const Inquest& inquest) const {
  switch (inquest.filter.dimension) {
    case Dimension::Symbol:
    case Dimension::Template:
    case Dimension::Namespace:
      return of_symbol(inquest);
    case Dimension::Object:
    case Dimension::Archive:
      return of_file(inquest);
    case Dimension::Source:
      return of_source(inquest);
    case Dimension::Operator:
    case Dimension::Dtype:
    case Dimension::Instantiation:
    case Dimension::Role:
      return of_kernel(inquest);
    case Dimension::Section:
    case Dimension::Content:
      return of_layout(inquest);
    case Dimension::Region:
    case Dimension::Group:
    case Dimension::Path:
    case Dimension::Architecture:
      break;
  }
  return {};
}

}  // namespace sizediff
