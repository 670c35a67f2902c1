#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

struct pg_conn;

namespace flotilla::postgres {

/// A connection through libpq that is made again after it breaks. No error holds the password.
class Connection {
 public:
  using Parameters = std::vector<std::optional<std::string>>;  ///< As text; none is NULL.
  using Row = std::span<const std::string_view>;  ///< Each cell in binary; NULL is empty.

  /// It only checks the URL. The first statement connects.
  static Result<Connection> to(const std::string& url);

  /// Host, port and database, for messages.
  [[nodiscard]] const std::string& label() const { return label_; }

  /// One statement. Gives up within seconds if the server is out of reach.
  Result<> run(const char* sql, const Parameters& parameters = {},
               const std::function<Result<>(Row)>& on_row = {});

 private:
  Result<> connect();

  std::string url_;
  std::string label_;
  std::shared_ptr<pg_conn> handle_;
};

std::int64_t bigint(std::string_view cell);
std::string bytea(std::string_view bytes);

/// Builds the text of a bytea[] or a bigint[].
class Array {
 public:
  void add(std::string_view bytes) { add_item("\"\\" + bytea(bytes) + "\""); }
  void add(std::uint64_t number) { add_item(std::to_string(number)); }
  [[nodiscard]] std::string text() const { return "{" + items_ + "}"; }

 private:
  void add_item(const std::string& item) { items_ += (items_.empty() ? "" : ",") + item; }

  std::string items_;
};

}  // namespace flotilla::postgres
