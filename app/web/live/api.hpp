#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "app/live/serve_extension.hpp"
#include "app/web/live/ending.hpp"
#include "app/web/live/live_maps.hpp"
#include "drivers/gis/basemap.hpp"

namespace flotilla::web {

struct Answer {
  int http_status = 200;
  SharedText body;
  const char* content_type = "application/json";
  std::filesystem::path file = {};  ///< To be downloaded, in place of a body.
};

Answer refusal(int http_status, const std::string& reason);

/// What each address of the live server answers, apart from HTTP itself. Any thread may call it.
class Api {
 public:
  /// Gives the query parameter of that name, or nothing.
  using Query = std::function<std::string(const char* name)>;

  /// `basemap_file` may be empty.
  static Result<std::unique_ptr<Api>> open(const LiveMission& mission,
                                           const std::filesystem::path& basemap_file);

  Api(const LiveMission& mission, std::shared_ptr<MissionDatabase> history_store,
      std::shared_ptr<MissionDatabase> maps_store, FrameMaker maker,
      std::optional<Basemap> basemap);

  static bool takes_post(std::string_view path);

  Answer get(const std::string& path, const Query& query);
  Answer post(std::string_view path, const std::string& body);

  /// Lets go of the coordinator and of mission.db.
  void stop();
  Ending& ending() { return ending_; }

 private:
  /// From {"command": [the words that `ctl` takes]}.
  Answer command(const std::string& body);
  Result<Answer> news(const Query& query);
  [[nodiscard]] Result<Answer> basemap(const std::string& view) const;

  std::string run_;  ///< Differs each time the server starts, so a page knows to load afresh.
  SharedText page_;
  SharedText setting_;
  std::optional<Basemap> basemap_;
  StatusFeed status_;
  HistoryFeed history_;
  LiveMaps maps_;
  Ending ending_;
};

}  // namespace flotilla::web
