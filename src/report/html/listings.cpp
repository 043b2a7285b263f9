#include "report/html/listings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/file_name.h"
#include "base/parallel.h"
#include "base/prose.h"
#include "code/listing.h"
#include "ledger/dimension.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::size_t kLongestName = 56;

std::vector<OwnerPair> choose_functions(PageBuilds builds) {
  std::vector<OwnerPair> pairs = pair_owners(builds, [](const Ledger& ledger, const Piece& piece) {
    return piece.content == Content::Code && ledger.owners[piece.owner].kind == OwnerKind::Function;
  });
  const auto change = [](const OwnerPair& pair) { return std::abs(pair.new_size - pair.old_size); };
  std::erase_if(pairs, [&](const OwnerPair& pair) {
    return change(pair) == 0 || std::max(pair.old_size, pair.new_size) > kLargestListedFunction;
  });
  std::stable_sort(pairs.begin(), pairs.end(),
                   [&](const OwnerPair& a, const OwnerPair& b) { return change(a) > change(b); });
  std::size_t count = 0;
  for (std::int64_t code = 0;
       count < std::min(pairs.size(), kMostListedFunctions) && code < kMostListedCode; ++count) {
    code += pairs[count].old_size + pairs[count].new_size;
  }
  pairs.resize(count);
  return pairs;
}

// Names the owner that starts at an address, or that holds it.
class OwnerNamer {
 public:
  explicit OwnerNamer(const Ledger& ledger) : ledger_(ledger), sizes_(ledger.owners.size()) {
    for (const Piece& piece : ledger.pieces) {
      const bool is_data = piece.content == Content::Data || piece.content == Content::String ||
                           piece.content == Content::Zero;
      const OwnerKind kind = ledger.owners[piece.owner].kind;
      if (is_data && (kind == OwnerKind::Variable || kind == OwnerKind::String))
        sizes_[piece.owner] += piece.size;
    }
    for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
      if (ledger.owners[owner].name != Text::Empty)
        starts_.emplace_back(ledger.owners[owner].address, owner);
    }
    std::sort(starts_.begin(), starts_.end());
  }

  std::string operator()(Address address) const {
    const auto after =
        std::upper_bound(starts_.begin(), starts_.end(), std::pair(address, kNoIndex));
    if (after == starts_.begin()) return "";
    const auto [start, index] = *std::prev(after);
    const Owner& owner = ledger_.owners[index];
    // A pointer to a Thumb function is odd.
    const Address offset =
        owner.kind == OwnerKind::Function && address == start + 1 ? 0 : address - start;
    if (offset != 0 && offset >= sizes_[index]) return "";
    const std::string name = shortened(symbol_label(ledger_, owner), kLongestName);
    return offset == 0 ? name : fmt::format("{}+{}", name, offset);
  }

 private:
  const Ledger& ledger_;
  std::vector<std::uint64_t> sizes_;
  std::vector<std::pair<Address, Index>> starts_;
};

std::vector<ListingPart> list_parts(const Ledger& ledger, const Image& image, Decoder& decoder,
                                    std::vector<CodeSpan> spans, const AddressNamer& name_at) {
  std::sort(spans.begin(), spans.end(),
            [](const CodeSpan& a, const CodeSpan& b) { return a.address < b.address; });
  std::vector<AddressRange> ranges;
  ranges.reserve(spans.size());
  for (const CodeSpan& span : spans) ranges.push_back({span.address, span.size});
  const auto lines = list_function(image, decoder, ranges, name_at);

  std::vector<ListingPart> parts;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const Label& label = ledger.labels[ledger.pieces[spans[i].piece].label];
    const std::string instantiation = printable(instantiation_label(ledger, label));
    auto part = std::find_if(parts.begin(), parts.end(), [&](const ListingPart& other) {
      return other.instantiation == instantiation && other.role == label.role;
    });
    if (part == parts.end()) part = parts.insert(part, {instantiation, label.role});
    part->size += spans[i].size;
    for (const std::string& line : lines[i]) part->lines.push_back(printable(line));
  }
  return parts;
}

std::vector<Listing> list_build(const PageBuild& build, const std::vector<OwnerPair>& functions) {
  const Image image = build.read_image();
  const std::unique_ptr<Decoder> decoder = make_decoder(image.target);
  if (!decoder) return {};
  std::map<Index, std::vector<CodeSpan>> spans_of;
  for (const OwnerPair& function : functions) spans_of[function.owner_in(build)];
  for (const CodeSpan& span : build.ledger.code_spans) {
    const Piece& piece = build.ledger.pieces[span.piece];
    const auto found = spans_of.find(piece.owner);
    if (found != spans_of.end() && piece.content != Content::Padding) found->second.push_back(span);
  }
  const AddressNamer name_at = OwnerNamer(build.ledger);
  std::vector<Listing> listings;
  for (const OwnerPair& function : functions) {
    const Index owner = function.owner_in(build);
    Listing& listing = listings.emplace_back();
    if (owner == kNoIndex) continue;
    listing = {owner, list_parts(build.ledger, image, *decoder, spans_of[owner], name_at)};
  }
  return listings;
}

// Empty where its code is at hand.
std::string lack_of_code(const PageBuild& build) {
  if (!build.ledger.code_spans.empty() && build.read_image) return "";
  const Provenance& provenance = build.ledger.provenance;
  const std::string_view name = file_name_of(provenance.path);
  if (provenance.detail.code) return fmt::format("{} is a snapshot, which holds no code.", name);
  if (!provenance.detail.contents) {
    return fmt::format("{} was read as a map alone, which holds no code.", name);
  }
  return fmt::format(
      "The code of {} was not read. That happens with --quick, and where sizediff does not know "
      "the instructions of a build.",
      name);
}

}  // namespace

Listings list_functions(PageBuilds builds) {
  Listings listings;
  for (const PageBuild& build : builds) {
    listings.lack = lack_of_code(build);
    if (!listings.lack.empty()) return listings;
  }
  const std::vector<OwnerPair> functions = choose_functions(builds);
  if (functions.empty()) return listings;
  listings.of_builds.resize(builds.size());
  parallel_for(builds.size(), [&](std::size_t side, unsigned) {
    listings.of_builds[side] = list_build(builds[side], functions);
  });
  if (listings.of_builds.front().empty() || listings.of_builds.back().empty()) {
    return {.lack = "sizediff does not know the instructions of this processor."};
  }
  return listings;
}

}  // namespace sizediff
