#include "drivers/storage/mission_tables.hpp"

#include <optional>
#include <utility>

#include "messages/record/names.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla::mission_tables {
namespace {

using Blob = Sqlite::Blob;

// Blobs are the messages of messages/record.proto. An entry's seq, time and place are repeated in
// plain columns for people. Each row's crc covers all that is read back from it, and `progress`
// counts the rows of the other tables, so that a lost row is noticed too.
constexpr const char* kSchema = R"sql(
  CREATE TABLE briefing (message BLOB NOT NULL, crc INTEGER);
  CREATE TABLE progress (
    epoch INTEGER NOT NULL, state BLOB, boats INTEGER DEFAULT 0, entries INTEGER DEFAULT 0,
    events INTEGER DEFAULT 0, crc INTEGER);
  CREATE TABLE planner (memory BLOB, crc INTEGER);
  CREATE TABLE boats (name TEXT PRIMARY KEY, message BLOB NOT NULL, crc INTEGER);
  CREATE TABLE entries (
    id INTEGER PRIMARY KEY, boat TEXT NOT NULL, journal TEXT NOT NULL, number INTEGER NOT NULL,
    seq INTEGER, time_s REAL, x_m REAL, y_m REAL, message BLOB NOT NULL, crc INTEGER,
    UNIQUE (boat, journal, number));
  CREATE TABLE events (
    id INTEGER PRIMARY KEY, time_s REAL, kind TEXT, boat TEXT, reason TEXT, state TEXT,
    trouble TEXT, crc INTEGER);
  INSERT INTO planner VALUES (NULL, checksum(NULL));
)sql";

// Only for display, so its rows are not counted.
constexpr const char* kRegionsSchema =
    "CREATE TABLE IF NOT EXISTS regions (id INTEGER PRIMARY KEY, message BLOB, crc INTEGER)";

// Format 1 had no checksums, and its events did not say what state they left a boat in.
constexpr const char* kFromFormat1 = R"sql(
  ALTER TABLE briefing ADD crc INTEGER;
  ALTER TABLE progress ADD boats INTEGER DEFAULT 0;
  ALTER TABLE progress ADD entries INTEGER DEFAULT 0;
  ALTER TABLE progress ADD events INTEGER DEFAULT 0;
  ALTER TABLE progress ADD crc INTEGER;
  ALTER TABLE planner ADD crc INTEGER;
  ALTER TABLE boats ADD crc INTEGER;
  ALTER TABLE entries ADD crc INTEGER;
  ALTER TABLE events ADD state TEXT;
  ALTER TABLE events ADD trouble TEXT;
  ALTER TABLE events ADD crc INTEGER;
  UPDATE events SET
    state = CASE WHEN kind IN ('joined', 'rejoined', 'resumed') THEN 'working'
                 WHEN kind IN ('retired', 'recalled') THEN 'returning'
                 WHEN kind IN ('home', 'lost', 'dropped') THEN kind END,
    trouble = CASE kind WHEN 'trouble' THEN reason WHEN 'recovered' THEN '' END;
  UPDATE briefing SET crc = checksum(message);
  UPDATE planner SET crc = checksum(memory);
  UPDATE boats SET crc = checksum(name, message);
  UPDATE entries SET crc = checksum(boat, journal, number, message);
  UPDATE events SET crc = checksum(time_s, kind, boat, reason, state, trouble);
)sql";

Result<> seal_progress(Sqlite& database) {
  FLOTILLA_TRY(
      database.run("UPDATE progress SET boats = max(boats, (SELECT count(*) FROM boats)),"
                   " entries = max(entries, (SELECT ifnull(max(id), 0) FROM entries)),"
                   " events = max(events, (SELECT ifnull(max(id), 0) FROM events))"));
  return database.run("UPDATE progress SET crc = checksum(epoch, state, boats, entries, events)");
}

Result<> write_entry(Sqlite& database, const pb::StoredEntry& stored) {
  const pb::Entry& entry = stored.entry();
  Sqlite::Value seq;
  if (entry.has_sample()) seq = static_cast<std::int64_t>(entry.sample().seq());
  return database.run(
      "INSERT INTO entries VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, checksum(?1, ?2, ?3, ?8))"
      " ON CONFLICT DO NOTHING",
      {stored.boat(), stored.journal(), static_cast<std::int64_t>(entry.index()), seq,
       entry.time_s(), entry.position().x(), entry.position().y(),
       Blob{entry.SerializeAsString()}});
}

Result<> write_event(Sqlite& database, const pb::Event& event) {
  const std::string state = name_of(event.boat_state());
  return database.run(
      "INSERT INTO events VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, checksum(?1, ?2, ?3, ?4, ?5, ?6))",
      {event.time_s(), name_of(event.kind()), event.boat(), event.reason(),
       event.has_boat_state() ? Sqlite::Value(state) : Sqlite::Value(),
       event.has_trouble() ? Sqlite::Value(event.trouble()) : Sqlite::Value()});
}

Result<> parse(const std::string& bytes, google::protobuf::Message& message) {
  if (!message.ParseFromString(bytes))
    return invalid("a stored {} is damaged", message.GetTypeName());
  return {};
}

Result<> parse_event(Sqlite::Row row, pb::Event& event) {
  event.set_time_s(row.real(2));
  event.set_kind(FLOTILLA_TRY(parse_event_kind(row.bytes(3))));
  event.set_boat(row.bytes(4));
  event.set_reason(row.bytes(5));
  if (!row.is_null(6)) event.set_boat_state(FLOTILLA_TRY(parse_boat_state(row.bytes(6))));
  if (!row.is_null(7)) event.set_trouble(row.bytes(7));
  return {};
}

/// A query whose first column says whether the row's checksum holds, and whose second is its id.
struct Scan {
  const char* table;
  const char* sql;
  std::optional<std::int64_t> rows = 1;  ///< How many the table must hold, if that is known.
  std::int64_t* cursor = nullptr;  ///< If set, the query's one value: rows up to here are left out.
};

Result<> scan(Sqlite& database, const Scan& query, const DamageHandler& on_damage,
              const std::function<Result<>(Sqlite::Row)>& on_row) {
  std::int64_t found = query.cursor == nullptr ? 0 : *query.cursor;
  const auto check = [&](Sqlite::Row row) {
    ++found;
    const bool in_sequence =
        query.cursor == nullptr || row.integer(1) > std::exchange(*query.cursor, row.integer(1));
    if (row.integer(0) == 1 && in_sequence) return on_row(row);
    return on_damage(fmt::format("row {} of the table '{}' is damaged: its checksum is wrong",
                                 row.integer(1), query.table));
  };
  FLOTILLA_TRY(query.cursor == nullptr ? database.run(query.sql, {}, check)
                                       : database.run(query.sql, {found}, check));
  if (found == query.rows.value_or(found)) return {};
  return in_context(database.file().string(),
                    on_damage(fmt::format("the table '{}' is damaged: it has {} rows of {}",
                                          query.table, found, *query.rows)));
}

}  // namespace

Result<> create(Sqlite& database, const pb::MissionSpec& spec, std::uint64_t epoch) {
  FLOTILLA_TRY(database.script(
      fmt::format("PRAGMA user_version = {}; {} {}", kFormatVersion, kSchema, kRegionsSchema)));
  FLOTILLA_TRY(database.run("INSERT INTO briefing VALUES (?1, checksum(?1))",
                            {Blob{spec.SerializeAsString()}}));
  return database.run("INSERT INTO progress (epoch) VALUES (?)",
                      {static_cast<std::int64_t>(epoch)});
}

Result<> write(Sqlite& database, const pb::Record& changes) {
  if (changes.has_state()) {
    FLOTILLA_TRY(
        database.run("UPDATE progress SET state = ?", {Blob{changes.state().SerializeAsString()}}));
  }
  if (changes.has_planner_memory()) {
    FLOTILLA_TRY(database.run("UPDATE planner SET memory = ?1, crc = checksum(?1)",
                              {Blob{changes.planner_memory()}}));
  }
  for (const pb::Member& member : changes.members()) {
    FLOTILLA_TRY(database.run("REPLACE INTO boats VALUES (?1, ?2, checksum(?1, ?2))",
                              {member.name(), Blob{member.SerializeAsString()}}));
  }
  for (const pb::StoredEntry& stored : changes.entries())
    FLOTILLA_TRY(write_entry(database, stored));
  for (const pb::Event& event : changes.events()) FLOTILLA_TRY(write_event(database, event));
  for (const pb::Region& region : changes.regions()) {
    FLOTILLA_TRY(database.run("INSERT INTO regions VALUES (NULL, ?1, checksum(?1))",
                              {Blob{region.SerializeAsString()}}));
  }
  return seal_progress(database);
}

Result<> begin_epoch(Sqlite& database) {
  FLOTILLA_TRY(database.run("UPDATE progress SET epoch = epoch + 1"));
  return seal_progress(database);
}

Result<pb::MissionSpec> read_spec(Sqlite& database) {
  pb::MissionSpec spec;
  FLOTILLA_TRY(scan(
      database, {"briefing", "SELECT crc = checksum(message), rowid, message FROM briefing"},
      [](const std::string& damage) -> Result<> { return invalid("{}", damage); },
      [&](Sqlite::Row row) {
        return parse(row.bytes(2), spec).and_then([&] { return validate(spec); });
      }));
  return spec;
}

Result<pb::Record> read(Sqlite& database, Cursor& cursor, const DamageHandler& on_damage) {
  const Scan progress{"progress",
                      "SELECT crc = checksum(epoch, state, boats, entries, events), rowid, epoch,"
                      " state, boats, entries, events FROM progress"};
  const Scan planner{"planner", "SELECT crc = checksum(memory), rowid, memory FROM planner"};
  Scan boats{
      "boats",
      "SELECT crc = checksum(name, message), rowid, message FROM boats NOT INDEXED ORDER BY name",
      {}};
  Scan entries{"entries",
               "SELECT crc = checksum(boat, journal, number, message), id, boat, journal, message"
               " FROM entries WHERE id > ? ORDER BY id",
               {},
               &cursor.entry};
  Scan events{"events",
              "SELECT crc = checksum(time_s, kind, boat, reason, state, trouble), id, time_s, kind,"
              " boat, reason, state, trouble FROM events WHERE id > ? ORDER BY id",
              {},
              &cursor.event};
  const Scan regions{
      "regions",
      "SELECT crc = checksum(message), id, message FROM regions WHERE id > ? ORDER BY id",
      {},
      &cursor.region};

  pb::Record record;
  FLOTILLA_TRY(scan(database, progress, on_damage, [&](Sqlite::Row row) {
    record.set_epoch(row.integer(2));
    boats.rows = row.integer(4);
    entries.rows = row.integer(5);
    events.rows = row.integer(6);
    return row.is_null(3) ? Result<>{} : parse(row.bytes(3), *record.mutable_state());
  }));
  FLOTILLA_TRY(scan(database, planner, on_damage, [&](Sqlite::Row row) -> Result<> {
    if (const std::string memory = row.bytes(2); !memory.empty()) record.set_planner_memory(memory);
    return {};
  }));
  FLOTILLA_TRY(scan(database, boats, on_damage,
                    [&](Sqlite::Row row) { return parse(row.bytes(2), *record.add_members()); }));
  FLOTILLA_TRY(scan(database, entries, on_damage, [&](Sqlite::Row row) {
    pb::StoredEntry& stored = *record.add_entries();
    stored.set_boat(row.bytes(2));
    stored.set_journal(row.bytes(3));
    return parse(row.bytes(4), *stored.mutable_entry());
  }));
  FLOTILLA_TRY(scan(database, events, on_damage,
                    [&](Sqlite::Row row) { return parse_event(row, *record.add_events()); }));
  FLOTILLA_TRY(scan(database, regions, on_damage,
                    [&](Sqlite::Row row) { return parse(row.bytes(2), *record.add_regions()); }));
  return record;
}

Result<> migrate_from_format_1(Sqlite& database) {
  FLOTILLA_TRY(database.script(fmt::format("PRAGMA user_version = {}; {} {}", kFormatVersion,
                                           kFromFormat1, kRegionsSchema)));
  return seal_progress(database);
}

}  // namespace flotilla::mission_tables
