#include "ledger/linked_models.h"

#include <map>

#include "attribute/program.h"
#include "base/stage_timer.h"
#include "code/memory/page_meter.h"
#include "ledger/snapshot_file.h"
#include "read/byte_reader.h"
#include "read/model/model.h"

namespace sizediff {
namespace {

// A runtime has its mark as a string once or twice. Each try can cost a pass over the section.
constexpr int kMostFalseStarts = 100;
constexpr std::size_t kMostModels = 1000;

class ModelFinder {
 public:
  ModelFinder(const Program& program, std::vector<LinkedModel>& found)
      : program_(program), found_(found), pages_(program.image) {}

  void search(Index index) {
    const Section& section = program_.image.sections[index];
    std::map<Address, const Extent*> starts;
    Address data = section.address;
    const auto mark_up_to = [&](Address end) {
      if (end <= data) return;
      const Bytes bytes = section.bytes.subspan(data - section.address, end - data);
      for (const std::size_t place : marked_places(bytes)) starts.emplace(data + place, nullptr);
      pages_.passed(end);
    };
    for (const Extent& extent : program_.layout.extents_in(index)) {
      if (extent.kind != ExtentKind::Body) continue;
      const Entity& entity = program_.entity(extent.entity);
      if (entity.kind == OwnerKind::Function && !entity.open_ended) {
        mark_up_to(extent.address);
        data = extent.end();
      } else if (entity.kind == OwnerKind::Variable && recognise_model(bytes_of(extent))) {
        starts[extent.address] = &extent;
      }
    }
    mark_up_to(section.address + section.size);

    Address taken = 0;
    for (const auto& [address, variable] : starts) {
      if (address < taken || false_starts_ > kMostFalseStarts || found_.size() > kMostModels)
        continue;
      taken = address + add(address, section.bytes.subspan(address - section.address), variable);
    }
  }

 private:
  Bytes bytes_of(const Extent& extent) const {
    const Section& section = program_.image.sections[extent.section];
    return section.bytes.subspan(extent.address - section.address, extent.size);
  }

  // The size of the model at the start of `rest`; 0 where there is none.
  std::uint64_t add(Address address, Bytes rest, const Extent* variable) {
    const std::optional<ModelFormat> format = recognise_model(rest);
    if (!format) return 0;
    const bool has_mark = format != ModelFormat::Onnx;
    Model model = {*format};
    try {
      model = read_model(variable != nullptr ? bytes_of(*variable) : rest, *format);
      if (!has_mark && model.calls.empty()) return 0;
    } catch (const Damage& damage) {
      // A variable that starts as a model does is one, and the runtime will fail on it too.
      if (variable == nullptr || !has_mark) {
        false_starts_ += has_mark ? 1 : 0;
        return 0;
      }
      model.damage = damage.what();
    }
    if (variable != nullptr) model.size = variable->size;
    found_.push_back({address, variable != nullptr ? variable->entity : kNoIndex,
                      std::make_shared<const Model>(std::move(model))});
    return found_.back().model->size;
  }

  const Program& program_;
  std::vector<LinkedModel>& found_;
  PageMeter pages_;
  int false_starts_ = 0;
};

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

void add_linked_models(const Program& program, Ledger& ledger) {
  const StageTimer timer("find models");
  ModelFinder finder(program, ledger.models);
  for (Index i = 0; i < program.image.sections.size(); ++i) {
    const Section& section = program.image.sections[i];
    const bool can_hold_one = section.content == Content::Data || section.content == Content::Code;
    if (can_hold_one && section.mapped && !section.bytes.empty()) finder.search(i);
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
