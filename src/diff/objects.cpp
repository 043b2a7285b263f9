#include "diff/objects.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/file_name.h"
#include "base/hash.h"
#include "diff/key_groups.h"
#include "read/map/object_table.h"

namespace sizediff {
namespace {

// Objects of one name beyond this many pairs are told apart by their symbols alone.
constexpr std::size_t kMostNamesakePairs = 1 << 18;

using ObjectPair = std::pair<Index, Index>;

std::size_t common_suffix(std::string_view a, std::string_view b) {
  const auto same = [](char x, char y) { return (x == '\\' ? '/' : x) == (y == '\\' ? '/' : y); };
  return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend(), same).first - a.rbegin();
}

// Build systems differ in what they call one source's object: x.o, x.c.o, x.cpp.obj.
std::string_view stem_of(const Object& object) {
  std::string_view name = file_name_of(object.member);
  for (const std::string_view suffix : {".o", ".obj", ".c", ".cc", ".cpp"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return name;
}

template <typename KeyOf>
Keyed unpaired_objects(const Ledger& ledger, const DiffSide& side, const KeyOf& key_of) {
  Keyed objects;
  for (Index i = 0; i < ledger.objects.size(); ++i) {
    if (side.object_partner[i] == kNoIndex) objects.add(i, hash_text(key_of(ledger.objects[i])));
  }
  return objects;
}

// The functions and variables of the objects that have no partner yet.
struct Symbols {
  Symbols(const Ledger& ledger, const DiffSide& side) : counts(ledger.objects.size()) {
    for (const Owner& owner : ledger.owners) {
      if (!is_symbol(owner) || owner.object == kNoIndex) continue;
      if (side.object_partner[owner.object] != kNoIndex) continue;
      objects.add(owner.object, owner.key);
      ++counts[owner.object];
    }
  }

  Keyed objects;
  std::vector<Index> counts;
};

// For each pair of objects that might be one, how many symbols they alone define.
std::map<ObjectPair, Index> count_shared(const Symbols& before, const Symbols& after) {
  std::map<ObjectPair, Index> shared;
  const auto one_object = [](Members objects) {
    return std::all_of(objects.begin(), objects.end(), [&](Index i) { return i == objects[0]; });
  };
  for_each_common_key(before.objects, after.objects, [&](Members olds, Members news) {
    if (one_object(olds) && one_object(news)) {
      shared[{olds[0], news[0]}] += static_cast<Index>(std::min(olds.size(), news.size()));
    }
  });
  return shared;
}

struct Candidate {
  bool same_name = false;
  Index shared = 0;
  bool same_archive = false;
  std::size_t suffix = 0;
  ObjectPair objects;

  auto merit() const { return std::tie(same_name, shared, same_archive, suffix); }
};

std::vector<Candidate> candidates(const Ledger& old_build, const Ledger& new_build,
                                  const Diff& diff) {
  const Symbols before(old_build, diff.old_side);
  const Symbols after(new_build, diff.new_side);
  std::map<ObjectPair, Index> pairs = count_shared(before, after);
  for_each_common_key(unpaired_objects(old_build, diff.old_side, stem_of),
                      unpaired_objects(new_build, diff.new_side, stem_of),
                      [&](Members olds, Members news) {
                        if (olds.size() * news.size() > kMostNamesakePairs) return;
                        for (const Index a : olds) {
                          for (const Index b : news) pairs.try_emplace({a, b});
                        }
                      });

  std::vector<Candidate> found;
  for (const auto& [objects, shared] : pairs) {
    const Object& a = old_build.objects[objects.first];
    const Object& b = new_build.objects[objects.second];
    // It holds the code of many files, and so is none of them.
    if (a.label == kLtoObject || b.label == kLtoObject) continue;
    const Candidate candidate = {stem_of(a) == stem_of(b), shared,
                                 file_name_of(a.archive) == file_name_of(b.archive),
                                 common_suffix(a.label, b.label), objects};
    const Index fewer = std::min(before.counts[objects.first], after.counts[objects.second]);
    const bool convincing = candidate.same_name ? candidate.same_archive || shared > 0 || fewer == 0
                                                : shared * 2 >= fewer;
    if (convincing) found.push_back(candidate);
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Candidate& a, const Candidate& b) { return a.merit() > b.merit(); });
  return found;
}

}  // namespace

void pair_objects(const Ledger& old_build, const Ledger& new_build, Diff& diff) {
  std::vector<Index>& of_old = diff.old_side.object_partner;
  std::vector<Index>& of_new = diff.new_side.object_partner;
  of_old.assign(old_build.objects.size(), kNoIndex);
  of_new.assign(new_build.objects.size(), kNoIndex);
  const auto pair = [&](Index a, Index b) {
    if (of_old[a] != kNoIndex || of_new[b] != kNoIndex) return;
    of_old[a] = b;
    of_new[b] = a;
  };

  const auto label_of = [](const Object& object) -> std::string_view { return object.label; };
  for_each_common_key(unpaired_objects(old_build, diff.old_side, label_of),
                      unpaired_objects(new_build, diff.new_side, label_of),
                      [&](Members olds, Members news) { zip(olds, news, pair); });
  for (const Candidate& candidate : candidates(old_build, new_build, diff)) {
    pair(candidate.objects.first, candidate.objects.second);
  }
}

}  // namespace sizediff
