#include "planners/behaviours/dwell.hpp"
#include "planners/behaviours/formation.hpp"
#include "planners/behaviours/registry.hpp"

namespace flotilla {
namespace {

/// Follows a contour in steps: move, dwell, read, and wait for the team's readings.
class LevelBehaviour final : public Behaviour {
 public:
  LevelBehaviour(Formation formation, const BehaviourContext& context)
      : context_(context), formation_(std::move(formation)), dwell_(context.dwell_s) {}

  StepResult step(const Situation& situation, Helm& helm) override {
    if (formation_.has_read()) {
      if (formation_.is_over()) return {.done = true};
      const std::optional<Point> move = formation_.advance();
      if (!move) return await_team(situation);
      stale_at_s_.reset();
      goal_ = *read_at_ + *move;
      // The controller knows no chart, so the shoreline is kept here. A move of NaN fails too.
      if (!std::isfinite(length_m(*move)) || !context_.workspace.is_navigable(*goal_))
        return {.done = true};
    }
    if (!goal_) goal_ = situation.position;
    const SteerProgress progress = helm.steer(*goal_);
    if (progress != SteerProgress::kArrived) return {.done = progress == SteerProgress::kNoWay};
    return dwell_.wait_and_measure(situation, helm, {.contour = formation_.target()});
  }

  void suspend() override {
    dwell_.reset();
    stale_at_s_.reset();
  }

  bool measured(const Measurement& measurement) override {
    dwell_.reset();
    const double value = measurement.values[formation_.target().parameter];
    if (std::isnan(value)) return false;
    const Point here = measurement.taken_in.position;
    formation_.read(value, measurement.taken_in.team_position, here - read_at_.value_or(here));
    // With its next place taken by another boat, or too near, it would read here without end.
    constexpr int kMaxStepsInPlace = 10;
    steps_in_place_ = here == read_at_ ? steps_in_place_ + 1 : 0;
    read_at_ = here;
    return steps_in_place_ < kMaxStepsInPlace;
  }

  [[nodiscard]] bool is_open_ended() const override { return true; }
  [[nodiscard]] std::optional<TeamReadings> team_readings() const override {
    return formation_.own_readings();
  }

  bool receive(const std::string& teammate, const TeamReadings& readings) override {
    formation_.receive(teammate, readings);
    return formation_.has_read();
  }

 private:
  /// It waits long enough for a slower teammate to arrive, and for a dead one to be found out.
  StepResult await_team(const Situation& situation) {
    constexpr double kStepsAllowed = 4;
    if (!stale_at_s_) {
      stale_at_s_ = situation.time_s +
                    kStepsAllowed * formation_.step_m() / context_.fleet_speed_mps +
                    situation.team_timeout_s;
    }
    if (situation.time_s <= *stale_at_s_) return {};
    return {
        .done = true,
        .trouble = fmt::format("the readings of its mate {:.64} are stale", formation_.awaited())};
  }

  const BehaviourContext& context_;
  Formation formation_;
  Dwell dwell_;
  int steps_in_place_ = 0;
  std::optional<double> stale_at_s_;
  std::optional<Point> read_at_;  ///< The place of its last reading,
  std::optional<Point> goal_;     ///< and that of its next.
};

Result<std::unique_ptr<Behaviour>> make_track_level(const Task& task,
                                                    const BehaviourContext& context) {
  const TrackLevel level = FLOTILLA_TRY(task_as<TrackLevel>(task));
  return std::make_unique<LevelBehaviour>(FLOTILLA_TRY(Formation::join(level, context)), context);
}

const BehaviourRegistry::Add kTrackLevel({.name = "track-level", .make = make_track_level});

}  // namespace
}  // namespace flotilla
