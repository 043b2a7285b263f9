#include "diff/files.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "base/hash.h"

namespace sizediff {
namespace {

constexpr std::size_t kDeepestFolder = 12;
constexpr std::size_t kShortestHash = 6;
// Comparing names is for a few leftovers, as each is held against all the others.
constexpr std::size_t kMostCompared = 300;

using Key = std::optional<std::uint64_t>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The length of the number, such as `12` or `v3`, or of the hash that `text` starts with.
std::size_t version_length(std::string_view text, bool starts_word) {
  const std::string_view word = text.substr(0, text.find_first_of("-._"));
  if (starts_word && word.size() >= kShortestHash && std::ranges::any_of(word, is_digit) &&
      word.find_first_not_of("0123456789abcdef") == word.npos) {
    return word.size();
  }
  std::size_t start = 0;
  for (const std::string_view mark : {"v", "b", "r", "rc", "alpha", "beta", "dev", "post"}) {
    const bool is_marked =
        word.starts_with(mark) && word.size() > mark.size() && is_digit(word[mark.size()]);
    if (starts_word && is_marked) start = mark.size();
  }
  return std::find_if_not(text.begin() + start, text.end(), is_digit) - text.begin();
}

bool is_plain(const PackageMember& member) { return member.kind == MemberKind::Plain; }

std::uint64_t target_of(const PackageMember& member) {
  return mix(mix(hash_text(member.architecture), hash_text(member.platform)), is_plain(member));
}

// The hashes of a path's parts from its name upwards, and one for the top.
std::vector<std::uint64_t> parts_of(std::string_view path, bool versions) {
  std::vector<std::uint64_t> parts;
  while (parts.size() < kDeepestFolder) {
    const std::size_t slash = path.rfind('/');
    const std::string_view part = path.substr(slash + 1);
    parts.push_back(versions ? hash_text(part) : hash_text(without_versions(part)));
    if (slash == path.npos) break;
    path = path.substr(0, slash);
  }
  parts.push_back(0);
  return parts;
}

// An estimate of the share of their names that both have.
double likeness(const std::vector<std::uint64_t>& a, const std::vector<std::uint64_t>& b) {
  std::vector<std::uint64_t> either;
  std::ranges::set_union(a, b, std::back_inserter(either));
  either.resize(std::min(either.size(), kNameSampleSize));
  const auto both = std::ranges::count_if(either, [&](std::uint64_t name) {
    return std::ranges::binary_search(a, name) && std::ranges::binary_search(b, name);
  });
  return either.empty() ? 0 : static_cast<double>(both) / static_cast<double>(either.size());
}

// Side 0 is the old package.
class Pairing {
 public:
  Pairing(const Package& old_package, const Package& new_package)
      : members_{&old_package.members, &new_package.members},
        partners_{std::vector<Index>(old_package.members.size(), kNoIndex),
                  std::vector<Index>(new_package.members.size(), kNoIndex)} {}

  // Those with one key, in their order.
  template <typename KeyOf>
  void join_in_order(const KeyOf& key_of) {
    std::unordered_map<std::uint64_t, std::vector<Index>> olds;
    const std::vector<Index> left = leftovers(0);
    for (auto it = left.rbegin(); it != left.rend(); ++it) {
      if (const Key key = key_of(member(0, *it))) olds[*key].push_back(*it);
    }
    for (const Index i : leftovers(1)) {
      const Key key = key_of(member(1, i));
      const auto found = key ? olds.find(*key) : olds.end();
      if (found == olds.end() || found->second.empty()) continue;
      join(found->second.back(), i);
      found->second.pop_back();
    }
  }

  // The more of two paths' ends is alike, the sooner they are joined.
  void join_by_ends() {
    if (leftovers(0).empty() || leftovers(1).empty()) return;
    std::array<Parts, 2> parts;
    std::size_t deepest = 0;
    for (const int side : {0, 1}) {
      for (const PackageMember& it : *members_[side]) {
        parts[0][side].push_back(parts_of(it.path, true));
        parts[1][side].push_back(parts_of(it.path, false));
        deepest = std::max(deepest, parts[0][side].back().size());
      }
    }
    for (std::size_t depth = deepest; depth > 0; --depth) {
      join_only_ones(parts[0], depth, true);
      join_only_ones(parts[1], depth, depth > 1);
    }
  }

  void join_by_names() {
    std::array<std::vector<Index>, 2> left = {leftovers(0), leftovers(1)};
    for (const int side : {0, 1}) {
      std::erase_if(left[side], [&](Index i) { return member(side, i).name_sample.empty(); });
      left[side].resize(std::min(left[side].size(), kMostCompared));
    }
    std::vector<std::tuple<double, Index, Index>> likely;
    for (const Index before : left[0]) {
      for (const Index after : left[1]) {
        if (target_of(member(0, before)) != target_of(member(1, after))) continue;
        const double share = likeness(member(0, before).name_sample, member(1, after).name_sample);
        if (share >= 0.5) likely.emplace_back(-share, before, after);
      }
    }
    std::ranges::sort(likely);
    for (const auto& [share, before, after] : likely) {
      if (partners_[0][before] == kNoIndex && partners_[1][after] == kNoIndex) join(before, after);
    }
  }

  std::vector<FilePair> pairs() const {
    std::vector<FilePair> all;
    all.reserve(partners_[1].size());
    for (Index i = 0; i < partners_[1].size(); ++i) all.push_back({partners_[1][i], i});
    for (const Index i : leftovers(0)) all.push_back({i, kNoIndex});
    return all;
  }

 private:
  // By side and member.
  using Parts = std::array<std::vector<std::vector<std::uint64_t>>, 2>;

  const PackageMember& member(int side, Index i) const { return (*members_[side])[i]; }

  std::vector<Index> leftovers(int side) const {
    std::vector<Index> left;
    for (Index i = 0; i < partners_[side].size(); ++i) {
      if (partners_[side][i] == kNoIndex) left.push_back(i);
    }
    return left;
  }

  void join(Index before, Index after) {
    partners_[0][before] = after;
    partners_[1][after] = before;
  }

  // Plain files have common names, so theirs must be the only such one in the whole package.
  void join_only_ones(const Parts& parts, std::size_t depth, bool plain_too) {
    struct Found {
      std::array<Index, 2> count = {};
      std::array<Index, 2> member = {};
    };
    std::unordered_map<std::uint64_t, Found> groups;
    for (const int side : {0, 1}) {
      for (Index i = 0; i < partners_[side].size(); ++i) {
        const PackageMember& it = member(side, i);
        if (is_plain(it) ? !plain_too : partners_[side][i] != kNoIndex) continue;
        if (parts[side][i].size() < depth) continue;
        std::uint64_t key = target_of(it);
        for (std::size_t part = 0; part < depth; ++part) key = mix(key, parts[side][i][part]);
        Found& found = groups[key];
        ++found.count[side];
        found.member[side] = i;
      }
    }
    for (const auto& [key, found] : groups) {
      const auto [before, after] = found.member;
      if (found.count[0] == 1 && found.count[1] == 1 && partners_[0][before] == kNoIndex &&
          partners_[1][after] == kNoIndex) {
        join(before, after);
      }
    }
  }

  std::array<const std::vector<PackageMember>*, 2> members_;
  std::array<std::vector<Index>, 2> partners_;
};

}  // namespace

std::string without_versions(std::string_view name) {
  std::string rest;
  for (std::size_t at = 0; at < name.size();) {
    const bool separated = at > 0 && std::string_view("-._").find(name[at - 1]) != name.npos;
    const std::size_t length = version_length(name.substr(at), at == 0 || separated);
    if (length == 0) rest += name[at];
    if (length > 0 && separated) rest.pop_back();
    at += std::max<std::size_t>(length, 1);
  }
  return rest;
}

std::vector<FilePair> pair_files(const Package& old_package, const Package& new_package) {
  Pairing pairing(old_package, new_package);
  // The slices of one file have one path.
  pairing.join_in_order(
      [](const PackageMember& it) { return mix(hash_text(it.path), target_of(it)); });
  pairing.join_in_order(
      [](const PackageMember& it) { return mix(hash_text(it.path), is_plain(it)); });
  pairing.join_by_ends();
  pairing.join_in_order([](const PackageMember& it) {
    return it.size == 0 ? Key() : mix(mix(it.hash, it.size), is_plain(it));
  });
  pairing.join_by_names();
  return pairing.pairs();
}

}  // namespace sizediff
