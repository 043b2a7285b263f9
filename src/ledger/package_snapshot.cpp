#include "ledger/package_snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ledger/snapshot_table.h"
#include "read/package/scan.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kLargestPackage = std::uint64_t{1} << 40;

static_assert(static_cast<int>(MemberKind::Sealed) == 3);

// What a Package has in other shapes than tables.
struct Extras {
  struct SampledName {
    Index member = 0;
    std::uint64_t hash = 0;
  };

  bool has_download = false;
  std::uint64_t download = 0;
  std::vector<SampledName> names;
  // For each member, the number of its column; 0 for none.
  std::vector<std::uint64_t> snapshots;
};

// Serves both directions, as in snapshot.cpp.
void store_package(auto& store, auto& package, auto& extras) {
  const NumberForm size = {.count = kLargestPackage};
  store.row("package", extras, field("has_download", &Extras::has_download),
            field("download", &Extras::download, size));
  store.table("members", package.members,                         //
              field("path", &PackageMember::path),                //
              field("size", &PackageMember::size, size),          //
              field("download", &PackageMember::download, size),  //
              field("hash", &PackageMember::hash, kHash),
              field("kind", &PackageMember::kind,
                    {.count = static_cast<std::uint64_t>(MemberKind::Sealed) + 1}),
              field("unread", &PackageMember::unread),
              field("architecture", &PackageMember::architecture),
              field("platform", &PackageMember::platform));
  store.table("member_snapshots", extras.snapshots, field("number", std::identity()));
  store.table("member_names", extras.names,
              field("member", &Extras::SampledName::member, {.count = package.members.size()}),
              field("hash", &Extras::SampledName::hash, kHash));
  store.table("warnings", package.warnings, field("text", &Warning::text));
}

std::string column_of(std::uint64_t number) { return fmt::format("binary.{}", number); }

}  // namespace

std::string write_package_snapshot(const Package& package, std::span<const std::string> snapshots) {
  SnapshotColumns columns;
  Extras extras = {package.download.has_value(), package.download.value_or(0)};
  std::map<std::string_view, std::uint64_t> numbers = {{"", 0}};
  for (Index i = 0; i < package.members.size(); ++i) {
    const auto [known, is_new] = numbers.try_emplace(snapshots[i], numbers.size());
    if (is_new) columns[column_of(known->second)] = snapshots[i];
    extras.snapshots.push_back(known->second);
    for (const std::uint64_t hash : package.members[i].name_sample)
      extras.names.push_back({i, hash});
  }
  // The snapshot is the same wherever the package lay.
  Package stored = package;
  const std::string top = path_within(package, "");
  for (Warning& warning : stored.warnings) {
    for (std::size_t at = 0; (at = warning.text.find(top, at)) != std::string::npos;) {
      warning.text.erase(at, top.size());
    }
  }
  SnapshotWriter writer(columns, "");
  store_package(writer, stored, extras);
  return pack_snapshot(columns);
}

bool is_package_snapshot(const InputFile& file) {
  return PackedSnapshot(file).size_of("members") > 0;
}

PackageSnapshot::PackageSnapshot(const InputFile& file) : packed_(file), package_{file.path()} {
  SnapshotReader reader(packed_, "");
  Extras extras;
  store_package(reader, package_, extras);
  if (extras.has_download) package_.download = extras.download;
  snapshots_ = std::move(extras.snapshots);
  for (const auto& [member, hash] : extras.names) {
    std::vector<std::uint64_t>& sample = package_.members[member].name_sample;
    if (sample.size() < kNameSampleSize && (sample.empty() || sample.back() < hash)) {
      sample.push_back(hash);
    }
  }
  std::uint64_t size = 0;
  std::uint64_t download = 0;
  for (const PackageMember& member : package_.members) {
    size = std::min(size + member.size, kLargestPackage);
    download = std::min(download + member.download, kLargestPackage);
  }
  if (snapshots_.size() != package_.members.size() || size == kLargestPackage ||
      download > package_.download.value_or(size)) {
    fail_damaged_snapshot(file.path(), "its list of files does not add up");
  }
}

InputFile PackageSnapshot::open(Index member) const {
  std::optional<std::string> bytes = packed_.unpack(column_of(snapshots_[member]));
  if (!bytes || !bytes->starts_with(kSnapshotMagic)) {
    fail_damaged_snapshot(package_.path, "one of its binaries is missing");
  }
  return {path_within(package_, package_.members[member].path), std::move(*bytes)};
}

}  // namespace sizediff
