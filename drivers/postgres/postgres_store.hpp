#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "drivers/postgres/connection.hpp"
#include "messages/record/store.hpp"

namespace flotilla {

/// One mission in a PostgreSQL database, which one coordinator leads while others stand by.
///
/// The lead is a lease on one row. Each commit counts a beat there, and a standby may take the row
/// once it has seen no beat for `kTakeOverS`. The database settles every race.
class PostgresStore final : public Store {
 public:
  static constexpr int kFormatVersion = 1;

  struct Lead {
    bool is_held = false;
    std::int64_t beat = 0;
    pb::Stage stage = pb::RUNNING;
  };

  /// Makes the tables if they are not there.
  static Result<std::shared_ptr<PostgresStore>> open(const std::string& url);
  explicit PostgresStore(postgres::Connection connection) : connection_(std::move(connection)) {}

  [[nodiscard]] const std::string& label() const { return connection_.label(); }
  /// None if the database holds no mission.
  Result<std::optional<pb::MissionSpec>> mission_spec();
  /// Does nothing if another has created one first.
  Result<> create(const pb::MissionSpec& spec, const pb::Record& record);

  Result<std::int64_t> count_entries();

  Result<Lead> lead();
  /// Takes the lead as `holder`, unless there has been a beat since that one.
  Result<bool> take_lead(std::int64_t holder, std::int64_t beat);
  /// Lets a standby take over at once. No order may be sent after this.
  Result<> give_up_lead();

  /// These two need the lead. Once another has it, they fail as invalid.
  Result<pb::Record> resume() override;
  Result<> commit(const pb::Record& changes) override;
  Result<pb::Record> read() override;
  [[nodiscard]] std::optional<double> tenure_s() const override { return kTenureS; }

 private:
  Result<> write(const pb::Record& changes);
  Result<pb::Record> read_tables();
  /// Of the statement's first cell, if it returned a row.
  Result<std::optional<std::int64_t>> integer(const char* sql,
                                              const postgres::Connection::Parameters& parameters);

  std::mutex mutex_;
  postgres::Connection connection_;
  std::int64_t holder_ = 0;
  std::int64_t beat_ = 0;
};

}  // namespace flotilla
