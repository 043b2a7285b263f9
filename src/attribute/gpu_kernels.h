// The labels of GPU code, and what the host has for each kernel: the stubs that launch it, its
// name as a string, and the call that registers the two.
#pragma once

#include <vector>

#include "attribute/attribute.h"

namespace sizediff {

// Of the references that a part makes, so many are for one kernel.
struct KernelRegistration {
  Index part = 0;
  Index label = 0;
  Index references = 0;
};

// Names are those of Fatbins::names. All is empty for a build without GPU code.
struct GpuAttribution {
  // By name.
  std::vector<Index> labels;
  // For each entity, the name of the kernel that it serves, or Empty.
  std::vector<Text> kernels;
  // Sorted by part. Only for kernels that have a label.
  std::vector<KernelRegistration> registrations;
};

// Gives what serves a kernel that kernel's label too.
GpuAttribution attribute_gpu_code(const Program& program, Attribution& attribution);

}  // namespace sizediff
