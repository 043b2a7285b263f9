#include <algorithm>
#include <map>
#include <set>

#include "read/macho/parts.h"

namespace sizediff {
namespace {

using lief::LinkTable;

// On arm64 the top byte of a pointer can hold flags, as that to the name of a type does.
constexpr Address kAddressBits = (Address{1} << 56) - 1;

// A chained word holds the distance to the next one and an import's number, which change with any
// other change. It gets what the loader would put there, in a copy.
class Unchainer {
 public:
  explicit Unchainer(Image& image) : image_(image) {}

  void set(Index index, Address at, Address value) {
    const Section& section = image_.sections[index];
    const unsigned size = image_.target.pointer_size;
    if (!fits(at - section.address, size, section.bytes.size())) return;
    std::string& copy = copies_[index];
    if (copy.empty()) copy = as_text(section.bytes);
    for (unsigned i = 0; i < size; ++i) {
      copy[at - section.address + i] = static_cast<char>(value >> 8 * i);
    }
  }

  void finish() {
    for (auto& [index, copy] : copies_) {
      image_.sections[index].bytes =
          image_.files.emplace_back(image_.provenance.path, std::move(copy)).bytes();
    }
  }

 private:
  Image& image_;
  std::map<Index, std::string> copies_;
};

// Each table spells a name once. Beside it stand a zero byte and an opcode, or a chained import's
// word; a lazy binding has all its opcodes to itself.
std::uint64_t cost_of_name(LinkTable table, std::string_view name) {
  return name.size() + (table == LinkTable::ChainedFixups  ? 5
                        : table == LinkTable::LazyBindings ? 7
                                                           : 3);
}

void add_initializer_offsets(const MachOFile& file, const Section& section, Image& image) {
  for (ByteReader reader(section.bytes, {}); reader.remaining() >= 4;) {
    const Address at = section.address + reader.position();
    image.pointers.push_back({at, file.tables.header.base + reader.u32()});
  }
}

// The indirect symbols are a word for each stub and each slot.
void give_indirect_symbols(const Section& section, const Target& target, Table& table) {
  const unsigned stub_size = target.architecture == Architecture::X86_64 ? 6 : 12;
  const unsigned step = section.purpose == Purpose::Stubs ? stub_size : target.pointer_size;
  for (std::uint64_t at = 0; at < section.bytes.size(); at += step) {
    table.give(4, section.address + at);
  }
}

}  // namespace

void add_fixups(const MachOFile& file, const MappedSections& space, LinkTables& tables,
                Image& image) {
  // Of those for one place a binding counts, and so comes last.
  std::vector<lief::MachOLink> links = file.tables.links;
  std::ranges::stable_sort(
      links, {}, [](const lief::MachOLink& it) { return std::pair(it.at, it.name.size > 0); });
  const unsigned helper_size = image.target.architecture == Architecture::X86_64 ? 10 : 12;
  Unchainer words(image);
  std::set<std::pair<LinkTable, std::uint32_t>> spelt;
  std::map<std::uint32_t, std::string_view> kept_names;
  for (const lief::MachOLink& link : links) {
    const Index section = space.index_at(link.at);
    if (section == kNoIndex || link.table > LinkTable::Hints) continue;
    const std::string_view name = file.tables[link.name];
    Address target = link.target;
    if (link.table == LinkTable::Rebases) {
      target = space.number_at(link.at, image.target.pointer_size).value_or(0);
    }
    target &= kAddressBits;
    if (link.table == LinkTable::ChainedFixups) words.set(section, link.at, target);
    if (!name.empty() && link.table != LinkTable::IndirectSymbols &&
        spelt.emplace(link.table, link.name.start).second) {
      tables[link.table].give(cost_of_name(link.table, name), link.at);
    }
    if (&link != &links.back() && (&link)[1].at == link.at) {
      // Until it is bound, a lazy slot leads to code that binds it.
      const Index helper = space.index_at(target);
      if (helper != kNoIndex && image.sections[helper].content == Content::Relocation) {
        image.attachments.push_back({target, link.at, helper_size, helper});
      }
    } else if (name.empty() || target != 0) {
      image.pointers.push_back({link.at, target});
    } else {
      std::string_view& kept = kept_names[link.name.start];
      if (kept.empty()) kept = image.texts[image.texts.intern(source_name(name))];
      image.imports.push_back({link.at, kept});
    }
  }
  words.finish();
  for (const Section& section : image.sections) {
    if (section.name == "__init_offsets") add_initializer_offsets(file, section, image);
    if (section.purpose == Purpose::Stubs || section.purpose == Purpose::OffsetTable) {
      give_indirect_symbols(section, image.target, tables[LinkTable::IndirectSymbols]);
    }
  }
}

}  // namespace sizediff
