#include "drivers/storage/sqlite.hpp"

#include <sqlite3.h>

#include <span>

#include "core/checksum.hpp"

namespace flotilla {
namespace {

struct Binder {
  void operator()(std::monostate /*null*/) const { sqlite3_bind_null(statement, index); }
  void operator()(std::int64_t value) const { sqlite3_bind_int64(statement, index, value); }
  void operator()(double value) const { sqlite3_bind_double(statement, index, value); }
  void operator()(std::string_view text) const {
    sqlite3_bind_text64(statement, index, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  void operator()(Sqlite::Blob blob) const {
    sqlite3_bind_blob64(statement, index, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC);
  }

  sqlite3_stmt* statement;
  int index;
};

/// The SQL function `checksum(...)`: a CRC-32 of its arguments, each with its length.
void checksum_function(sqlite3_context* context, int count, sqlite3_value** values) {
  std::string summed;
  for (sqlite3_value* value : std::span(values, count)) {
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
      // SQLite may store a whole REAL as an integer, and -0 as 0. Adding 0 makes the zeros alike.
      summed += fmt::format("{};", sqlite3_value_double(value) + 0.0);
    } else {
      const auto* data = static_cast<const char*>(sqlite3_value_blob(value));
      const std::string_view bytes(data, sqlite3_value_bytes(value));
      summed +=
          fmt::format("{}{}:{};", type == SQLITE_NULL ? "null" : "", bytes.size(), checksum(bytes));
    }
  }
  sqlite3_result_int64(context, checksum(summed));
}

std::string uri_of(const std::filesystem::path& file) {
  std::string uri = "file://";
  for (const char letter : std::filesystem::absolute(file).string()) {
    const bool reserved = letter == '%' || letter == '?' || letter == '#';
    uri += reserved ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return uri;
}

}  // namespace

bool Sqlite::Row::is_null(int column) const {
  return sqlite3_column_type(statement, column) == SQLITE_NULL;
}

std::int64_t Sqlite::Row::integer(int column) const {
  return sqlite3_column_int64(statement, column);
}

double Sqlite::Row::real(int column) const { return sqlite3_column_double(statement, column); }

std::string Sqlite::Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return data == nullptr ? "" : std::string(data, sqlite3_column_bytes(statement, column));
}

Result<Sqlite> Sqlite::open(const std::filesystem::path& file, Mode mode) {
  const char* query = mode == Mode::kCreate     ? "?mode=rwc"
                      : mode == Mode::kExisting ? "?mode=rw"
                                                : "?mode=ro&immutable=1";
  return connect(file, uri_of(file) + query);
}

Result<Sqlite> Sqlite::connect(const std::filesystem::path& file, const std::string& uri) {
  constexpr int kBusyTimeoutMs = 10'000;
  sqlite3* connection = nullptr;
  const int status =
      sqlite3_open_v2(uri.c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI, nullptr);
  Sqlite database;
  database.file_ = file;
  database.connection_.reset(connection, sqlite3_close_v2);
  if (status != SQLITE_OK) return database.failure();
  sqlite3_busy_timeout(connection, kBusyTimeoutMs);
  sqlite3_create_function(connection, "checksum", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                          checksum_function, nullptr, nullptr);
  return database;
}

Result<Sqlite> Sqlite::copy_in_memory() {
  Sqlite copy = FLOTILLA_TRY(connect(file_, ":memory:"));
  sqlite3_backup* backup =
      sqlite3_backup_init(copy.connection_.get(), "main", connection_.get(), "main");
  const bool whole = backup != nullptr && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
  if (sqlite3_backup_finish(backup) != SQLITE_OK || !whole) return copy.failure();
  return copy;
}

Result<> Sqlite::script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    return failure();
  return {};
}

Result<> Sqlite::run(const std::string& sql, std::initializer_list<Value> values,
                     const std::function<Result<>(Row)>& on_row) {
  std::shared_ptr<sqlite3_stmt>& cached = statements_[sql];
  if (!cached) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
      return failure();
    cached.reset(prepared, sqlite3_finalize);
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(cached.get(),
                                                                        sqlite3_reset);
  int index = 0;
  for (const Value& value : values) std::visit(Binder{statement.get(), ++index}, value);
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (on_row) FLOTILLA_TRY(in_context(file_.string(), on_row({statement.get()})));
  }
  if (status != SQLITE_DONE) return failure();
  return {};
}

Result<std::int64_t> Sqlite::integer(const std::string& sql) {
  std::int64_t value = 0;
  FLOTILLA_TRY(run(sql, {}, [&](Row row) -> Result<> {
    value = row.integer(0);
    return {};
  }));
  return value;
}

Result<> Sqlite::transaction(const char* begin, const std::function<Result<>()>& work) {
  FLOTILLA_TRY(run(begin));
  Result<> outcome = work().and_then([this] { return run("COMMIT"); });
  // Some failures have rolled back already, and the first error is the one to tell.
  if (!outcome && sqlite3_get_autocommit(connection_.get()) == 0) std::ignore = run("ROLLBACK");
  return outcome;
}

tl::unexpected<Error> Sqlite::failure() const {
  const int code = sqlite3_errcode(connection_.get());
  const bool bad_file = code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_CANTOPEN;
  return tl::unexpected(
      Error{bad_file ? Error::Kind::kInvalid : Error::Kind::kFailed,
            fmt::format("{}: {}", file_.string(), sqlite3_errmsg(connection_.get()))});
}

}  // namespace flotilla
