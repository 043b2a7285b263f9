#include "ledger/dimension.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// A dimension's label depends on one row of one of the ledger's tables. `row` finds it, or gives
// kNoIndex for none; `label` is asked once for each row that is used.
struct LabelSource {
  std::size_t row_count = 0;
  std::function<Index(const Piece&)> row;
  std::function<std::string(Index)> label;
  // Padding without a label of its own is [padding], not [none].
  bool names_padding = true;
};

LabelSource from_labels(const Ledger& ledger, Text Label::*field) {
  return {ledger.labels.size(), [](const Piece& piece) { return piece.label; },
          [&ledger, field](Index i) { return std::string(ledger.texts[ledger.labels[i].*field]); }};
}

LabelSource from_owner_text(const Ledger& ledger, Text Owner::*field) {
  return {ledger.texts.size(),
          [&ledger, field](const Piece& piece) {
            return static_cast<Index>(ledger.owners[piece.owner].*field);
          },
          [&ledger](Index i) { return std::string(ledger.texts[Text{i}]); }};
}

LabelSource from_objects(const Ledger& ledger, std::string Object::*field) {
  return {ledger.objects.size(),
          [&ledger](const Piece& piece) { return ledger.owners[piece.owner].object; },
          [&ledger, field](Index i) { return ledger.objects[i].*field; }};
}

LabelSource from_names(const Ledger& ledger, Dimension dimension) {
  return {ledger.owners.size(),
          [&ledger](const Piece& piece) {
            if (piece.content == Content::Padding) return kNoIndex;
            const Index served = ledger.owners[piece.owner].serves;
            return served != kNoIndex ? served : piece.owner;
          },
          [&ledger, dimension](Index i) {
            const Owner& owner = ledger.owners[i];
            if (dimension == Dimension::Symbol) return symbol_label(ledger, owner);
            if (!is_symbol(owner)) return std::string();
            const std::string_view name = ledger.texts[owner.name];
            return dimension == Dimension::Template ? template_of(name) : namespace_of(name);
          }};
}

LabelSource source_of(const Ledger& ledger, Dimension dimension, Measure measure) {
  switch (dimension) {
    case Dimension::Operator:
      return from_labels(ledger, &Label::op);
    case Dimension::Dtype:
      return from_labels(ledger, &Label::dtype);
    case Dimension::Instantiation:
      return {ledger.labels.size(), [](const Piece& piece) { return piece.label; },
              [&ledger](Index i) { return instantiation_label(ledger, ledger.labels[i]); }};
    case Dimension::Role:
      return {kRoleNames.size(),
              [&ledger](const Piece& piece) {
                return static_cast<Index>(ledger.labels[piece.label].role);
              },
              [](Index i) { return std::string(kRoleNames[i]); }};
    case Dimension::Content:
      return {kContentNames.size(),
              [](const Piece& piece) { return static_cast<Index>(piece.content); },
              [](Index i) { return std::string(kContentNames[i]); }};
    case Dimension::Source:
      return from_owner_text(ledger, &Owner::source);
    case Dimension::Group:
      return from_owner_text(ledger, &Owner::group);
    case Dimension::Object:
      return from_objects(ledger, &Object::label);
    case Dimension::Archive:
      return from_objects(ledger, &Object::archive);
    case Dimension::Section:
      return {ledger.sections.size(), [](const Piece& piece) { return piece.section; },
              [&ledger](Index i) { return std::string(ledger.texts[ledger.sections[i].name]); }};
    case Dimension::Path:
      return {ledger.sections.size(), [](const Piece& piece) { return piece.section; },
              [&ledger](Index i) { return std::string(ledger.texts[ledger.sections[i].path]); },
              false};
    case Dimension::Architecture:
      return {ledger.sections.size(), [](const Piece& piece) { return piece.section; },
              [&ledger](Index i) { return architecture_of(ledger, ledger.sections[i]); }, false};
    case Dimension::Region:
      return {ledger.provenance.regions.size(),
              [&ledger, measure](const Piece& piece) {
                const LedgerSection& section = ledger.sections[piece.section];
                return measure == Measure::Ram ? section.runs_in : section.stored_in;
              },
              [&ledger](Index i) { return ledger.provenance.regions[i].name; }, false};
    default:
      return from_names(ledger, dimension);
  }
}

// The labels of `rows`, by row. They are made in parallel, a batch at a time, as all of a large
// build's demangled names at once would double its memory.
std::vector<Text> intern_labels(const LabelSource& source, std::span<const Index> rows,
                                TextPool& pool) {
  constexpr std::size_t kBatch = 8192;
  std::vector<Text> labels(source.row_count, Text::Empty);
  std::vector<std::string> batch;
  for (std::size_t first = 0; first < rows.size(); first += kBatch) {
    batch.resize(std::min(kBatch, rows.size() - first));
    parallel_for(batch.size(),
                 [&](std::size_t i, unsigned) { batch[i] = source.label(rows[first + i]); });
    for (std::size_t i = 0; i < batch.size(); ++i) labels[rows[first + i]] = pool.intern(batch[i]);
  }
  return labels;
}

}  // namespace

Dimension parse_dimension(std::string_view name) {
  const auto* found = std::find(kDimensionNames.begin(), kDimensionNames.end(), name);
  if (found == kDimensionNames.end()) {
    fail("there is no dimension '{}'. The dimensions are {}.", printable(name),
         fmt::join(kDimensionNames, ", "));
  }
  return static_cast<Dimension>(found - kDimensionNames.begin());
}

std::string symbol_label(const Ledger& ledger, const Owner& owner) {
  const std::string_view name = ledger.texts[owner.name];
  if (owner.kind == OwnerKind::String) return fmt::format("\"{}\"", name);
  if (!name.empty()) return demangled(name);
  if (owner.kind == OwnerKind::Function) return "[unnamed function]";
  if (owner.kind == OwnerKind::Constant) return "[unnamed data]";
  return std::string(kNoneLabel);
}

std::string architecture_of(const Ledger& ledger, const LedgerSection& section) {
  if (section.architecture == Text::Empty) return name_of(ledger.provenance.processor);
  return std::string(ledger.texts[section.architecture]);
}

std::string instantiation_label(const Ledger& ledger, const Label& label) {
  if (label.instantiation.empty()) return std::string(ledger.texts[label.dtype]);
  return fmt::format("{}", fmt::join(dtypes_in(label.instantiation, ledger.texts), "+"));
}

std::vector<Text> label_column(const Ledger& ledger, Dimension dimension, Measure measure,
                               TextPool& pool, const std::vector<bool>& wanted) {
  const LabelSource source = source_of(ledger, dimension, measure);
  // It has each piece's row until the rows have their labels.
  std::vector<Text> column(ledger.pieces.size(), Text::Empty);
  const auto for_each_wanted = [&](const auto& visit) {
    auto is_wanted = wanted.begin();
    for (std::size_t i = 0; i < column.size(); ++i) {
      if (wanted.empty() || *is_wanted++) visit(ledger.pieces[i], column[i]);
    }
  };
  std::vector<bool> seen(source.row_count);
  std::vector<Index> rows;
  for_each_wanted([&](const Piece& piece, Text& cell) {
    const Index row = source.row_count > 0 ? source.row(piece) : kNoIndex;
    cell = Text{row};
    if (row == kNoIndex || seen[row]) return;
    seen[row] = true;
    rows.push_back(row);
  });

  const std::vector<Text> labels = intern_labels(source, rows, pool);
  const Text none = pool.intern(kNoneLabel);
  for_each_wanted([&](const Piece& piece, Text& cell) {
    const auto row = static_cast<Index>(cell);
    cell = row != kNoIndex ? labels[row] : Text::Empty;
    if (cell != Text::Empty) return;
    // Padding inside an object is in no archive if the object is in none.
    const bool padding = source.names_padding && piece.content == Content::Padding &&
                         (dimension != Dimension::Archive || row == kNoIndex);
    cell = padding ? Text::Padding : none;
  });
  return column;
}

}  // namespace sizediff
