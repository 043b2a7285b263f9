#include "read/model/model.h"

#include <algorithm>
#include <cstring>

#include "base/characters.h"
#include "read/model/model_builder.h"

namespace sizediff {
namespace {

struct Mark {
  ModelFormat format;
  std::size_t offset;
  std::string_view text;
};

constexpr std::array<Mark, 4> kMarks = {{{ModelFormat::Pte, 4, "ET12"},
                                         {ModelFormat::Tflite, 4, "TFL3"},
                                         {ModelFormat::Ort, 4, "ORTM"},
                                         {ModelFormat::Gguf, 0, "GGUF"}}};

// A mark alone could be a part of any text. A model has a number beside it: the offset of its root
// table, or its version.
bool has_number_beside(std::string_view text, const Mark& mark) {
  return std::ranges::any_of(text.substr(4 - mark.offset, 4),
                             [](unsigned char byte) { return byte < '\t' || byte == 0xff; });
}

// In the order of ModelFormat.
constexpr std::array kReaders = {read_pte, read_tflite, read_ort, read_onnx, read_gguf};

}  // namespace

std::optional<ModelFormat> recognise_model(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  if (text.size() < 8) return std::nullopt;
  for (const Mark& mark : kMarks) {
    if (text.substr(mark.offset, 4) == mark.text && has_number_beside(text, mark)) {
      return mark.format;
    }
  }
  // Another version of the format, which its reader refuses by name.
  if (text.substr(4, 2) == "ET" && is_digit(text[6]) && is_digit(text[7]) && text[3] == 0) {
    return ModelFormat::Pte;
  }
  // Field 1, the version of the format, and then the tag of a later field.
  if (bytes[0] == 0x08 && bytes[1] > 0 && bytes[1] < 0x40 && bytes[2] >= 0x10) {
    return ModelFormat::Onnx;
  }
  return std::nullopt;
}

Model read_model(Bytes bytes, ModelFormat format) {
  return kReaders[static_cast<std::size_t>(format)](bytes);
}

std::vector<std::size_t> marked_places(Bytes bytes) {
  std::vector<std::size_t> places;
  for (const Mark& mark : kMarks) {
    for (std::size_t at = mark.offset; at < bytes.size(); ++at) {
      const void* found = memmem(&bytes[at], bytes.size() - at, mark.text.data(), mark.text.size());
      if (found == nullptr) break;
      at = static_cast<const std::uint8_t*>(found) - bytes.data();
      places.push_back(at - mark.offset);
    }
  }
  std::sort(places.begin(), places.end());
  return places;
}

}  // namespace sizediff
