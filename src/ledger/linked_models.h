// The models that a build holds as arrays, as firmware does.
#pragma once

#include <string>
#include <string_view>

#include "ledger/ledger.h"

namespace sizediff {

struct Program;

// A model is found by its mark anywhere outside functions, so it needs no symbol. One of the format
// without a mark must fill a variable.
void add_linked_models(const Program& program, Ledger& ledger);

// How a snapshot stores a model. Unpacking throws Error, which names `path`.
std::string pack_model(const Model& model);
Model unpack_model(std::string_view bytes, std::string_view path);

}  // namespace sizediff
