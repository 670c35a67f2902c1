#include "app/web/live/live_maps.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>

#include "app/web/data/page_json.hpp"

namespace flotilla::web {
namespace {

using Seconds = std::chrono::duration<double>;

Seconds thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

LiveMaps::LiveMaps(std::shared_ptr<const Scenario> scenario,
                   std::shared_ptr<MissionDatabase> database, FrameMaker maker)
    : scenario_(std::move(scenario)),
      reader_(std::move(database)),
      maker_(std::move(maker)),
      latest_{0, share(maps_json({}, {}))},
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

LiveMaps::Latest LiveMaps::latest() {
  const std::scoped_lock lock(mutex_);
  wanted_ = true;
  asked_.notify_one();
  return latest_;
}

void LiveMaps::close() {
  (void)reader_.close();  // As in `work`.
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  asked_.notify_one();
}

void LiveMaps::work(const std::stop_token& stop) {
  // At the lowest priority a busy coordinator would never show a map.
  constexpr int kNiceness = 5;
  constexpr double kRestPerWork = 4;
  setpriority(PRIO_PROCESS, gettid(), kNiceness);  // On Linux, for this thread alone.
  std::unique_lock lock(mutex_);
  while (asked_.wait(lock, stop, [this] { return wanted_; }) && !stop.stop_requested()) {
    wanted_ = false;
    const bool is_last = closed_;
    lock.unlock();
    const Seconds before = thread_time();
    // The page hears of a store that cannot be read from the history, and this tries again.
    (void)refresh(stop);
    const Seconds rest = std::max(Seconds(1), kRestPerWork * (thread_time() - before));
    lock.lock();
    latest_.is_final = is_last;
    asked_.wait_for(lock, stop, rest, [&] { return closed_ && !is_last; });
  }
}

void LiveMaps::keep_scores(const Frame& frame) {
  constexpr std::size_t kMaxScores = 200;
  scores_.push_back(frame.scores_only());
  if (scores_.size() < kMaxScores) return;
  for (std::size_t i = 1; i < kMaxScores / 2; ++i) scores_[i] = std::move(scores_[2 * i + 1]);
  scores_.resize(kMaxScores / 2);
}

Result<> LiveMaps::refresh(const std::stop_token& stop) {
  pb::Record news = FLOTILLA_TRY(reader_.next());
  const int samples_before = samples_.entries_size();
  for (pb::StoredEntry& stored : *news.mutable_entries()) {
    if (stored.entry().has_sample()) *samples_.add_entries() = std::move(stored);
  }
  const bool was_simulated = std::exchange(simulated_, is_simulated(news));
  if (sharp_ && samples_.entries_size() == samples_before && simulated_ == was_simulated) return {};

  if (!sharp_) {
    const WaterMap& water = scenario_->water();
    const int parameters = scenario_->mission.parameters_size();
    sharp_ = coarsen(water.grid(), water.water_cells(), sharp_cells(parameters) / 2);
    rough_ = coarsen(water.grid(), water.water_cells(), rough_cells(parameters));
  }
  if (simulated_ && !field_) field_.emplace(*scenario_);
  const Field* field = simulated_ ? &*field_ : nullptr;
  const ScreenedSamples screened = screen_samples(samples_, *scenario_);
  const std::span<const Sample> samples = screened.samples;

  // The error curve is filled in for the time when nobody was looking.
  for (std::size_t taken = 2 * samples_before + 4; taken < samples.size(); taken *= 2) {
    if (stop.stop_requested()) return {};
    keep_scores(maker_.make(samples.first(taken), rough_, field));
  }
  std::vector<Frame> frames = scores_;
  frames.push_back(maker_.make(samples, sharp_, field, screened.calibrations));
  keep_scores(frames.back());

  SharedText json = share(maps_json(frames, screened.flags));
  const std::scoped_lock lock(mutex_);
  latest_ = {latest_.version + 1, std::move(json)};
  return {};
}

}  // namespace flotilla::web
