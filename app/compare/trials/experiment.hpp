#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/compare/request.hpp"
#include "app/compare/trial.hpp"
#include "app/reporter.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla::compare {

/// A design, and all that it takes to run any of its trials.
class Experiment {
 public:
  /// Reads the maps, and checks every case with every planner, before anything runs.
  static Result<Experiment> prepare(const Request& request, const NoteSink& note);

  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] bool matches_stops() const { return design_.matches_stops; }
  [[nodiscard]] bool is_stopped() const { return stop_.stop_requested(); }

  /// Any thread may call it. `max_stops` further limits the mission's own `max_samples`.
  [[nodiscard]] Trial run(const Case& settings, std::size_t planner, std::uint64_t seed,
                          std::optional<std::uint32_t> max_stops) const;

 private:
  struct Lake {
    Geography geography;
    std::vector<Point> score_places;
    pb::Record earlier;
  };

  Result<> set_design(const Request& request);
  Result<> load_and_check(std::size_t score_places, const NoteSink& note);
  Result<> choose_scores(const std::string& judge_by);
  [[nodiscard]] std::string fingerprint(std::optional<int> score_points) const;
  [[nodiscard]] Result<pb::Mission> mission_for(const Case& settings, std::size_t planner,
                                                std::uint64_t seed) const;
  [[nodiscard]] Result<Scenario> scenario_for(const Case& settings, std::size_t planner,
                                              std::uint64_t seed) const;

  Design design_;
  pb::Mission base_;
  std::stop_token stop_;
  std::vector<Choice> planners_;
  Choice shared_model_;
  std::vector<Axis> cycles_;           ///< Keys whose value goes by the seed.
  std::map<std::string, Lake> lakes_;  ///< By the settings that they are read from.
};

}  // namespace flotilla::compare
