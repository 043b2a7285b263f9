#include "ledger/sites.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/stage_timer.h"
#include "rules/loaded_rules.h"

namespace sizediff {
namespace {

// No one line is to blame for what more functions use.
constexpr std::size_t kMostUsers = 8;
constexpr std::size_t kMostSites = 2000;

bool is_prebuilt(const Ledger& ledger, const Owner& owner) {
  return owner.object != kNoIndex && ledger.objects[owner.object].prebuilt;
}

// How sure it is that a reference leads from the user's code into a library; 0 where it does not.
// Without a map, any other source file may be a library's. A template's instance is compiled with
// its user.
int certainty(const Ledger& ledger, const Owner& from, const Owner& to) {
  if (from.source == Text::Empty || is_prebuilt(ledger, from) || !is_symbol(to)) return 0;
  if (to.kind == OwnerKind::Import || is_prebuilt(ledger, to)) return 3;
  if (from.object != kNoIndex && to.object != kNoIndex) {
    const std::string& archive = ledger.objects[to.object].archive;
    if (!archive.empty() && archive != ledger.objects[from.object].archive) return 2;
  } else if (from.source != to.source) {
    return 2;
  }
  return to.binding == Binding::Weak ? 1 : 0;
}

// The first place in each function for each target: the surest first, and then the rarest.
// What has a name at the time of tracing has the same number as an entity and as an owner.
std::vector<CodeSite> chosen_sites(const Program& program, const Ledger& ledger) {
  std::map<Index, std::map<Index, Address>> users;
  for (const auto& storage : program.code.storage) {
    if (!storage) continue;
    for (const CodeSite& site : storage->sites) {
      if (program.entity(site.to).name.empty() ||
          certainty(ledger, ledger.owners[site.from], ledger.owners[site.to]) == 0) {
        continue;
      }
      std::map<Index, Address>& known = users[site.to];
      if (known.size() > kMostUsers) continue;
      Address& first = known.try_emplace(site.from, site.address).first->second;
      first = std::min(first, site.address);
    }
  }
  std::vector<CodeSite> sites;
  for (const auto& [to, places] : users) {
    if (places.size() > kMostUsers) continue;
    for (const auto& [from, address] : places) sites.push_back({address, from, to});
  }
  const auto rank = [&](const CodeSite& it) {
    return std::pair(-certainty(ledger, ledger.owners[it.from], ledger.owners[it.to]),
                     users.at(it.to).size());
  };
  std::stable_sort(sites.begin(), sites.end(),
                   [&](const CodeSite& a, const CodeSite& b) { return rank(a) < rank(b); });
  sites.resize(std::min(sites.size(), kMostSites));
  return sites;
}

}  // namespace

void add_sites(const Program& program, const Rules& rules, Ledger& ledger) {
  if (!program.image.find_lines) return;
  const StageTimer timer("find lines");
  const std::vector<CodeSite> sites = chosen_sites(program, ledger);
  if (sites.empty()) return;
  std::vector<Address> addresses;
  addresses.reserve(sites.size());
  for (const CodeSite& site : sites) addresses.push_back(site.address);
  const std::vector<std::vector<SourceLine>> lines = program.image.find_lines(addresses);

  const RuleFiles files(rules, ledger.runtimes);
  for (std::size_t i = 0; i < sites.size(); ++i) {
    // What the toolchain's headers inline, the user wrote further out.
    const auto own = std::find_if(lines[i].begin(), lines[i].end(), [&](const SourceLine& it) {
      return files.matching(&RuleFile::toolchain_sources, it.file) == nullptr;
    });
    if (own == lines[i].end()) continue;
    ledger.sites.push_back({sites[i].from, sites[i].to, ledger.texts.intern(own->file), own->line});
  }
  std::sort(ledger.sites.begin(), ledger.sites.end(), [](const Site& a, const Site& b) {
    return std::tie(a.from_owner, a.to_owner) < std::tie(b.from_owner, b.to_owner);
  });
}

}  // namespace sizediff
