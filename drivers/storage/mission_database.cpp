#include "drivers/storage/mission_database.hpp"

#include "messages/names.hpp"
#include "messages/validate.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;
using Blob = Sqlite::Blob;

constexpr int kApplicationId = 0x466c6f74;  // "Flot"

// Blobs are the messages of messages/record.proto. The plain columns beside them are for people.
constexpr const char* kSchema = R"sql(
  CREATE TABLE briefing (message BLOB NOT NULL);
  CREATE TABLE progress (epoch INTEGER NOT NULL, state BLOB);
  CREATE TABLE planner (memory BLOB);
  CREATE TABLE boats (name TEXT PRIMARY KEY, message BLOB NOT NULL);
  CREATE TABLE entries (
    id INTEGER PRIMARY KEY, boat TEXT NOT NULL, journal TEXT NOT NULL, number INTEGER NOT NULL,
    seq INTEGER, time_s REAL, x_m REAL, y_m REAL, message BLOB NOT NULL,
    UNIQUE (boat, journal, number));
  CREATE TABLE events (id INTEGER PRIMARY KEY, time_s REAL, kind TEXT, boat TEXT, reason TEXT);
  INSERT INTO planner VALUES (NULL);
)sql";

Result<> parse(const std::string& bytes, google::protobuf::Message& message) {
  if (!message.ParseFromString(bytes))
    return invalid("a stored {} is damaged", message.GetTypeName());
  return {};
}

Result<> write(Sqlite& database, const pb::Record& changes) {
  if (changes.has_state()) {
    FLOTILLA_TRY(
        database.run("UPDATE progress SET state = ?", {Blob{changes.state().SerializeAsString()}}));
  }
  if (changes.has_planner_memory()) {
    FLOTILLA_TRY(database.run("UPDATE planner SET memory = ?", {Blob{changes.planner_memory()}}));
  }
  for (const pb::Member& member : changes.members()) {
    FLOTILLA_TRY(database.run("REPLACE INTO boats VALUES (?, ?)",
                              {member.name(), Blob{member.SerializeAsString()}}));
  }
  for (const pb::StoredEntry& stored : changes.entries()) {
    const pb::Entry& entry = stored.entry();
    Sqlite::Value seq;
    if (entry.has_sample()) seq = static_cast<std::int64_t>(entry.sample().seq());
    FLOTILLA_TRY(database.run(
        "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        {stored.boat(), stored.journal(), static_cast<std::int64_t>(entry.index()), seq,
         entry.time_s(), entry.position().x(), entry.position().y(),
         Blob{entry.SerializeAsString()}}));
  }
  for (const pb::Event& event : changes.events()) {
    FLOTILLA_TRY(
        database.run("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)",
                     {event.time_s(), name_of(event.kind()), event.boat(), event.reason()}));
  }
  return {};
}

Result<> read_into(Sqlite& database, MissionDatabase::Cursor& cursor, pb::Record& record) {
  FLOTILLA_TRY(
      database.run("SELECT epoch, state, memory FROM progress, planner", {}, [&](Sqlite::Row row) {
        record.set_epoch(row.integer(0));
        if (const std::string memory = row.bytes(2); !memory.empty())
          record.set_planner_memory(memory);
        const std::string state = row.bytes(1);
        return state.empty() ? Result<>{} : parse(state, *record.mutable_state());
      }));
  FLOTILLA_TRY(database.run("SELECT message FROM boats ORDER BY name", {}, [&](Sqlite::Row row) {
    return parse(row.bytes(0), *record.add_members());
  }));
  FLOTILLA_TRY(
      database.run("SELECT id, boat, journal, message FROM entries WHERE id > ? ORDER BY id",
                   {cursor.entry}, [&](Sqlite::Row row) {
                     cursor.entry = row.integer(0);
                     pb::StoredEntry& stored = *record.add_entries();
                     stored.set_boat(row.bytes(1));
                     stored.set_journal(row.bytes(2));
                     return parse(row.bytes(3), *stored.mutable_entry());
                   }));
  return database.run("SELECT * FROM events WHERE id > ? ORDER BY id", {cursor.event},
                      [&](Sqlite::Row row) -> Result<> {
                        cursor.event = row.integer(0);
                        pb::Event& event = *record.add_events();
                        event.set_time_s(row.real(1));
                        event.set_kind(FLOTILLA_TRY(parse_event_kind(row.bytes(2))));
                        event.set_boat(row.bytes(3));
                        event.set_reason(row.bytes(4));
                        return {};
                      });
}

}  // namespace

Result<> MissionDatabase::create(const fs::path& folder, const pb::MissionSpec& mission_spec,
                                 const pb::Record& record) {
  const std::string file = file_in(folder);
  const fs::path draft = file + ".part";
  fs::remove(draft);
  {
    Sqlite database = FLOTILLA_TRY(Sqlite::open(draft, true));
    FLOTILLA_TRY(database.transaction("BEGIN", [&]() -> Result<> {
      FLOTILLA_TRY(
          database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                      kApplicationId, kFormatVersion, kSchema)));
      FLOTILLA_TRY(database.run("INSERT INTO briefing VALUES (?)",
                                {Blob{mission_spec.SerializeAsString()}}));
      FLOTILLA_TRY(database.run("INSERT INTO progress VALUES (?, NULL)",
                                {static_cast<std::int64_t>(record.epoch())}));
      return write(database, record);
    }));
  }
  // A log left by the file that is replaced would be played into the new one.
  for (const char* suffix : {"-wal", "-shm"}) fs::remove(file + suffix);
  fs::rename(draft, file);
  return {};
}

Result<std::shared_ptr<MissionDatabase>> MissionDatabase::open(const fs::path& folder) {
  const fs::path file = file_in(folder);
  if (!fs::exists(file))
    return invalid("{} holds no mission: there is no mission.db", folder.string());
  Sqlite database = FLOTILLA_TRY(Sqlite::open(file, false));
  if (FLOTILLA_TRY(database.integer("PRAGMA application_id")) != kApplicationId) {
    return invalid("{} is not a Flotilla mission", file.string());
  }
  if (const auto version = FLOTILLA_TRY(database.integer("PRAGMA user_version"));
      version != kFormatVersion) {
    return invalid("{} has format version {}, and this release reads version {}", file.string(),
                   version, kFormatVersion);
  }
  return std::make_shared<MissionDatabase>(std::move(database));
}

Result<pb::MissionSpec> MissionDatabase::mission_spec() {
  const std::scoped_lock lock(mutex_);
  pb::MissionSpec mission_spec;
  FLOTILLA_TRY(database_.run("SELECT message FROM briefing", {}, [&](Sqlite::Row row) {
    return parse(row.bytes(0), mission_spec).and_then([&] { return validate(mission_spec); });
  }));
  return mission_spec;
}

Result<pb::Record> MissionDatabase::resume() {
  {
    const std::scoped_lock lock(mutex_);
    FLOTILLA_TRY(
        database_.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; UPDATE progress "
                         "SET epoch = epoch + 1"));
  }
  return read();
}

Result<> MissionDatabase::commit(const pb::Record& changes) {
  const std::scoped_lock lock(mutex_);
  return database_.transaction("BEGIN IMMEDIATE", [&]() -> Result<> {
    const auto epoch =
        static_cast<std::uint64_t>(FLOTILLA_TRY(database_.integer("SELECT epoch FROM progress")));
    if (changes.epoch() != epoch) return failed("epoch {} is over", changes.epoch());
    return write(database_, changes);
  });
}

Result<pb::Record> MissionDatabase::read() {
  Cursor start;
  return read_after(start);
}

Result<pb::Record> MissionDatabase::read_after(Cursor& cursor) {
  const std::scoped_lock lock(mutex_);
  pb::Record record;
  Cursor moved = cursor;
  FLOTILLA_TRY(database_.transaction("BEGIN", [&] { return read_into(database_, moved, record); }));
  cursor = moved;
  return record;
}

}  // namespace flotilla
