// The models that a build holds as arrays, as firmware does.
#pragma once

#include <memory>
#include <vector>

#include "read/image.h"
#include "read/model/model.h"

namespace sizediff {

// The symbol of a model that has none.
inline constexpr std::string_view kNamelessModel = "[model]";

struct FoundModel {
  Address address = 0;
  std::shared_ptr<const Model> model;
};

// By rising address. A model is found by its mark, so it needs no symbol, and is given one. A model
// of the format without a mark must fill a variable.
std::vector<FoundModel> find_models(Image& image);

}  // namespace sizediff
