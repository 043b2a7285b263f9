// How one runtime's names spell dtypes: as template arguments, and as words such as `_s8`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/rule_file.h"

namespace sizediff {

// Adds the label unless `dtypes` holds it.
void add_dtype(const std::string& label, std::vector<std::string>& dtypes);

class DtypeSpellings {
 public:
  DtypeSpellings(unsigned pointer_size, unsigned long_size)
      : pointer_size_(pointer_size), long_size_(long_size) {}

  // What was added earlier wins.
  void add(const RuleFile& file);

  // Each adds the labels that `dtypes` does not hold yet.
  void read_argument(std::string_view argument, std::vector<std::string>& dtypes) const;
  // Returns the name without those words and the fillers: `arm_softmax` for `arm_softmax_s8_s16`.
  std::string read_words(std::string_view name, std::vector<std::string>& dtypes) const;

 private:
  const std::pair<std::string, std::string>* word_at(std::string_view text) const;

  unsigned pointer_size_;
  unsigned long_size_;
  Dictionary types_;
  // The longest first, so that `q4_0_4x4` is tried before `q4_0`.
  std::vector<std::pair<std::string, std::string>> words_;
};

}  // namespace sizediff
