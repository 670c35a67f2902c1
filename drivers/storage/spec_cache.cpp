#include "drivers/storage/spec_cache.hpp"

#include "drivers/storage/files.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEarlierExtension = ".briefing";

SpecCache::Found read_spec_file(const fs::path& file) {
  std::error_code absent;
  if (!fs::exists(file, absent)) return std::nullopt;
  pb::MissionSpec spec;
  if (!spec.ParseFromString(FLOTILLA_TRY(read_file(file))) || !validate(spec))
    return invalid("{} is damaged; remove it, or copy another boat's", file.string());
  return spec;
}

}  // namespace

fs::path SpecCache::earlier_file(const std::string& mission_id) const {
  return folder_ / safe_file_name(mission_id + kEarlierExtension);
}

SpecCache::Found SpecCache::current() const { return read_spec_file(folder_ / kFileName); }

SpecCache::Found SpecCache::of_mission(const std::string& mission_id) const {
  std::optional<pb::MissionSpec> spec = FLOTILLA_TRY(current());
  if (spec && spec->mission_id() == mission_id) return spec;
  return read_spec_file(earlier_file(mission_id));
}

SpecCache::Found SpecCache::latest() const {
  std::optional<pb::MissionSpec> latest = FLOTILLA_TRY(current());
  if (latest) return latest;
  std::error_code absent;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_, absent)) {
    if (file.path().extension() != kEarlierExtension) continue;
    std::optional<pb::MissionSpec> spec = FLOTILLA_TRY(read_spec_file(file));
    if (spec && (!latest || spec->started_utc_s() > latest->started_utc_s()))
      latest = std::move(spec);
  }
  return latest;
}

Result<> SpecCache::make_current(const pb::MissionSpec& spec) const {
  const std::optional<pb::MissionSpec> last = FLOTILLA_TRY(current());
  const std::string bytes = spec.SerializeAsString();
  // A boat that restarts on a full disk must still run.
  if (last && last->SerializeAsString() == bytes) return {};
  if (last && last->mission_id() != spec.mission_id()) FLOTILLA_TRY(retire());
  return replace_file(folder_ / kFileName, bytes);
}

Result<> SpecCache::retire() const {
  const std::optional<pb::MissionSpec> spec = FLOTILLA_TRY(current());
  std::error_code error;
  if (spec) fs::rename(folder_ / kFileName, earlier_file(spec->mission_id()), error);
  if (error) return failed("{}: {}", (folder_ / kFileName).string(), error.message());
  return {};
}

}  // namespace flotilla
