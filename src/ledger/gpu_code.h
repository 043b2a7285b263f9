// GPU code in a ledger. The host's stages take a fatbin for data like any other. Its bytes are then
// taken from the pieces that hold it, and given to owners of their own. The ledger keeps what was
// taken, so that it can be set beside one that knows nothing of GPU code.
#pragma once

#include <string_view>
#include <vector>

#include "attribute/gpu_kernels.h"
#include "ledger/cover.h"
#include "ledger/ledger.h"

namespace sizediff {

// Each kernel gets a share of the function that registers it, by the references made for it.
void share_registrations(const Program& program, const GpuAttribution& gpu, Cover& cover);

// To be called when the host's pieces are made. `owner_of` is as add_owners gives it.
void add_gpu_code(const Program& program, const GpuAttribution& gpu,
                  std::span<const Remainder> remainders, std::span<const Index> owner_of,
                  Ledger& ledger);

}  // namespace sizediff
