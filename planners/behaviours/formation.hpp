#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/behaviour.hpp"
#include "core/level/tracker.hpp"
#include "core/task.hpp"

namespace flotilla {

/// A boat's part in following a contour. The team goes in steps: each boat reads, and none moves
/// until it has every mate's reading of that same step. So no clocks need agree, and an older
/// reading, which is from another place, never steers.
class Formation {
 public:
  static Result<Formation> join(const TrackLevel& task, const BehaviourContext& context);

  /// `place` is in the frame that the team shares; `moved` is since the boat's reading before.
  void read(double value, Point place, Point moved);
  void receive(const std::string& mate, const TeamReadings& heard);
  /// The boat's next move, which begins the next step. None while a reading is missing.
  std::optional<Point> advance();

  [[nodiscard]] bool has_read() const { return readings_[own_].contains(step_); }
  /// It has taken all the readings that it may, or has lost the contour.
  [[nodiscard]] bool is_over() const;
  /// The first boat whose reading is missing.
  [[nodiscard]] const std::string& awaited() const;
  [[nodiscard]] double step_m() const { return settings_.step_m; }

  /// For the sample that is about to be taken.
  [[nodiscard]] ContourTarget target() const;
  /// None for a boat that works alone.
  [[nodiscard]] std::optional<TeamReadings> own_readings() const;

 private:
  using ByStep = std::map<std::uint64_t, TeamReadings::Reading>;

  Formation(TrackLevel task, std::size_t own, const Options& options,
            const level::Settings& settings, std::shared_ptr<const level::Networks> networks);

  TrackLevel task_;
  std::size_t own_;  ///< Its index in the team.
  std::uint64_t most_steps_;
  level::Settings settings_;
  level::Tracker tracker_;
  std::uint64_t step_ = 0;
  std::vector<ByStep> readings_;  ///< By boat, from the step before this one to the step after.
};

}  // namespace flotilla
