#include "app/live/standby.hpp"

#include <atomic>
#include <thread>

#include "app/shell/log.hpp"

namespace flotilla {
namespace {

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

}  // namespace

bool await_lead(PostgresStore& store, LiveProcess& process) {
  constexpr std::chrono::milliseconds kPeriod{200};
  const Clock& clock = process.host().clock();
  const auto holder = static_cast<std::int64_t>(entropy() >> 1 | 1);
  std::optional<std::int64_t> beat;
  double seen_s = 0;
  for (std::string told; !LiveProcess::interrupted(); std::this_thread::sleep_for(kPeriod)) {
    const Result<PostgresStore::Lead> lead = store.lead();
    if (lead && lead->stage == pb::FINISHED) return false;
    if (lead && std::exchange(beat, lead->beat) != lead->beat) seen_s = clock.monotonic_s();
    if (lead && (!lead->is_held || clock.monotonic_s() > seen_s + PostgresStore::kTakeOverS) &&
        store.take_lead(holder, lead->beat).value_or(false))
      return true;
    const std::string news = lead ? "Standing by while another coordinator leads " + store.label()
                                  : lead.error().message;
    if (std::exchange(told, news) != news) log_info(news);
  }
  return false;
}

Result<> check_may_replace(const std::filesystem::path& folder, PostgresStore& store) {
  if (!std::filesystem::exists(MissionDatabase::file_in(folder))) return {};
  const auto own = FLOTILLA_TRY(MissionDatabase::open(folder));
  const std::string own_id = FLOTILLA_TRY(own->mission_spec()).mission_id();
  const std::string shared_id =
      FLOTILLA_TRY(store.mission_spec()).value_or(pb::MissionSpec{}).mission_id();
  if (own_id != shared_id) {
    return invalid("{} holds mission {}, and {} holds mission {}; choose another folder",
                   folder.string(), own_id, store.label(), shared_id);
  }
  const int own_entries = FLOTILLA_TRY(own->read()).entries_size();
  if (own_entries <= FLOTILLA_TRY(store.count_entries())) return {};
  return invalid("{} holds entries that {} lacks; choose another folder", folder.string(),
                 store.label());
}

Result<> copy_to_folder(PostgresStore& store, const std::filesystem::path& folder) {
  const std::optional<pb::MissionSpec> spec = FLOTILLA_TRY(store.mission_spec());
  if (!spec) return invalid("{} holds no mission", store.label());
  FLOTILLA_TRY(check_may_replace(folder, store));
  return MissionDatabase::create(folder, *spec, FLOTILLA_TRY(store.read()));
}

std::shared_ptr<Store> mirrored(std::shared_ptr<Store> primary, std::shared_ptr<Store> copy) {
  return std::make_shared<MirroredStore>(std::move(primary), std::move(copy));
}

}  // namespace flotilla
