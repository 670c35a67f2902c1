#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "drivers/storage/sqlite.hpp"
#include "messages/record.pb.h"

/// The tables of mission.db in the current format. Call each function inside a transaction.
namespace flotilla::mission_tables {

inline constexpr int kFormatVersion = 2;

/// The last rows that a reader has had.
struct Cursor {
  std::int64_t entry = 0;
  std::int64_t event = 0;
  std::int64_t region = 0;
};

/// Is told of each row that is damaged or missing. The read goes on without it unless this fails.
using DamageHandler = std::function<Result<>(const std::string& description)>;

Result<> create(Sqlite& database, const pb::MissionSpec& spec, std::uint64_t epoch);
Result<> write(Sqlite& database, const pb::Record& changes);
Result<> begin_epoch(Sqlite& database);

Result<pb::MissionSpec> read_spec(Sqlite& database);
/// The whole state, with only the entries, events and regions past the cursor, which it moves on.
Result<pb::Record> read(Sqlite& database, Cursor& cursor, const DamageHandler& on_damage);

/// Brings a database of format 1 up to the current one.
Result<> migrate_from_format_1(Sqlite& database);

}  // namespace flotilla::mission_tables
