#include "drivers/postgres/postgres_store.hpp"

#include <array>

#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

using postgres::bigint;
using postgres::bytea;
using std::to_string;
using Row = postgres::Connection::Row;

// Each message is one of messages/record.proto. The lock keeps two first starts apart.
constexpr const char* kSchema = R"sql(
  DO $$ BEGIN
    PERFORM pg_advisory_xact_lock(1181511540);
    CREATE TABLE IF NOT EXISTS flotilla_mission (
      one boolean PRIMARY KEY DEFAULT true CHECK (one), format bigint NOT NULL, spec bytea NOT NULL,
      holder bigint NOT NULL DEFAULT 0, beat bigint NOT NULL DEFAULT 0, epoch bigint NOT NULL,
      state bytea, planner_memory bytea);
    CREATE TABLE IF NOT EXISTS flotilla_boats (name text COLLATE "C" PRIMARY KEY, message bytea NOT NULL);
    CREATE TABLE IF NOT EXISTS flotilla_entries (
      id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, boat text NOT NULL, journal text NOT NULL,
      number bigint NOT NULL, message bytea NOT NULL, UNIQUE (boat, journal, number));
    CREATE TABLE IF NOT EXISTS flotilla_events (
      id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, message bytea NOT NULL);
    CREATE TABLE IF NOT EXISTS flotilla_regions (LIKE flotilla_events INCLUDING ALL);
  END $$)sql";

// One statement, so that a coordinator which freezes holds no lock that would stop its standby.
constexpr const char* kCommit = R"sql(
  WITH lead AS (
    UPDATE flotilla_mission
    SET beat = beat + 1, state = coalesce($4, state), planner_memory = coalesce($5, planner_memory)
    WHERE holder = $1 AND epoch = $2 AND beat = $3 RETURNING beat),
  boats AS (
    INSERT INTO flotilla_boats
    SELECT convert_from(name, 'UTF8'), message FROM unnest($6::bytea[], $7::bytea[]) u(name, message), lead
    ON CONFLICT (name) DO UPDATE SET message = excluded.message),
  entries AS (
    INSERT INTO flotilla_entries (boat, journal, number, message)
    SELECT convert_from(boat, 'UTF8'), convert_from(journal, 'UTF8'), number, message
    FROM unnest($8::bytea[], $9::bytea[], $10::bigint[], $11::bytea[])
      WITH ORDINALITY u(boat, journal, number, message, place), lead
    ORDER BY place ON CONFLICT DO NOTHING),
  events AS (
    INSERT INTO flotilla_events (message)
    SELECT message FROM unnest($12::bytea[]) WITH ORDINALITY u(message, place), lead ORDER BY place),
  regions AS (
    INSERT INTO flotilla_regions (message)
    SELECT message FROM unnest($13::bytea[]) WITH ORDINALITY u(message, place), lead ORDER BY place)
  SELECT beat FROM lead)sql";

Result<> parse(std::string_view bytes, google::protobuf::Message& message) {
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return invalid("a stored {} is damaged", message.GetTypeName());
}

postgres::Connection::Parameters columns_of(const pb::Record& changes) {
  postgres::Connection::Parameters columns(2);
  if (changes.has_state()) columns[0] = bytea(changes.state().SerializeAsString());
  if (changes.has_planner_memory()) columns[1] = bytea(changes.planner_memory());
  std::array<postgres::Array, 8> arrays;
  auto& [names, members, boats, journals, numbers, entries, events, regions] = arrays;
  for (const pb::Member& member : changes.members()) {
    names.add(member.name());
    members.add(member.SerializeAsString());
  }
  for (const pb::StoredEntry& stored : changes.entries()) {
    boats.add(stored.boat());
    journals.add(stored.journal());
    numbers.add(stored.entry().index());
    entries.add(stored.entry().SerializeAsString());
  }
  for (const pb::Event& event : changes.events()) events.add(event.SerializeAsString());
  for (const pb::Region& region : changes.regions()) regions.add(region.SerializeAsString());
  for (const postgres::Array& array : arrays) columns.emplace_back(array.text());
  return columns;
}

}  // namespace

Result<std::shared_ptr<PostgresStore>> PostgresStore::open(const std::string& url) {
  postgres::Connection connection = FLOTILLA_TRY(postgres::Connection::to(url));
  FLOTILLA_TRY(connection.run(kSchema));
  return std::make_shared<PostgresStore>(std::move(connection));
}

Result<std::optional<std::int64_t>> PostgresStore::integer(
    const char* sql, const postgres::Connection::Parameters& parameters) {
  std::optional<std::int64_t> found;
  FLOTILLA_TRY(connection_.run(sql, parameters, [&](Row row) -> Result<> {
    found = bigint(row[0]);
    return {};
  }));
  return found;
}

Result<std::optional<pb::MissionSpec>> PostgresStore::mission_spec() {
  const std::scoped_lock lock(mutex_);
  std::optional<pb::MissionSpec> spec;
  FLOTILLA_TRY(
      connection_.run("SELECT format, spec FROM flotilla_mission", {}, [&](Row row) -> Result<> {
        if (bigint(row[0]) != kFormatVersion) {
          return invalid("{} has format version {}, and this release reads version {}", label(),
                         bigint(row[0]), kFormatVersion);
        }
        FLOTILLA_TRY(parse(row[1], spec.emplace()));
        return validate(*spec);
      }));
  return spec;
}

Result<> PostgresStore::create(const pb::MissionSpec& spec, const pb::Record& record) {
  const std::scoped_lock lock(mutex_);
  FLOTILLA_TRY(connection_.run("BEGIN"));
  const auto created = FLOTILLA_TRY(integer(
      "INSERT INTO flotilla_mission (format, spec, epoch) VALUES ($1, $2, $3)"
      " ON CONFLICT DO NOTHING RETURNING beat",
      {to_string(kFormatVersion), bytea(spec.SerializeAsString()), to_string(record.epoch())}));
  if (created) FLOTILLA_TRY(write(record));
  return connection_.run("COMMIT");
}

Result<std::int64_t> PostgresStore::count_entries() {
  const std::scoped_lock lock(mutex_);
  return FLOTILLA_TRY(integer("SELECT count(*) FROM flotilla_entries", {})).value_or(0);
}

Result<PostgresStore::Lead> PostgresStore::lead() {
  const std::scoped_lock lock(mutex_);
  Lead lead;
  FLOTILLA_TRY(
      connection_.run("SELECT holder, beat, state FROM flotilla_mission", {}, [&](Row row) {
        pb::MissionState state;
        Result<> parsed = parse(row[2], state);
        lead = {bigint(row[0]) != 0, bigint(row[1]), state.stage()};
        return parsed;
      }));
  return lead;
}

Result<bool> PostgresStore::take_lead(std::int64_t holder, std::int64_t beat) {
  const std::scoped_lock lock(mutex_);
  const auto taken = FLOTILLA_TRY(integer(
      "UPDATE flotilla_mission SET holder = $1, beat = beat + 1 WHERE beat = $2 RETURNING beat",
      {to_string(holder), to_string(beat)}));
  if (!taken) return false;
  holder_ = holder;
  beat_ = *taken;
  return true;
}

Result<> PostgresStore::give_up_lead() {
  const std::scoped_lock lock(mutex_);
  return connection_.run(
      "UPDATE flotilla_mission SET holder = 0, beat = beat + 1 WHERE holder = $1",
      {to_string(holder_)});
}

Result<pb::Record> PostgresStore::resume() {
  const std::scoped_lock lock(mutex_);
  const auto beat =
      FLOTILLA_TRY(integer("UPDATE flotilla_mission SET epoch = epoch + 1, beat = beat + 1 WHERE "
                           "holder = $1 RETURNING beat",
                           {to_string(holder_)}));
  if (!beat) return invalid("another coordinator has taken over {}", label());
  beat_ = *beat;
  return read_tables();
}

Result<> PostgresStore::commit(const pb::Record& changes) {
  const std::scoped_lock lock(mutex_);
  return write(changes);
}

Result<> PostgresStore::write(const pb::Record& changes) {
  postgres::Connection::Parameters parameters = columns_of(changes);
  parameters.insert(parameters.begin(),
                    {to_string(holder_), to_string(changes.epoch()), to_string(beat_)});
  std::optional<std::int64_t> beat = FLOTILLA_TRY(integer(kCommit, parameters));
  // The last try at this commit may have counted, though its answer was lost.
  parameters.resize(3);
  if (!beat) {
    beat = FLOTILLA_TRY(integer(
        "SELECT beat FROM flotilla_mission WHERE holder = $1 AND epoch = $2 AND beat - 1 = $3",
        parameters));
  }
  if (!beat)
    return invalid("epoch {} is over: another coordinator has taken over {}", changes.epoch(),
                   label());
  beat_ = *beat;
  return {};
}

Result<pb::Record> PostgresStore::read() {
  const std::scoped_lock lock(mutex_);
  return read_tables();
}

Result<pb::Record> PostgresStore::read_tables() {
  pb::Record record;
  const auto read_all = [&]() -> Result<> {
    FLOTILLA_TRY(connection_.run(
        "SELECT epoch, state, planner_memory FROM flotilla_mission", {}, [&](Row row) -> Result<> {
          record.set_epoch(bigint(row[0]));
          if (!row[2].empty()) record.set_planner_memory(std::string(row[2]));
          return row[1].empty() ? Result<>{} : parse(row[1], *record.mutable_state());
        }));
    FLOTILLA_TRY(connection_.run("SELECT message FROM flotilla_boats ORDER BY name", {},
                                 [&](Row row) { return parse(row[0], *record.add_members()); }));
    FLOTILLA_TRY(connection_.run("SELECT boat, journal, message FROM flotilla_entries ORDER BY id",
                                 {}, [&](Row row) {
                                   pb::StoredEntry& stored = *record.add_entries();
                                   stored.set_boat(std::string(row[0]));
                                   stored.set_journal(std::string(row[1]));
                                   return parse(row[2], *stored.mutable_entry());
                                 }));
    FLOTILLA_TRY(connection_.run("SELECT message FROM flotilla_regions ORDER BY id", {},
                                 [&](Row row) { return parse(row[0], *record.add_regions()); }));
    return connection_.run("SELECT message FROM flotilla_events ORDER BY id", {},
                           [&](Row row) { return parse(row[0], *record.add_events()); });
  };
  FLOTILLA_TRY(connection_.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"));
  const Result<> outcome = read_all();
  const Result<> ended = connection_.run("COMMIT");
  FLOTILLA_TRY(Result<>(outcome ? ended : outcome));
  return record;
}

}  // namespace flotilla
