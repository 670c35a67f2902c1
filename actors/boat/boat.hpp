#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "actors/boat/journal.hpp"
#include "actors/boat/position_watch.hpp"
#include "actors/boat/range_guard.hpp"
#include "actors/boat/task_runner.hpp"
#include "actors/boat/track_recorder.hpp"
#include "core/clock.hpp"

namespace flotilla {

struct BoatSetup {
  std::shared_ptr<const Scenario> scenario;
  std::shared_ptr<Vehicle> vehicle;
  std::uint64_t incarnation = 0;  ///< Must differ at each start.
  double full_range_m = 0;
  double speed_mps = 0;
  /// Drivers in this process, by address, with their parameters. Others attach by themselves.
  std::map<std::string, std::uint64_t> sensors = {};
  MissionClock clock = {};             ///< The best guess until the first order.
  const Clock* utc = nullptr;          ///< Only a real boat has one, to stamp its samples.
  std::function<bool()> leaving = {};  ///< True once its crew wants it home and out of the fleet.
  std::function<void(Result<>)> on_end = {};  ///< Its work is over and stored, or it was refused.
  std::function<void()> on_resume = {};       ///< It is at work again after all.
};

/// Obeys orders while it holds a lease, and keeps itself safe whatever they say.
class Boat final : public Machine {
 public:
  /// The journal names the boat and its home.
  Boat(BoatSetup setup, Journal journal);

  void wake(double now_s, Effects& effects) override;
  void receive(Message& message, double now_s, Effects& effects) override;

 private:
  /// Returns whether the boat has anything new to do.
  bool accept(const pb::Order& order, double now_s);
  void step(double now_s, Effects& effects);
  /// Fills in all of a report but its phase and its trouble.
  void describe(const VehicleState& state, pb::Report& latest) const;
  pb::Report::Phase act(const Moment& moment, Effects& effects);
  /// Following a contour has no end of its own, so the boat watches the mission's.
  bool is_late(const Moment& moment);
  pb::Report::Phase go_home(const Moment& moment);
  [[nodiscard]] double mooring_radius_m() const;
  void keep_station(const Moment& moment);
  void keep_records(double now_s, Effects& effects);
  [[nodiscard]] std::string own_trouble(double now_s) const;
  void report(const pb::Report& latest, double now_s, Effects& effects);
  void end(Result<> outcome);

  [[nodiscard]] const std::string& name() const { return journal_.header().boat(); }
  [[nodiscard]] const WaterMap& water() const { return setup_.scenario->water(); }
  [[nodiscard]] Timing timing() const { return {setup_.scenario->mission.link(), clock_.scale}; }

  BoatSetup setup_;
  Journal journal_;
  Point home_;
  MissionClock clock_;
  PositionWatch watch_;
  RangeGuard range_;
  Navigator navigator_;
  SensorBank sensors_;
  TaskRunner runner_;
  TrackRecorder track_;

  pb::Order order_;  ///< The newest that was accepted, with its task.
  std::optional<double> lease_ends_s_;
  pb::Report reported_;
  double heartbeat_due_s_ = 0;
  std::optional<Point> refuge_;
  std::string disk_failure_;
  double disk_worked_s_ = 0;
  bool leaving_ = false;
  bool ended_ = false;
};

}  // namespace flotilla
