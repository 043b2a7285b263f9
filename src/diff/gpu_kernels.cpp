#include "diff/gpu_kernels.h"

#include <algorithm>
#include <string>

#include "base/hash.h"
#include "names/demangle.h"
#include "names/gpu_names.h"

namespace sizediff {
namespace {

// Of one template and one dtype. More are left as new and gone.
constexpr std::size_t kMostPairs = 1 << 20;

using Arguments = std::vector<std::uint64_t>;

std::string_view name_of(const MatchSide& side, Index owner) {
  return side.ledger.texts[side.ledger.owners[owner].name];
}

// A hash of each. An argument that has several of its own counts as that many.
std::vector<Arguments> arguments_of(const MatchSide& side, Members owners) {
  std::vector<Arguments> lists;
  for (const Index owner : owners) {
    const std::string label = without_build_marks(demangled(name_of(side, owner)));
    Arguments& list = lists.emplace_back();
    int depth = 0;
    for (std::size_t start = label.find('<'), at = start; at < label.size(); ++at) {
      depth += label[at] == '<' ? 1 : label[at] == '>' ? -1 : 0;
      if (depth > 0 && label[at] != ',') continue;
      start = label.find_first_not_of(' ', start + 1);
      list.push_back(hash_text(std::string_view(label).substr(start, at - start)));
      if (depth == 0) break;
      start = at;
    }
  }
  return lists;
}

bool is_start_of(const Arguments& few, const Arguments& many) {
  return std::equal(few.begin(), few.end(), many.begin());
}

bool is_among(const Arguments& few, const Arguments& many) {
  auto next = few.begin();
  for (const std::uint64_t argument : many) {
    if (next != few.end() && *next == argument) ++next;
  }
  return next == few.end();
}

void join_instances(Matching& matching, Members olds, Members news) {
  if (olds.size() * news.size() > kMostPairs) return;
  const std::vector<Arguments> befores = arguments_of(matching.old_side(), olds);
  const std::vector<Arguments> afters = arguments_of(matching.new_side(), news);
  for (const auto fits : {is_start_of, is_among}) {
    for (std::size_t a = 0; a < olds.size(); ++a) {
      for (std::size_t b = 0; b < news.size() && matching.old_side().family[olds[a]] == kNoIndex;
           ++b) {
        const bool grew = befores[a].size() < afters[b].size();
        if (matching.new_side().family[news[b]] == kNoIndex &&
            befores[a].size() != afters[b].size() &&
            fits(grew ? befores[a] : afters[b], grew ? afters[b] : befores[a])) {
          matching.join(olds.subspan(a, 1), news.subspan(b, 1));
        }
      }
    }
  }
}

}  // namespace

void join_reparameterised_kernels(Matching& matching) {
  if (matching.old_side().ledger.gpu.pieces.empty()) return;
  matching.round(
      [](const MatchSide& side, Index owner) -> OwnerKey {
        if (side.ledger.owners[owner].kind != OwnerKind::GpuKernel) return std::nullopt;
        const std::string name = without_build_marks(template_of(name_of(side, owner)));
        return mix(hash_text(name), side.label_key(owner));
      },
      [&](Members olds, Members news) { join_instances(matching, olds, news); });
}

}  // namespace sizediff
