// Gives each part of a program its operator, its dtypes and its role.
#pragma once

#include <vector>

#include "attribute/label.h"
#include "attribute/overlays.h"
#include "attribute/program.h"
#include "base/hash_index.h"

namespace sizediff {

// Each distinct label once. Number 0 is the one that says nothing.
class LabelTable {
 public:
  LabelTable() { intern({}); }

  Index intern(const Label& label);
  const Label& operator[](Index number) const { return labels_[number]; }
  std::vector<Label> release() && { return std::move(labels_); }

 private:
  std::vector<Label> labels_;
  HashIndex index_;
};

struct Attribution {
  // Those of the labels.
  TextPool texts;
  LabelTable labels;
  // For each part.
  std::vector<Index> part_labels;
  // For each object: the label of its bytes that nothing names or refers to.
  std::vector<Index> object_labels;
  std::vector<Overlay> overlays;
  std::vector<DtypeCase> dtype_cases;
};

Attribution attribute(const Program& program);

}  // namespace sizediff
