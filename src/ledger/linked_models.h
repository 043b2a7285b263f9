// The models that a build holds, in its ledger and in its snapshot.
#pragma once

#include <string>
#include <string_view>

#include "ledger/ledger.h"
#include "read/model/find_models.h"

namespace sizediff {

struct Program;

std::vector<AddressRange> ranges_of(std::span<const FoundModel> models);
void add_linked_models(const Program& program, std::span<const FoundModel> models, Ledger& ledger);

// How a snapshot stores a model. Unpacking throws Error, which names `path`.
std::string pack_model(const Model& model);
Model unpack_model(std::string_view bytes, std::string_view path);

}  // namespace sizediff
