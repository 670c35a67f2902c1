#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/land/survey_area.hpp"
#include "core/model/parameter_traits.hpp"
#include "core/options.hpp"
#include "core/planner.hpp"

namespace flotilla {

/// When the calibration sensors end a mission. Counts are of samples.
struct CalibrationRule {
  std::size_t check_every = 5;
  std::size_t patience = 0;  ///< Stop after so many with no gain in R²; 0 never does.
  double least_gain = 0;
  std::optional<double> target_r2 = {};
};

struct PlanningSetup {
  std::shared_ptr<const SurveyArea> area;
  MissionGoal goal;
  std::size_t parameters = 1;
  Choice planner;
  Choice model = {};  ///< With no name, the planner's own.
  std::uint64_t seed = 0;
  /// Retire all boats once every parameter's deviation is below this wherever they can reach.
  std::optional<double> target_sd = {};
  /// Plans when the chosen planner fails or throws. Without one, the failure is returned.
  std::optional<Choice> fallback = {};
  Path sites = {};  ///< Those of the area's sites that are for the vehicles to measure.
  /// The names of sensors that stay put and read every so often. No planner sees them as boats.
  std::vector<std::string> stations = {};
  double station_every_s = 0;
  CalibrationRule calibration = {};
  std::vector<ParameterTraits> traits = {};  ///< One a parameter, or none if nothing is known.
  bool screening = true;  ///< Flag bad readings, correct sensors, and send boats to check.
};

/// What an operator's changes have made of the setup.
struct Retasking {
  std::shared_ptr<const SurveyArea> area;  ///< With the new keep-out zones.
  Choice planner;
  std::vector<PriorityArea> priority_areas;
};

/// What has changed since the session's last job.
struct PlanJob {
  std::uint64_t number = 0;  ///< Counts up through the mission, and seeds the plan.
  std::vector<Sample> new_samples;
  std::vector<BoatView> boats;
  std::string memory;
  double time_s = 0;
  std::optional<int> stops_left = {};
  std::shared_ptr<const Retasking> retasking = {};  ///< The same object until there is a change.
};

/// What screening has made of a boat's readings.
struct ScreeningFinding {
  std::string boat;
  std::size_t parameter = 0;
  std::string text;  ///< Follows the parameter's name, as in "reads 0.5 high".
};

struct CheckedPlan {
  Plan plan;
  std::vector<std::string> warnings = {};       ///< What had to be repaired, for the event log.
  std::vector<ScreeningFinding> findings = {};  ///< New since the last plan.
};

/// Holds a mission's samples and models, and runs its planner over them.
class PlanningSession {
 public:
  /// Fails on an unknown planner, model or option.
  static Result<std::unique_ptr<PlanningSession>> open(PlanningSetup setup);
  virtual ~PlanningSession() = default;

  /// Every asking boat gets a task. Every route is navigable leg by leg from the boat's position,
  /// fits its range and way home, and keeps the fleet within `stops_left`. A boat that can afford
  /// no further stop retires, and no boat is left to repeat one stop for ever.
  virtual Result<CheckedPlan> plan(PlanJob job) = 0;
};

/// The model that a mission plans and maps with.
Result<Choice> mission_model(const Choice& planner, Choice model);

}  // namespace flotilla
