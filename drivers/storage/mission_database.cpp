#include "drivers/storage/mission_database.hpp"

#include <unistd.h>

#include "drivers/storage/files.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;
using mission_tables::kFormatVersion;

constexpr int kApplicationId = 0x466c6f74;  // "Flot"
constexpr const char* kSalvageHint = "`flotilla export --skip-damaged` writes out the rest";

Result<> refuse_damage(const std::string& description) {
  return invalid("{}; {}", description, kSalvageHint);
}

Result<Sqlite> connect(const fs::path& folder) {
  const fs::path file = MissionDatabase::file_in(folder);
  if (!fs::exists(file))
    return invalid("{} holds no mission: there is no mission.db", folder.string());
  // In WAL mode even a reader makes side files. With none there, nobody is writing.
  const bool immutable = access(folder.c_str(), W_OK) != 0 && !fs::exists(file.string() + "-wal") &&
                         !fs::exists(file.string() + "-journal");
  Sqlite database = FLOTILLA_TRY(
      Sqlite::open(file, immutable ? Sqlite::Mode::kImmutable : Sqlite::Mode::kExisting));
  if (FLOTILLA_TRY(database.integer("PRAGMA application_id")) != kApplicationId)
    return invalid("{} is not a Flotilla mission", file.string());
  return database;
}

Result<bool> needs_migration(Sqlite& database) {
  const std::int64_t version = FLOTILLA_TRY(database.integer("PRAGMA user_version"));
  if (version >= 1 && version <= kFormatVersion) return version < kFormatVersion;
  return invalid("{} has format version {}, and this release reads versions 1 to {}",
                 database.file().string(), version, kFormatVersion);
}

Result<> migrate(Sqlite& database) {
  return database.transaction("BEGIN IMMEDIATE",
                              [&] { return mission_tables::migrate_from_format_1(database); });
}

/// Reads use no index, but writes do: a damaged one could drop a sample as a duplicate.
Result<> check_indexes(Sqlite& database) {
  return database.run("PRAGMA integrity_check(1)", {}, [](Sqlite::Row row) -> Result<> {
    if (row.bytes(0) == "ok") return {};
    return invalid("it is damaged ({}); {}", row.bytes(0), kSalvageHint);
  });
}

}  // namespace

Result<> MissionDatabase::create(const fs::path& folder, const pb::MissionSpec& mission_spec,
                                 const pb::Record& record) {
  const std::string file = file_in(folder);
  return replace_file_by(file, [&](const fs::path& draft) -> Result<> {
    Sqlite database = FLOTILLA_TRY(Sqlite::open(draft, Sqlite::Mode::kCreate));
    // A draft needs no rollback journal, and is synced once, when it is whole.
    FLOTILLA_TRY(database.script(fmt::format(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA application_id = {}",
        kApplicationId)));
    FLOTILLA_TRY(database.transaction("BEGIN", [&] {
      return mission_tables::create(database, mission_spec, record.epoch()).and_then([&] {
        return mission_tables::write(database, record);
      });
    }));
    // A log left by the file that is replaced would be played into the new one.
    for (const char* suffix : {"-wal", "-shm", "-journal"}) fs::remove(file + suffix);
    return {};
  });
}

Result<std::shared_ptr<MissionDatabase>> MissionDatabase::open(const fs::path& folder) {
  Sqlite database = FLOTILLA_TRY(connect(folder));
  if (FLOTILLA_TRY(needs_migration(database))) {
    Sqlite copy = FLOTILLA_TRY(database.copy_in_memory());
    if (FLOTILLA_TRY(needs_migration(copy)))
      FLOTILLA_TRY(migrate(copy));  // Unless a writer just did.
    database = std::move(copy);
  }
  FLOTILLA_TRY(database.script("PRAGMA query_only = ON"));
  return std::make_shared<MissionDatabase>(std::move(database));
}

Result<std::shared_ptr<MissionDatabase>> MissionDatabase::open_for_writing(const fs::path& folder) {
  Sqlite database = FLOTILLA_TRY(connect(folder));
  const bool is_old = FLOTILLA_TRY(needs_migration(database));
  FLOTILLA_TRY(check_indexes(database));
  FLOTILLA_TRY(database.script("PRAGMA synchronous = FULL"));
  if (is_old) FLOTILLA_TRY(migrate(database));
  return std::make_shared<MissionDatabase>(std::move(database));
}

Result<pb::MissionSpec> MissionDatabase::mission_spec() {
  const std::scoped_lock lock(mutex_);
  return mission_tables::read_spec(database_);
}

Result<pb::Record> MissionDatabase::resume() {
  const std::scoped_lock lock(mutex_);
  FLOTILLA_TRY(database_.script("PRAGMA journal_mode = WAL"));
  pb::Record record;
  FLOTILLA_TRY(database_.transaction("BEGIN IMMEDIATE", [&]() -> Result<> {
    Cursor start;  // Read first, so that no new checksum covers old damage.
    record = FLOTILLA_TRY(mission_tables::read(database_, start, refuse_damage));
    return mission_tables::begin_epoch(database_);
  }));
  record.set_epoch(record.epoch() + 1);
  return record;
}

Result<> MissionDatabase::commit(const pb::Record& changes) {
  const std::scoped_lock lock(mutex_);
  return database_.transaction("BEGIN IMMEDIATE", [&]() -> Result<> {
    const auto epoch =
        static_cast<std::uint64_t>(FLOTILLA_TRY(database_.integer("SELECT epoch FROM progress")));
    if (changes.epoch() != epoch) return failed("epoch {} is over", changes.epoch());
    return mission_tables::write(database_, changes);
  });
}

Result<pb::Record> MissionDatabase::read() {
  Cursor start;
  return read_after(start);
}

Result<pb::Record> MissionDatabase::read_after(Cursor& cursor) {
  return read_after(cursor, refuse_damage);
}

Result<pb::Record> MissionDatabase::salvage(std::vector<std::string>& damage) {
  Cursor start;
  return read_after(start, [&](const std::string& description) -> Result<> {
    damage.push_back(description);
    return {};
  });
}

Result<pb::Record> MissionDatabase::read_after(Cursor& cursor,
                                               const mission_tables::DamageHandler& on_damage) {
  const std::scoped_lock lock(mutex_);
  pb::Record record;
  Cursor moved = cursor;
  FLOTILLA_TRY(database_.transaction("BEGIN", [&]() -> Result<> {
    record = FLOTILLA_TRY(mission_tables::read(database_, moved, on_damage));
    return {};
  }));
  cursor = moved;
  return record;
}

Result<> MissionDatabase::leave_wal_mode() {
  const std::scoped_lock lock(mutex_);
  return database_.script("PRAGMA journal_mode = DELETE");
}

}  // namespace flotilla
