// The inputs of a link, under names that do not depend on the host or on the day: one kind of
// slash, no `..`, and none of the random parts of temporary files.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text_pool.h"
#include "read/provenance.h"

namespace sizediff {

// The partitions of link-time optimisation are one object: which function lands in which is chance.
inline constexpr std::string_view kLtoObject = "[LTO]";
// Starts the label of an object that the compiler gave a random name.
inline constexpr std::string_view kTemporaryObject = "[temporary object";

class ObjectTable {
 public:
  // Each of these adds the object where it is new.
  // `spelling` is `path/x.o` or `path/libx.a(y.o)`.
  Index named(std::string_view spelling);
  // `archive` may be empty.
  Index member_of(std::string_view archive, std::string_view file);

  Object& operator[](Index index) { return objects_[index]; }
  std::size_t size() const { return objects_.size(); }
  std::vector<Object> release() { return std::move(objects_); }

 private:
  Index add(std::string_view archive, std::string_view file);
  std::string steady_path(std::string_view file);

  std::vector<Object> objects_;
  // Every row names its object, so each spelling is worked out only once.
  TextPool spellings_;
  std::vector<Index> object_of_spelling_;
  std::unordered_map<std::string, Index> object_at_path_;
  std::string scratch_;
  int temporaries_ = 0;
};

}  // namespace sizediff
