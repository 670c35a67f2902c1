#pragma once

#include <condition_variable>
#include <thread>

#include "app/web/data/frames.hpp"
#include "app/web/live/live_feed.hpp"

namespace flotilla::web {

/// Keeps maps of a running mission, from mission.db, on a thread of low priority. It works
/// only while somebody is looking, and then for at most a fifth of the time.
class LiveMaps {
 public:
  struct Latest {
    std::size_t version = 0;  ///< Zero until the first maps are made.
    SharedText json;
    bool is_final = false;  ///< They rest on all that was stored before `close`.
  };

  LiveMaps(std::shared_ptr<const Scenario> scenario, std::shared_ptr<MissionDatabase> database,
           FrameMaker maker);

  /// Never waits for a fit.
  Latest latest();
  /// Lets go of mission.db.
  void close();

 private:
  void work(const std::stop_token& stop);
  Result<> refresh(const std::stop_token& stop);
  void keep_scores(const Frame& frame);

  std::shared_ptr<const Scenario> scenario_;
  RecordReader reader_;
  FrameMaker maker_;
  pb::Record samples_;
  bool simulated_ = false;
  std::optional<Field> field_;
  std::shared_ptr<const CoarseGrid> sharp_;
  std::shared_ptr<const CoarseGrid> rough_;
  std::vector<Frame> scores_;

  std::mutex mutex_;
  std::condition_variable_any asked_;
  bool wanted_ = false;
  bool closed_ = false;
  Latest latest_;
  std::jthread thread_;
};

}  // namespace flotilla::web
