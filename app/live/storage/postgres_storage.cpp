#include <atomic>
#include <thread>

#include "actors/coordinator/record/lead_watch.hpp"
#include "app/live/storage/mission_storage.hpp"
#include "app/shell/log.hpp"
#include "drivers/postgres/postgres_store.hpp"
#include "drivers/storage/mission_database.hpp"

namespace flotilla {
namespace {

/// Commits to `primary`, and then to `copy`, whose failures are only logged.
class MirroredStore final : public Store {
 public:
  MirroredStore(std::shared_ptr<Store> primary, std::shared_ptr<Store> copy)
      : primary_(std::move(primary)), copy_(std::move(copy)) {}

  Result<pb::Record> resume() override {
    Result<pb::Record> record = primary_->resume();
    if (record && is_in_step_) check(copy_->resume().map([](const pb::Record&) {}));
    return record;
  }

  Result<> commit(const pb::Record& changes) override {
    FLOTILLA_TRY(primary_->commit(changes));
    if (is_in_step_) check(copy_->commit(changes));
    return {};
  }

  Result<pb::Record> read() override { return primary_->read(); }
  [[nodiscard]] std::optional<double> tenure_s() const override { return primary_->tenure_s(); }

 private:
  void check(const Result<>& copied) {
    if (copied) return;
    is_in_step_ = false;
    log_warning("the local copy, and so the page, is no longer kept up: " + copied.error().message);
  }

  std::shared_ptr<Store> primary_;
  std::shared_ptr<Store> copy_;
  std::atomic<bool> is_in_step_ = true;
};

class PostgresStorage final : public MissionStorage {
 public:
  PostgresStorage(std::shared_ptr<PostgresStore> store, const std::filesystem::path& folder)
      : store_(std::move(store)), folder_(folder), local_(folder_storage(folder)) {}

  Result<std::optional<StoredMission>> find_mission() override {
    auto shared = FLOTILLA_TRY(shared_mission());
    if (!shared) return local_->find_mission();
    FLOTILLA_TRY(check_may_replace_folder(*shared));
    return shared;
  }

  [[nodiscard]] bool is_shared() const override { return true; }

  Result<std::optional<StoredMission>> adopt_folder() override {
    if (!FLOTILLA_TRY(shared_mission())) {
      // This does nothing if another coordinator has just got there first.
      FLOTILLA_TRY(store_->create(FLOTILLA_TRY(local_->find_mission()).value().spec,
                                  FLOTILLA_TRY(read_folder(folder_))));
    }
    return shared_mission();
  }

  bool await_lead(LiveProcess& process) override {
    constexpr std::chrono::duration<double> kPeriod{LeadWatch::kPeriodS};
    const Clock& clock = process.host().clock();
    const auto holder = static_cast<std::int64_t>(entropy() >> 1 | 1);
    LeadWatch watch;
    for (std::string told; !process.interrupted(); std::this_thread::sleep_for(kPeriod)) {
      const Result<PostgresStore::Lead> lead = store_->lead();
      if (lead && lead->stage == pb::FINISHED) return false;
      if (lead && (watch.has_lapsed(lead->beat, clock.monotonic_s()) || !lead->is_held) &&
          store_->take_lead(holder, lead->beat).value_or(false))
        return true;
      const std::string news =
          lead ? "Standing by while another coordinator leads " + store_->label()
               : lead.error().message;
      if (std::exchange(told, news) != news) log_info(news);
    }
    return false;
  }

  Result<> copy_to_folder() override {
    const std::optional<StoredMission> shared = FLOTILLA_TRY(shared_mission());
    if (!shared) return invalid("{} holds no mission", store_->label());
    FLOTILLA_TRY(check_may_replace_folder(*shared));
    return MissionDatabase::create(folder_, shared->spec, FLOTILLA_TRY(store_->read()));
  }

  Result<std::shared_ptr<Store>> open_store() override {
    return std::make_shared<MirroredStore>(store_, FLOTILLA_TRY(local_->open_store()));
  }

  void close_store() override {
    local_->close_store();
    const Result<> closed = store_->give_up_lead().and_then([&] { return copy_to_folder(); });
    if (!closed) log_warning("the outputs are from the local copy: " + closed.error().message);
  }

 private:
  [[nodiscard]] Result<std::optional<StoredMission>> shared_mission() const {
    std::optional<pb::MissionSpec> spec = FLOTILLA_TRY(store_->mission_spec());
    if (!spec) return std::nullopt;
    return StoredMission{std::move(*spec), store_->label()};
  }

  /// Fails if the folder has a mission.db that holds anything which the store lacks.
  [[nodiscard]] Result<> check_may_replace_folder(const StoredMission& shared) const {
    const std::optional<StoredMission> own = FLOTILLA_TRY(local_->find_mission());
    if (!own) return {};
    if (own->spec.mission_id() != shared.spec.mission_id()) {
      return invalid("{} holds mission {}, and {} holds mission {}; choose another folder",
                     own->place, own->spec.mission_id(), shared.place, shared.spec.mission_id());
    }
    const int own_entries = FLOTILLA_TRY(read_folder(folder_)).entries_size();
    if (own_entries <= FLOTILLA_TRY(store_->count_entries())) return {};
    return invalid("{} holds entries that {} lacks; choose another folder", own->place,
                   shared.place);
  }

  std::shared_ptr<PostgresStore> store_;
  std::filesystem::path folder_;
  std::unique_ptr<MissionStorage> local_;
};

}  // namespace

Result<std::unique_ptr<MissionStorage>> postgres_storage(const std::string& url,
                                                         const std::filesystem::path& folder) {
  return std::make_unique<PostgresStorage>(FLOTILLA_TRY(PostgresStore::open(url)), folder);
}

}  // namespace flotilla
