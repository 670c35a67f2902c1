#include "drivers/postgres/connection.hpp"

#include <libpq-fe.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/endian/conversion.hpp>
#include <map>

namespace flotilla::postgres {
namespace {

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

}  // namespace

Result<Connection> Connection::to(const std::string& url) {
  const std::size_t scheme = url.find("://");
  if (!url.starts_with("postgres") || scheme == std::string::npos)
    return invalid("a store is given as postgresql://USER@HOST:PORT/DATABASE");
  // libpq would take part of such a password for a host or a port, and quote it in its errors.
  const std::size_t at = url.rfind('@');
  const bool is_ambiguous = at != std::string::npos && url.find_first_of("@/?", scheme + 3) < at;
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (is_ambiguous || !options)
    return invalid(
        "the store's URL cannot be read; percent-encode any @, /, ? or % inside its parts");
  std::map<std::string, std::string> values;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option)
    values[option->keyword] = option->val != nullptr ? option->val : "";
  Connection connection;
  connection.url_ = url;
  connection.label_ =
      fmt::format("postgresql://{}{}{}/{}", values["host"], values["port"].empty() ? "" : ":",
                  values["port"], values["dbname"]);
  return connection;
}

Result<> Connection::connect() {
  // Later keys win, so the URL may override these. An acknowledged sample must be on the disk.
  const char* keys[] = {
      "connect_timeout", "tcp_user_timeout", "keepalives_idle", "keepalives_interval",
      "options",         "application_name", "dbname",          nullptr};
  const char* values[] = {"3",
                          "3000",
                          "1",
                          "1",
                          "-c synchronous_commit=on -c client_min_messages=error",
                          "flotilla",
                          url_.c_str(),
                          nullptr};
  handle_.reset(PQconnectdbParams(keys, values, 1), PQfinish);
  if (PQstatus(handle_.get()) == CONNECTION_OK) return {};
  return failed("{}: {}", label_, first_line(PQerrorMessage(handle_.get())));
}

Result<> Connection::run(const char* sql, const Parameters& parameters,
                         const std::function<Result<>(Row)>& on_row) {
  constexpr int kBinaryResults = 1;
  if (PQstatus(handle_.get()) != CONNECTION_OK) FLOTILLA_TRY(connect());
  std::vector<const char*> values;
  for (const auto& parameter : parameters)
    values.push_back(parameter ? parameter->c_str() : nullptr);
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(
      PQexecParams(handle_.get(), sql, static_cast<int>(values.size()), nullptr, values.data(),
                   nullptr, nullptr, kBinaryResults),
      PQclear);
  const ExecStatusType status = PQresultStatus(result.get());
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    const std::string cause = first_line(PQerrorMessage(handle_.get()));
    handle_.reset();  // Which also ends any transaction.
    return failed("{}: {}", label_, cause);
  }
  std::vector<std::string_view> cells(PQnfields(result.get()));
  for (int row = 0; on_row && row < PQntuples(result.get()); ++row) {
    for (int column = 0; column < std::ssize(cells); ++column) {
      cells[column] = {PQgetvalue(result.get(), row, column),
                       static_cast<std::size_t>(PQgetlength(result.get(), row, column))};
    }
    FLOTILLA_TRY(on_row(cells));
  }
  return {};
}

std::int64_t bigint(std::string_view cell) {
  if (cell.size() != sizeof(std::int64_t)) return 0;
  return boost::endian::load_big_s64(reinterpret_cast<const unsigned char*>(cell.data()));
}

std::string bytea(std::string_view bytes) {
  std::string text = "\\x";
  text.reserve(2 + 2 * bytes.size());
  boost::algorithm::hex(bytes, std::back_inserter(text));
  return text;
}

}  // namespace flotilla::postgres
