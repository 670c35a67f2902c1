#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "app/compare/design.hpp"
#include "app/pictures/picture_formats.hpp"
#include "messages/mission.pb.h"

namespace flotilla::compare {

inline constexpr int kDefaultScorePoints = 5000;
inline constexpr int kMinScorePoints = 100;
inline constexpr int kMaxScorePoints = 10'000'000;

struct Request {
  // What the experiment is.
  pb::Mission mission;
  /// Each is "name", or "name:option=value". The first is the baseline. None means the mission's.
  std::vector<std::string> planners = {};
  std::uint64_t first_seed = 1;
  std::uint64_t seeds = 20;
  std::vector<Axis> axes = {};    ///< Every combination of their values is a case.
  std::vector<Axis> cycles = {};  ///< Keys that take their values in turn, one a seed.
  bool match_stops = false;  ///< No planner may stop more often than the baseline on that seed.
  std::string shared_model = "default";  ///< Also maps every planner's samples.
  std::optional<int> score_points = {};  ///< About how many; kDefaultScorePoints if unset.

  // How it is reported.
  std::string judge_by = {};  ///< The score that names the winner; else that of the planners' aim.
  PictureFormats pictures = {};  ///< Plots are always saved as SVG too.

  // How it is run.
  std::filesystem::path folder = {};  ///< Trials that it already holds are kept.
  Shard shard = {};
  std::vector<std::string> redo = {};  ///< Planners whose finished trials are run again.
  unsigned threads = 0;                ///< Zero for all cores.
  std::stop_token stop = {};           ///< Ends it early, with an error. Finished trials are kept.
};

}  // namespace flotilla::compare
