// Ledgers made by hand, for testing the stages after the ledger with no compiler.
//
//   LedgerBuilder build;
//   build.object("libk.a(add.o)").function("add").code(100, {"aten::add", "float32"});
//   const Ledger ledger = build.finish();
#pragma once

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "ledger/ledger.h"
#include "names/demangle.h"

namespace sizediff::test {

struct Labels {
  std::string op;
  // A dtype, or an instantiation such as "float32+int64".
  std::string dtypes;
  // Compute where there is an operator.
  Role role = Role::None;
  LabelEvidence evidence = LabelEvidence::Name;
};

// Each call applies to the latest object, owner or piece. Owners are referred to by name.
class LedgerBuilder {
 public:
  explicit LedgerBuilder(const std::string& path = "a.elf") {
    ledger_.provenance.path = path;
    const MeasureSet stored = MeasureSet{}.with(Measure::Load).with(Measure::File);
    ledger_.provenance.measures = stored.with(Measure::Ram);
    ledger_.sections = {{ledger_.texts.intern(".text"), stored},
                        {ledger_.texts.intern(".rodata"), stored},
                        {ledger_.texts.intern(".bss"), MeasureSet{}.with(Measure::Ram)}};
  }

  // "main.o" or "libx.a(y.o)".
  LedgerBuilder& object(const std::string& label) {
    const std::size_t open = label.find('(');
    Object& object = ledger_.objects.emplace_back();
    object.label = label;
    object.member = label.substr(label.rfind('/') + 1);
    if (open != std::string::npos) {
      object.archive = label.substr(0, open);
      object.member = label.substr(open + 1, label.size() - open - 2);
    }
    return *this;
  }

  LedgerBuilder& owner(OwnerKind kind, const std::string& name = "") {
    Owner& owner = ledger_.owners.emplace_back();
    owner.kind = kind;
    owner.name = ledger_.texts.intern(name);
    owner.key = name.empty() ? mix(0, static_cast<int>(kind)) : name_key(name);
    owner.address = 0x1000 * ledger_.owners.size();
    if (kind != OwnerKind::Unowned) owner.object = static_cast<Index>(ledger_.objects.size()) - 1;
    return *this;
  }

  LedgerBuilder& function(const std::string& name = "", std::uint64_t fingerprint = 0) {
    owner(OwnerKind::Function, name).last_owner().fingerprint = fingerprint;
    return *this;
  }

  LedgerBuilder& string(const std::string& text, const Labels& labels = {}) {
    owner(OwnerKind::String, text);
    last_owner().key = last_owner().fingerprint = hash_text(text);
    return piece(Content::String, static_cast<std::uint32_t>(text.size()) + 1, labels);
  }

  LedgerBuilder& piece(Content content, std::uint32_t size, const Labels& labels = {}) {
    Piece& piece = ledger_.pieces.emplace_back();
    piece.size = size;
    piece.owner = static_cast<Index>(ledger_.owners.size()) - 1;
    piece.section = content == Content::Code ? 0 : content == Content::Zero ? 2 : 1;
    piece.label = label_of(labels);
    piece.content = content;
    piece.error_blocks = content == Content::Code && labels.role == Role::Error ? 1 : 0;
    return *this;
  }

  LedgerBuilder& code(std::uint32_t size, const Labels& labels = {}) {
    return piece(Content::Code, size, labels);
  }

  LedgerBuilder& calls(const std::string& name, std::uint16_t count = 1) {
    ledger_.references.push_back({last_piece_index(), 0, count, ReferenceKind::Call});
    targets_.push_back(name);
    return *this;
  }

  LedgerBuilder& copy_of(const std::string& name) {
    copies_.emplace_back(last_piece_index(), name);
    return *this;
  }

  LedgerBuilder& dtype_case(const std::string& op, const std::string& dtype,
                            CaseState state = CaseState::Live) {
    const Text text = ledger_.texts.intern(dtype);
    ledger_.dtype_cases.push_back({static_cast<Index>(ledger_.owners.size()) - 1, 0, state,
                                   ledger_.texts.intern(op), text, text});
    return *this;
  }

  Ledger& ledger() { return ledger_; }
  Owner& last_owner() { return ledger_.owners.back(); }

  Ledger finish() {
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      Reference& reference = ledger_.references[i];
      reference.to_owner = find(targets_[i]);
      if (ledger_.owners[reference.to_owner].kind != OwnerKind::Function) {
        reference.kind = ReferenceKind::Use;
      }
    }
    for (const auto& [piece, name] : copies_) ledger_.pieces[piece].copy_of = find(name);
    return std::move(ledger_);
  }

 private:
  Index last_piece_index() const { return static_cast<Index>(ledger_.pieces.size()) - 1; }

  Index find(const std::string& name) const {
    for (Index i = 0; i < ledger_.owners.size(); ++i) {
      if (ledger_.texts[ledger_.owners[i].name] == name) return i;
    }
    throw std::logic_error("no owner is called " + name);
  }

  Index label_of(const Labels& labels) {
    const auto evidence_for = [&](const std::string& text) {
      return text.empty() ? LabelEvidence::None : labels.evidence;
    };
    DtypeList instantiation;
    std::istringstream dtypes(labels.dtypes);
    for (std::string dtype; std::getline(dtypes, dtype, '+');) {
      if (dtype != kSharedLabel) instantiation.push_back(ledger_.texts.intern(dtype));
    }
    const Label label = {
        ledger_.texts.intern(labels.op),
        ledger_.texts.intern(labels.dtypes.substr(0, labels.dtypes.find('+'))),
        instantiation,
        labels.role == Role::None && !labels.op.empty() ? Role::Compute : labels.role,
        evidence_for(labels.op),
        evidence_for(labels.dtypes)};
    std::vector<Label>& known = ledger_.labels;
    auto found = std::find(known.begin(), known.end(), label);
    if (found == known.end()) found = known.insert(found, label);
    return static_cast<Index>(found - known.begin());
  }

  Ledger ledger_;
  std::vector<std::string> targets_;
  std::vector<std::pair<Index, std::string>> copies_;
};

}  // namespace sizediff::test
