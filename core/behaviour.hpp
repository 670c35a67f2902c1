#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "core/water/workspace.hpp"

namespace flotilla {

namespace level {
struct Networks;
}

enum class SteerProgress { kUnderWay, kArrived, kNoWay };

/// What is fixed for a boat throughout a mission.
struct BehaviourContext {
  std::string boat;
  const Workspace& workspace;
  int parameters = 1;
  double fleet_speed_mps = 1;
  double dwell_s = 0;
  std::optional<double> sample_every_m = {};  ///< Set if the mission takes readings under way.
  /// Empty unless the mission has networks from `flotilla train`.
  std::function<Result<std::shared_ptr<const level::Networks>>()> load_networks = {};
};

/// The boat's time and place at one step.
struct Situation {
  double time_s = 0;  ///< Mission time.
  Point position;
  Point team_position = {};   ///< Where its teammates would measure it to be.
  double travelled_m = 0;     ///< On its odometer,
  double last_reading_m = 0;  ///< which showed this when it last measured.
  double team_timeout_s = 0;  ///< How long a teammate's dead sensor or link takes to be found out.
};

/// What a boat that follows a contour was after when it took a sample. It is stored with the
/// sample.
struct ContourTarget {
  std::uint64_t team_id = 0;
  std::size_t boats = 1;
  std::uint64_t step = 0;
  int parameter = 0;
  double level = 0;
  std::optional<double> uphill_rad = {};
};

struct MeasureRequest {
  bool under_way = false;
  std::optional<ContourTarget> contour = {};
};

struct Measurement {
  Situation taken_in;
  bool under_way = false;
  std::span<const double> values;  ///< One a parameter; NaN where there is none.
};

/// A boat's latest readings for its team. They ride on its heartbeats, and may be lost or repeated.
struct TeamReadings {
  static constexpr std::size_t kMaxReadings = 2;

  struct Reading {
    std::uint64_t step = 0;
    double value = 0;
    Point place;  ///< In a frame that the team shares. Only differences are used.
    Point moved;  ///< Since its reading before.
  };

  std::uint64_t team_id = 0;
  std::vector<Reading> readings = {};
};

/// All that a behaviour may do with its boat. The boat keeps the shoreline, its lease and its
/// reserve whatever is asked here.
class Helm {
 public:
  virtual ~Helm() = default;

  /// Goes by water. Call it at every step with the same destination until that is reached.
  virtual SteerProgress steer(Point destination) = 0;
  virtual void halt() = 0;
  /// Starts a measurement, unless one is under way. The boat journals the sample.
  virtual void measure(const MeasureRequest& request) = 0;
  [[nodiscard]] virtual bool measuring() const = 0;
};

/// What a step leaves to do.
struct StepResult {
  bool done = false;         ///< Finished or given up. It is not stepped again.
  double wake_s = HUGE_VAL;  ///< The mission time by which it needs a step, if sooner than usual.
  std::string trouble = {};  ///< Why it gave up, if the operator should know.
};

/// What a boat does on board with one task. No call may block.
class Behaviour {
 public:
  virtual ~Behaviour() = default;

  /// Called at each heartbeat, arrival and measurement, while the boat holds a lease.
  virtual StepResult step(const Situation& situation, Helm& helm) = 0;
  /// The boat has stopped it for now, and has cancelled its measurement. The next step carries on.
  virtual void suspend() {}
  /// A measurement that it started has ended. A step follows, unless this returns false to give up.
  virtual bool measured(const Measurement& /*measurement*/) { return true; }
  /// If it has no end of its own, the boat ends it in time to be home by the mission's end.
  [[nodiscard]] virtual bool is_open_ended() const { return false; }

  /// What the task's other boats should hear.
  [[nodiscard]] virtual std::optional<TeamReadings> team_readings() const { return {}; }
  /// Returns whether it needs a step now.
  virtual bool receive(const std::string& /*teammate*/, const TeamReadings& /*readings*/) {
    return false;
  }
};

}  // namespace flotilla
