#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "app/live/serve_extension.hpp"
#include "app/web/live/live_maps.hpp"

namespace flotilla::web {

struct Answer {
  int http_status = 200;
  SharedText body;
  const char* content_type = "application/json";
};

Answer refusal(int http_status, const std::string& reason);

/// What each address of the live server answers, apart from HTTP itself. Any thread may call it.
class Api {
 public:
  static Result<std::unique_ptr<Api>> open(const LiveMission& mission);

  Api(const LiveMission& mission, std::shared_ptr<MissionDatabase> history_store,
      std::shared_ptr<MissionDatabase> maps_store, FrameMaker maker);

  /// `after` is the query parameter of that name.
  Answer get(const std::string& path, const std::string& after);
  /// From {"command": [the words that `ctl` takes]}.
  Answer command(const std::string& body);

  /// Gives any open page a moment to learn how the mission ended.
  void say_farewell();

 private:
  Result<Answer> news(const std::string& after);

  std::string run_;  ///< Differs each time the server starts, so a page knows to load afresh.
  SharedText page_;
  SharedText setting_;
  StatusFeed status_;
  HistoryFeed history_;
  LiveMaps maps_;
  std::atomic<Instant> last_watched_{};
  std::atomic<bool> ended_ = false;
  std::atomic<bool> end_was_heard_ = false;
};

}  // namespace flotilla::web
