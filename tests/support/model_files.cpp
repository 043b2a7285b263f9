#include "support/model_files.h"

#include <flatbuffers/flatbuffers.h>

namespace sizediff::test {
namespace {

using Part = flatbuffers::Offset<void>;

struct Field {
  int slot = 0;
  std::uint64_t value = 0;
  // 0 for an offset.
  int size = 0;
};

Field at(int slot, Part part) { return {slot, part.o, 0}; }
Field byte_at(int slot, int value) { return {slot, static_cast<std::uint64_t>(value), 1}; }
Field int_at(int slot, int value) { return {slot, static_cast<std::uint64_t>(value), 4}; }
Field long_at(int slot, std::uint64_t value) { return {slot, value, 8}; }

class Flat {
 public:
  Part table(const std::vector<Field>& fields) {
    const auto start = out_.StartTable();
    for (const Field& field : fields) {
      const auto entry = static_cast<flatbuffers::voffset_t>(4 + 2 * field.slot);
      if (field.size == 0) out_.AddOffset(entry, Part(field.value));
      if (field.size == 1) out_.AddElement<std::uint8_t>(entry, field.value, 0);
      if (field.size == 4) out_.AddElement<std::uint32_t>(entry, field.value, 0);
      if (field.size == 8) out_.AddElement<std::uint64_t>(entry, field.value, 0);
    }
    return {out_.EndTable(start)};
  }
  Part text(const std::string& value) { return out_.CreateString(value).Union(); }
  Part list(const std::vector<Part>& items) { return out_.CreateVector(items).Union(); }
  Part integers(const std::vector<int>& items) { return out_.CreateVector(items).Union(); }
  Part bytes(const std::string& items) {
    return out_.CreateVector(std::vector<std::uint8_t>(items.begin(), items.end())).Union();
  }

  std::string finish(Part root, const char* mark) {
    out_.Finish(root, mark);
    return {reinterpret_cast<const char*>(out_.GetBufferPointer()), out_.GetSize()};
  }

 private:
  flatbuffers::FlatBufferBuilder out_;
};

std::string little_endian(std::uint64_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
  return bytes;
}

Part torch_value(Flat& flat, int kind) {
  if (kind < 0) return flat.table({byte_at(0, -kind), at(1, flat.table({}))});
  const Part tensor = flat.table({byte_at(0, kind), at(3, flat.bytes({0, 1}))});
  return flat.table({byte_at(0, 5), at(1, tensor)});
}

Part torch_method(Flat& flat, const TorchCall& call) {
  std::vector<Part> values;
  const auto add = [&](Part value) {
    values.push_back(value);
    return static_cast<int>(values.size() - 1);
  };
  std::vector<int> items;
  std::vector<int> arguments;
  items.reserve(call.list.size());
  for (const int dtype : call.list) items.push_back(add(torch_value(flat, dtype)));
  if (!items.empty()) {
    const Part list = flat.table({at(0, flat.integers(items))});
    arguments.push_back(add(flat.table({byte_at(0, 10), at(1, list)})));
  }
  for (const int kind : call.arguments) arguments.push_back(add(torch_value(flat, kind)));
  const Part instruction =
      flat.table({byte_at(0, 1), at(1, flat.table({at(1, flat.integers(arguments))}))});
  const Part op = flat.table({at(0, flat.text(call.name)), at(1, flat.text(call.overload))});
  return flat.table({at(2, flat.list(values)),
                     at(5, flat.list({flat.table({at(2, flat.list({instruction}))})})),
                     at(6, flat.list({op}))});
}

// Only the outermost graph types its values, which are named for their dtypes.
Part ort_graph(Flat& flat, const std::vector<Node>& nodes, std::vector<Field> fields) {
  const auto names = [&](const std::vector<int>& dtypes) {
    std::vector<Part> texts;
    texts.reserve(dtypes.size());
    for (const int dtype : dtypes)
      texts.push_back(flat.text(dtype < 0 ? "" : std::to_string(dtype)));
    return flat.list(texts);
  };
  std::vector<Part> tables;
  for (const Node& node : nodes) {
    std::vector<Part> attributes;
    if (!node.body.empty())
      attributes.push_back(flat.table({at(7, ort_graph(flat, node.body, {}))}));
    tables.push_back(flat.table({at(2, flat.text(node.domain)), int_at(3, node.version),
                                 at(5, flat.text(node.op)), at(8, names(node.inputs)),
                                 at(9, names(node.outputs)), at(10, flat.list(attributes))}));
  }
  fields.push_back(at(2, flat.list(tables)));
  return flat.table(fields);
}

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value > 0x7f; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string message(int number, const std::string& bytes, std::uint64_t more = 0) {
  return varint(number << 3 | 2) + varint(bytes.size() + more) + bytes;
}

std::string onnx_nodes(int number, const std::vector<Node>& nodes) {
  std::string bytes;
  for (const Node& node : nodes) {
    const std::string body =
        node.body.empty() ? "" : message(5, message(6, onnx_nodes(1, node.body)));
    bytes +=
        message(number, message(1, "x") + message(4, node.op) + body + message(7, node.domain));
  }
  return bytes;
}

}  // namespace

std::string tflite_file(const std::vector<LiteCall>& calls, const std::string& weights,
                        OuterWeights outer) {
  Flat flat;
  const Part buffers = flat.list({flat.table({at(0, flat.bytes(weights))}),
                                  flat.table({long_at(1, outer.offset), long_at(2, outer.size)})});
  std::vector<Part> opcodes = {flat.table({byte_at(0, lite::kTile)})};
  std::vector<Part> subgraphs;
  for (const LiteCall& call : calls) {
    std::vector<Part> tensors;
    const auto indices = [&](const std::vector<int>& dtypes) {
      std::vector<int> list;
      for (const int dtype : dtypes) {
        list.push_back(dtype < 0 ? -1 : static_cast<int>(tensors.size()));
        if (dtype >= 0) tensors.push_back(flat.table({byte_at(1, dtype)}));
      }
      return flat.integers(list);
    };
    const Part op = flat.table({int_at(0, static_cast<int>(opcodes.size())),
                                at(1, indices(call.inputs)), at(2, indices(call.outputs))});
    // As old converters did, it gives a small opcode in the first field alone.
    opcodes.push_back(
        flat.table({byte_at(0, std::min(call.opcode, 127)), at(1, flat.text(call.custom)),
                    int_at(3, call.opcode < 127 ? 0 : call.opcode)}));
    subgraphs.push_back(flat.table({at(0, flat.list(tensors)), at(3, flat.list({op}))}));
  }
  return flat.finish(flat.table({int_at(0, 3), at(1, flat.list(opcodes)),
                                 at(2, flat.list(subgraphs)), at(4, buffers)}),
                     "TFL3");
}

std::string pte_file(const std::vector<TorchCall>& calls, const std::vector<std::string>& delegates,
                     OuterWeights outer) {
  Flat flat;
  std::vector<Part> methods;
  methods.reserve(calls.size() + delegates.size());
  for (const TorchCall& call : calls) methods.push_back(torch_method(flat, call));
  for (const std::string& id : delegates) {
    methods.push_back(flat.table({at(7, flat.list({flat.table({at(0, flat.text(id))})}))}));
  }
  const Part segments = flat.list({flat.table({long_at(1, outer.size)})});
  std::string file = flat.finish(flat.table({at(1, flat.list(methods)), at(4, segments)}), "ET12");
  if (outer.size == 0) return file;
  // The header goes in behind the mark, and moves the root table.
  constexpr int kHeaderSize = 32;
  const auto root = flatbuffers::ReadScalar<std::uint32_t>(file.data());
  return little_endian(root + kHeaderSize, 4) + "ET12eh00" + little_endian(kHeaderSize, 4) +
         little_endian(file.size() + kHeaderSize, 8) + little_endian(outer.offset, 8) +
         little_endian(outer.size, 8) + file.substr(8);
}

std::string ort_file(const std::vector<Node>& nodes, const std::vector<std::string>& products) {
  Flat flat;
  std::vector<Part> values;
  for (int dtype = 1; dtype <= 16; ++dtype) {
    const Part type = flat.table({byte_at(1, 1), at(2, flat.table({int_at(0, dtype)}))});
    values.push_back(flat.table({at(0, flat.text(std::to_string(dtype))), at(2, type)}));
  }
  std::vector<Part> ids;
  ids.reserve(products.size());
  for (const std::string& id : products) ids.push_back(flat.text(id));
  const Part optimiser = flat.table({at(1, flat.list({flat.table({at(3, flat.list(ids))})}))});
  const Part graph = ort_graph(
      flat, nodes, {at(1, flat.list(values)), at(8, flat.table({at(0, flat.list({optimiser}))}))});
  return flat.finish(flat.table({at(1, flat.table({at(7, graph)}))}), "ORTM");
}

std::string onnx_file(const std::vector<Node>& nodes, int opset, const std::vector<Node>& functions,
                      std::uint64_t weights) {
  std::string file = "\x08\x09" + message(8, message(1, "") + "\x10" + varint(opset));
  for (const Node& it : functions) {
    file += message(25, message(1, it.op) + onnx_nodes(7, it.body) + message(10, it.domain));
  }
  const std::string tensor = message(5, message(9, "", weights), weights);
  return file + message(7, onnx_nodes(1, nodes) + tensor, weights);
}

std::string gguf_file(const std::vector<GgufTensor>& tensors, int parts) {
  const auto text = [](const std::string& it) { return little_endian(it.size(), 8) + it; };
  std::string file = "GGUF" + little_endian(3, 4) + little_endian(tensors.size(), 8) +
                     little_endian(3, 8) + text("general.name") + little_endian(8, 4) + text("x");
  file += text("tokens") + little_endian(9, 4) + little_endian(8, 4) + little_endian(2, 8) +
          text("a") + text("bc");
  file += text("split.count") + little_endian(2, 4) + little_endian(parts, 2);
  for (const GgufTensor& it : tensors) {
    file += text("weight") + little_endian(1, 4) + little_endian(it.elements, 8) +
            little_endian(it.dtype, 4) + little_endian(it.offset, 8);
  }
  file.resize((file.size() + 31) / 32 * 32);
  return file;
}

}  // namespace sizediff::test
