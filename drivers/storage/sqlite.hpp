#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "core/result.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace flotilla {

/// One SQLite connection, for one thread at a time. Its SQL may call `checksum(value, ...)`.
class Sqlite {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Value = std::variant<std::monostate, std::int64_t, double, std::string_view, Blob>;

  struct Row {
    [[nodiscard]] bool is_null(int column) const;
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] double real(int column) const;
    [[nodiscard]] std::string bytes(int column) const;

    sqlite3_stmt* statement;
  };

  enum class Mode {
    kCreate,
    kExisting,
    kImmutable,  ///< Read with no locks and no side files. Nobody may be writing it.
  };

  static Result<Sqlite> open(const std::filesystem::path& file, Mode mode);
  Result<Sqlite> copy_in_memory();
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// Several statements, with no values and no rows.
  Result<> script(const std::string& sql);
  /// One statement, prepared once. `on_row` may fail the query.
  Result<> run(const std::string& sql, std::initializer_list<Value> values = {},
               const std::function<Result<>(Row)>& on_row = {});
  Result<std::int64_t> integer(const std::string& sql);
  /// Commits if `work` succeeds, and rolls back if not. `begin` is the opening statement.
  Result<> transaction(const char* begin, const std::function<Result<>()>& work);

 private:
  static Result<Sqlite> connect(const std::filesystem::path& file, const std::string& uri);
  [[nodiscard]] tl::unexpected<Error> failure() const;

  std::filesystem::path file_;
  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace flotilla
