#include "ledger/linked_models.h"

#include <algorithm>

#include "attribute/program.h"
#include "ledger/snapshot_file.h"

namespace sizediff {
namespace {

void put_call(std::string& out, const ModelCall& call) {
  put_string(out, call.name);
  put_string(out, call.domain);
  for (const std::uint32_t number : {call.opcode + 1, call.version, std::uint32_t{call.is_custom},
                                     std::uint32_t{call.is_untyped}}) {
    put_varint(out, number);
  }
  put_varint(out, call.values.size());
  for (const ModelValue& value : call.values) {
    for (const std::uint32_t number :
         {static_cast<std::uint32_t>(value.kind), value.dtype + 1, value.position,
          std::uint32_t{value.is_output}, std::uint32_t{value.in_list}}) {
      put_varint(out, number);
    }
    put_string(out, value.dim_order);
  }
}

template <typename Value>
Value number_up_to(SnapshotCursor& in, Value last) {
  const std::uint64_t number = in.varint();
  if (number > static_cast<std::uint64_t>(last)) in.refuse("holds a value that is out of range");
  return static_cast<Value>(number);
}

ModelCall get_call(SnapshotCursor& in) {
  ModelCall call;
  call.name = in.string();
  call.domain = in.string();
  call.opcode = number_up_to(in, kNoNumber) - 1;
  call.version = number_up_to(in, kNoNumber);
  call.is_custom = number_up_to(in, true);
  call.is_untyped = number_up_to(in, true);
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    call.values.push_back({number_up_to(in, ModelValue::Kind::Other),
                           number_up_to(in, kNoNumber) - 1, number_up_to(in, kNoIndex),
                           number_up_to(in, true), number_up_to(in, true),
                           std::string(in.string())});
    if (call.values.back().dim_order.find_first_not_of("0123456789,") != std::string::npos) {
      in.refuse("holds a broken dim order");
    }
  }
  return call;
}

}  // namespace

std::vector<AddressRange> ranges_of(std::span<const FoundModel> models) {
  std::vector<AddressRange> ranges;
  for (const FoundModel& found : models) ranges.push_back({found.address, found.model->size});
  return ranges;
}

// What has a name at the time of tracing has the same number as an entity and as an owner.
void add_linked_models(const Program& program, std::span<const FoundModel> models, Ledger& ledger) {
  for (const FoundModel& found : models) {
    const Index entity = program.layout.entity_at(found.address);
    const bool is_its_own = entity != kNoIndex && program.entity(entity).address == found.address &&
                            program.entity(entity).kind == OwnerKind::Variable;
    ledger.models.push_back({found.address, is_its_own ? entity : kNoIndex, found.model});
    // It belongs to no operator, though it is so large that constants in their code point into it.
    auto piece = std::ranges::lower_bound(ledger.pieces, entity, {}, &Piece::owner);
    for (; is_its_own && piece != ledger.pieces.end() && piece->owner == entity; ++piece) {
      piece->label = 0;
    }
  }
}

std::string pack_model(const Model& model) {
  std::string out;
  put_varint(out, static_cast<std::uint64_t>(model.format));
  put_varint(out, model.size);
  put_varint(out, model.parts);
  put_string(out, model.damage);
  put_varint(out, model.calls.size());
  for (const ModelCall& call : model.calls) put_call(out, call);
  put_varint(out, model.delegates.size());
  for (const std::string& id : model.delegates) put_string(out, id);
  put_varint(out, model.weight_dtypes.size());
  for (const std::uint32_t dtype : model.weight_dtypes) put_varint(out, dtype);
  return out;
}

Model unpack_model(std::string_view bytes, std::string_view path) {
  SnapshotCursor in(path, "a linked model", bytes);
  Model model = {number_up_to(in, ModelFormat::Gguf), number_up_to(in, kLargestInput)};
  model.parts = number_up_to(in, kNoNumber);
  model.damage = in.string();
  for (std::uint64_t left = in.varint(); left > 0; --left) model.calls.push_back(get_call(in));
  for (std::uint64_t left = in.varint(); left > 0; --left)
    model.delegates.emplace_back(in.string());
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    model.weight_dtypes.push_back(number_up_to(in, kNoNumber));
  }
  return model;
}

}  // namespace sizediff
