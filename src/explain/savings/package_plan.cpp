#include "explain/savings/package_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "base/file_name.h"
#include "base/prose.h"
#include "explain/savings/savings.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

// A part of a file may compress this much better or worse than the whole.
constexpr double kPacksBetter = 0.4;
constexpr double kPacksWorse = 1.4;
// Headers and licences are repeated for good reasons.
constexpr std::uint64_t kLeastPlainDuplicate = 100'000;

void operator+=(Estimate& sum, const Estimate& more) {
  sum = {sum.bytes + more.bytes, sum.low + more.low, sum.high + more.high};
}

Evidence evidence_of(const PackageMember& member, std::int64_t bytes) {
  return {.text = member.path, .bytes = bytes, .listed = true};
}

// "libx.so", "3 of libx.so", "libx.so, liby.so and 2 more".
std::string names_in(std::span<const Evidence> files) {
  std::map<std::string_view, std::int64_t> counts;
  for (const Evidence& file : files) ++counts[file_name_of(file.text)];
  std::vector<std::string> names;
  for (const Evidence& file : files) {
    const auto name = counts.extract(file_name_of(file.text));
    if (!name) continue;
    names.push_back(name.mapped() == 1 ? std::string(name.key())
                                       : fmt::format("{} ({} files)", name.key(), name.mapped()));
  }
  return listed(names, 2);
}

void largest_first(std::vector<Evidence>& evidence) {
  std::ranges::stable_sort(evidence, std::greater(), &Evidence::bytes);
}

bool is_for_android_emulators(const PackageMember& member) {
  return member.platform == "Android" && (member.architecture == name_of(Processor::X86) ||
                                          member.architecture == name_of(Processor::X86_64));
}

bool is_debug_file(const PackageMember& member) {
  const auto ends = [&](std::string_view end) { return member.path.ends_with(end); };
  return member.path.find(".dSYM/") != std::string::npos ||
         (member.kind == MemberKind::Plain &&
          std::ranges::any_of(std::array{".debug", ".dbg", ".pdb", ".so.sym"}, ends));
}

}  // namespace

PackagePlanner::PackagePlanner(const Package& package, Measure measure)
    : measure_(measure), plan_{.measure = measure, .subject = std::string(name_of(measure))} {
  const bool counts_plain = measure != Measure::Load && measure != Measure::Ram;
  std::uint64_t container = package.download.value_or(0);
  for (const PackageMember& member : package.members) {
    const std::uint64_t size = measure == Measure::Download ? member.download : member.size;
    files_.push_back({&member, counts_plain ? static_cast<std::int64_t>(size) : 0});
    container -= member.download;
  }
  if (measure == Measure::Download) plan_.size = static_cast<std::int64_t>(container);
}

Estimate PackagePlanner::packed(Estimate size, const PackageMember& member) const {
  if (measure_ != Measure::Download || member.size == 0) return size;
  const auto whole = static_cast<double>(member.download);
  const auto share = [&](std::int64_t bytes, double factor) {
    return std::llround(std::min(
        whole, whole * factor * static_cast<double>(bytes) / static_cast<double>(member.size)));
  };
  const bool is_compressed = member.download < member.size;
  return {share(size.bytes, 1), share(size.low, is_compressed ? kPacksBetter : 1),
          share(size.high, is_compressed ? kPacksWorse : 1)};
}

void PackagePlanner::add(Index member, const Survey& binary, SavingsPlan plan) {
  File& file = files_[member];
  if (measure_ != Measure::Download) file.size = total(binary.ledger, measure_).value_or(0);
  for (SavingEntry& entry : plan.entries) entry.size = packed(entry.size, *file.member);
  plan.together = packed(plan.together, *file.member);
  file.plan = std::move(plan);
  file.runtime = find_runtime_copy(binary, binary_measure());
  if (file.runtime && file.runtime->size)
    file.runtime->size = packed(*file.runtime->size, *file.member);
}

// False if that is not worth it. The summary has `{}` for the files' names.
bool PackagePlanner::add_whole_files(SavingEntry entry, const std::vector<File*>& files) {
  std::int64_t bytes = 0;
  for (const File* file : files) {
    bytes += file->size;
    entry.evidence.push_back(evidence_of(*file->member, file->size));
  }
  if (!is_worthwhile(bytes, plan_.size)) return false;
  // A tar file's shares are not exact, and each file has a header too.
  const std::int64_t slack =
      measure_ == Measure::Download ? bytes / 20 + 512 * std::ssize(files) : 0;
  entry.size = {bytes, std::max<std::int64_t>(bytes - slack, 0), bytes + slack};
  largest_first(entry.evidence);
  entry.summary = fmt::format(fmt::runtime(entry.summary), names_in(entry.evidence));
  keep_largest(entry.evidence);
  plan_.entries.push_back(std::move(entry));
  for (File* file : files) file->goes = true;
  return true;
}

// Only where the package has something else for a real device.
void PackagePlanner::add_unshipped_slices() {
  const auto has = [&](const auto& is_it) {
    return std::ranges::any_of(files_, [&](const File& file) { return is_it(*file.member); });
  };
  const bool has_phone = has([](const PackageMember& it) {
    return it.platform == "Android" && !is_for_android_emulators(it);
  });
  const bool has_apple_device =
      has([](const PackageMember& it) { return it.platform.ends_with("OS"); });
  std::vector<File*> files;
  bool android = false;
  bool apple = false;
  for (File& file : files_) {
    const bool emulator = has_phone && is_for_android_emulators(*file.member);
    const bool simulator = has_apple_device && file.member->platform.ends_with(" simulator");
    if (emulator || simulator) files.push_back(&file);
    android |= emulator;
    apple |= simulator;
  }
  SavingEntry entry = {.kind = "unshipped-slices"};
  entry.summary = fmt::format("Builds for {}, which no phone runs: {{}}.",
                              !apple     ? "Android on x86"
                              : !android ? "Apple's simulators"
                                         : "Android on x86 and Apple's simulators");
  if (android) {
    entry.change.edit = "Leave x86 and x86_64 out of the release's abiFilters.";
    entry.risk =
        "Emulators on x86 machines and some Chromebooks need them; an app bundle gives each device "
        "only its own.";
  }
  if (apple) {
    entry.change.edit += android ? " " : "";
    entry.change.edit += "Ship the simulator's slices in a package of their own.";
    entry.risk += android ? " " : "";
    entry.risk += "Without them an app does not build for the simulator.";
  }
  add_whole_files(std::move(entry), files);
}

void PackagePlanner::add_debug_files() {
  std::vector<File*> files;
  for (File& file : files_) {
    if (is_debug_file(*file.member)) files.push_back(&file);
  }
  add_whole_files({.kind = "unstripped",
                   .summary = "Separate debug files are left in: {}.",
                   .change = {.edit = "Keep them apart from what you ship."},
                   .risk = "A crash then shows no names without them."},
                  files);
}

void PackagePlanner::add_duplicates() {
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<File*>> by_contents;
  for (File& file : files_) {
    const PackageMember& member = *file.member;
    if (file.size > 0 &&
        (member.kind != MemberKind::Plain || member.size >= kLeastPlainDuplicate)) {
      by_contents[{member.size, member.hash}].push_back(&file);
    }
  }
  std::vector<File*> copies;
  std::map<std::string, std::string> originals;
  for (auto& [contents, files] : by_contents) {
    std::stable_partition(files.begin(), files.end(), [](const File* it) { return !it->goes; });
    for (File* copy : std::span(files).subspan(1)) {
      copies.push_back(copy);
      originals[copy->member->path] = files[0]->member->path;
    }
  }
  if (!add_whole_files({.kind = "duplicate-files",
                        .summary = "Further copies of files that are there already: {}.",
                        .change = {.edit = "Ship each once."},
                        .risk = "Whatever opens a copy by its path must be given the other's."},
                       copies)) {
    return;
  }
  for (Evidence& copy : plan_.entries.back().evidence)
    copy.remark = "the same as " + originals[copy.text];
}

// Each device keeps one copy: its shared library where the package has that, or else the largest.
void PackagePlanner::add_runtime_copies() {
  std::map<std::pair<std::string, std::string>, std::vector<File*>> by_target;
  std::set<std::uint64_t> seen;
  for (File& file : files_) {
    if (!file.runtime || !seen.insert(file.member->hash).second) continue;
    by_target[{file.member->platform, file.member->architecture}].push_back(&file);
  }
  SavingEntry entry = {.kind = "duplicate-files"};
  std::vector<File*> copies;
  std::vector<Evidence> unsized;
  const Remedy* remedy = nullptr;
  for (auto& [target, files] : by_target) {
    if (files.size() < 2) continue;
    std::ranges::stable_sort(files, std::greater(), [](const File* it) {
      const RuntimeCopy& copy = *it->runtime;
      return std::tuple(copy.is_shared, !copy.size, copy.size.value_or(Estimate()).bytes);
    });
    for (File* file : files) {
      const RuntimeCopy& copy = *file->runtime;
      if (copy.is_shared) continue;
      remedy = copy.remedy;
      if (!copy.size) {
        unsized.push_back(evidence_of(*file->member, file->size));
        continue;
      }
      entry.evidence.push_back(evidence_of(*file->member, copy.size->bytes));
      // The system may have the runtime, so that no copy stays.
      entry.size += file == files[0] ? Estimate{0, 0, copy.size->high} : *copy.size;
      if (file != files[0]) copies.push_back(file);
    }
  }
  if (remedy == nullptr) return;
  entry.evidence.insert(entry.evidence.end(), unsized.begin(), unsized.end());
  entry.summary = fmt::format("A copy of {} is linked into each of {}.", remedy->what,
                              names_in(entry.evidence));
  if (!is_worthwhile(entry.size.bytes, plan_.size)) {
    if (unsized.empty()) return;
    plan_.leads.push_back(
        {entry.kind, fmt::format("{} The unstripped files would show its size. {}", entry.summary,
                                 remedy->edit)});
    return;
  }
  entry.evidence.resize(entry.evidence.size() - unsized.size());
  keep_largest(entry.evidence);
  entry.change.edit = remedy->edit;
  entry.risk = remedy->risk;
  plan_.entries.push_back(std::move(entry));
  for (File* file : copies) file->shares_runtime = true;
}

// One change for several binaries is one entry, in the words of the one that gains most.
void PackagePlanner::add_plans_of_binaries() {
  struct Sum {
    SavingEntry entry;
    const SavingEntry* largest = nullptr;
  };
  const auto key_of = [](const SavingEntry& it) {
    return std::tuple(it.kind, it.change.compile_flags, it.change.link_flags);
  };
  std::map<decltype(key_of({})), Sum> sums;
  for (const File& file : files_) {
    for (const SavingEntry& entry : file.plan.entries) {
      Sum& sum = sums[key_of(entry)];
      sum.entry.size += entry.size;
      sum.entry.ram += entry.ram;
      sum.entry.evidence.push_back(evidence_of(*file.member, entry.size.bytes));
      if (sum.largest == nullptr || entry.size.bytes > sum.largest->size.bytes)
        sum.largest = &entry;
    }
    for (const std::string& model : file.plan.models) {
      if (std::ranges::count(plan_.models, model) == 0) plan_.models.push_back(model);
    }
  }
  // What is much to a small binary may be nothing to the package.
  const auto is_slight = [&](const Sum& sum) {
    return !is_worthwhile(sum.entry.size.bytes, plan_.size);
  };
  for (File& file : files_) {
    Estimate& rest = file.plan.together;
    bool any = false;
    for (const SavingEntry& entry : file.plan.entries) {
      if (is_slight(sums[key_of(entry)])) {
        rest.bytes = std::max<std::int64_t>(rest.bytes - entry.size.bytes, 0);
        rest.low = std::clamp<std::int64_t>(rest.low - entry.size.high, 0, rest.bytes);
        file.plan.ram_together = std::max<std::int64_t>(file.plan.ram_together - entry.ram, 0);
      } else {
        any = true;
      }
    }
    if (!any) rest = {};
  }
  for (auto& [key, sum] : sums) {
    if (is_slight(sum)) continue;
    SavingEntry& entry = plan_.entries.emplace_back(*sum.largest);
    entry.size = sum.entry.size;
    entry.ram = sum.entry.ram;
    std::vector<Evidence>& files = sum.entry.evidence;
    largest_first(files);
    entry.summary = fmt::format("{} That is in {}.", entry.summary, names_in(files));
    if (files.size() == 1) continue;
    keep_largest(files);
    for (Evidence& item : entry.evidence) item.listed = false;
    entry.evidence.insert(entry.evidence.begin(), files.begin(), files.end());
  }
}

// A copy of the runtime has many of the exports and tables that a binary's own plan counts.
void PackagePlanner::add_up() {
  std::int64_t whole_files = 0;
  for (const File& file : files_) {
    if (file.goes) {
      whole_files += file.size;
      continue;
    }
    Estimate size = file.plan.together;
    if (file.shares_runtime) {
      const Estimate& copy = *file.runtime->size;
      size = {std::max(size.bytes, copy.bytes), std::max(size.low, copy.low),
              size.high + copy.high};
    }
    plan_.together += {size.bytes, size.low, std::min(size.high, file.size)};
    plan_.ram_together += file.plan.ram_together;
  }
  const std::int64_t slack = measure_ == Measure::Download ? whole_files / 20 : 0;
  plan_.together += {whole_files, whole_files - slack, whole_files + slack};
}

SavingsPlan PackagePlanner::finish() && {
  std::int64_t unread = 0;
  for (const File& file : files_) {
    plan_.size += file.size;
    unread += file.member->unread.empty() ? 0 : 1;
  }
  add_unshipped_slices();
  add_debug_files();
  add_duplicates();
  add_runtime_copies();
  add_plans_of_binaries();
  add_up();
  std::ranges::stable_sort(plan_.entries, std::greater(),
                           [](const SavingEntry& it) { return std::pair(it.size.bytes, it.ram); });
  const auto largest = std::ranges::max_element(files_, {}, [](const File& it) {
    return std::pair(it.member->kind == MemberKind::Binary && !it.goes, it.size);
  });
  if (largest != files_.end() && largest->plan.leads.size() + largest->plan.limits.size() > 0) {
    plan_.limits.push_back(fmt::format(
        "One binary's own plan may have more: name it as PACKAGE/{}.", largest->member->path));
  }
  if (unread > 0)
    plan_.limits.push_back(fmt::format("{} could not be looked into.", counted(unread, "file")));
  return std::move(plan_);
}

}  // namespace sizediff
