// Tells Arm code, Thumb code and data apart, by the marks that the image holds.
#pragma once

#include <algorithm>
#include <iterator>
#include <span>

#include "read/image.h"

namespace sizediff {

// Says what lies at each address of a rising sequence.
class ModeCursor {
 public:
  ModeCursor(const Image& image, Address start)
      : changes_(image.mode_changes),
        next_(std::partition_point(changes_.begin(), changes_.end(),
                                   [&](const ModeChange& c) { return c.address <= start; })),
        code_mode_(image.target.m_profile ? CodeMode::Thumb : CodeMode::Native),
        mode_(code_mode_) {
    if (next_ == changes_.begin()) return;
    // A mark that was made for an earlier section says nothing of this one.
    const ModeChange& last = *std::prev(next_);
    if (last.mode != CodeMode::Data || last.address == start) mode_ = last.mode;
  }

  CodeMode mode_at(Address address) {
    for (; next_ != changes_.end() && next_->address <= address; ++next_) mode_ = next_->mode;
    return mode_ == CodeMode::Native ? code_mode_ : mode_;
  }

  Address next_change() const { return next_ != changes_.end() ? next_->address : ~Address{0}; }

 private:
  std::span<const ModeChange> changes_;
  std::span<const ModeChange>::iterator next_;
  CodeMode code_mode_;
  CodeMode mode_;
};

}  // namespace sizediff
