// hash_text, for text that comes in parts.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace sizediff {

class StreamHash {
 public:
  StreamHash();
  ~StreamHash();
  StreamHash(const StreamHash&) = delete;
  StreamHash& operator=(const StreamHash&) = delete;

  void add(std::string_view text);
  std::uint64_t hash() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sizediff
