// What the outlines of a syntax tree and of a demangled text have in common. Most rules look at the
// symbol alone, so the entities in its arguments are listed only when their number is asked for.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "names/outline.h"

namespace sizediff {

template <typename Entity>
class ListedOutline : public Outline {
 public:
  std::size_t size() final {
    if (!std::exchange(listed_, true)) list_entities();
    return entities_.size();
  }

  std::string_view path(std::size_t entity) final {
    path_.clear();
    write_path(entities_[entity], path_);
    return path_;
  }

 protected:
  void start_with(Entity symbol) {
    entities_.clear();
    entities_.push_back(std::move(symbol));
    listed_ = false;
  }

  // Appends those in the symbol's arguments to `entities_`.
  virtual void list_entities() = 0;
  virtual void write_path(const Entity& entity, std::string& path) const = 0;

  std::vector<Entity> entities_;
  std::string path_;

 private:
  bool listed_ = false;
};

}  // namespace sizediff
