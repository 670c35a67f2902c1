#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "actors/boat/boat_state.hpp"
#include "actors/boat/current_order.hpp"
#include "actors/boat/navigation/chart.hpp"
#include "actors/boat/navigation/position_watch.hpp"
#include "actors/boat/navigation/station_keeper.hpp"
#include "actors/boat/range/range_guard.hpp"
#include "actors/boat/reporting/journal.hpp"
#include "actors/boat/reporting/track_log.hpp"
#include "actors/boat/reporting/uplink.hpp"
#include "actors/boat/spec_responder.hpp"
#include "actors/boat/task_runner.hpp"
#include "actors/boat/trouble.hpp"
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
  /// It was refused out on the water, where it must live on to bring itself home.
  std::function<void(const std::string&)> on_refusal = {};
  std::shared_ptr<Transponder> transponder = {};  ///< Without one it relies on the coordinator.
  bool simulated = false;
  /// It has a new task, after waiting for one for so long on its monotonic clock.
  std::function<void(double)> on_wait_over = {};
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
  bool handle_order(const pb::Order& order, double now_s);
  /// Of an order that is newer than any before, whether or not its lease is still good.
  bool handle_news(const pb::Order& order, double now_s);
  void handle_refusal(const pb::Refusal& refusal);

  void step(double now_s, Effects& effects);
  /// The part of a step for a boat that can steer. Returns its trouble, if any.
  Trouble sail(const VehicleState& vehicle, Point fix, double now_s, Effects& effects);
  void schedule_next_step(double now_s, Effects& effects) const;
  void apply(BoatEvent event);
  /// Follows the orders' word on whether it is released, if it is home.
  void apply_release();
  /// Which of the events that open a step applies to a boat that can steer.
  BoatEvent next_duty(const Moment& moment);
  /// Does what its state calls for.
  void act(const Moment& moment, Effects& effects);
  /// The mission time of its next sortie, if it is in to recharge.
  [[nodiscard]] std::optional<double> next_sortie_s() const;
  [[nodiscard]] unsigned sortie() const { return first_sortie_ + range_.battery_swaps(); }
  /// Whether an open-ended task must end now, for the boat to be home by the mission's end.
  [[nodiscard]] bool is_out_of_time(const Situation& situation) const;

  void write_journal(double now_s, Effects& effects);
  /// Why a boat that is ashore cannot launch, now or soon.
  Trouble why_not_launch(Point position);
  [[nodiscard]] Trouble own_trouble(double now_s) const;
  [[nodiscard]] pb::Report make_report(const VehicleState& vehicle, Trouble trouble) const;
  void send_heartbeat_if_due(pb::Report latest, double now_s, Effects& effects);
  /// Whether its program has nothing left to do.
  [[nodiscard]] bool may_exit(double now_s) const;
  void end(Result<> outcome);

  [[nodiscard]] bool is_home() const { return phase_of(state_) == pb::Report::HOME; }
  /// Its range is used up, or its crew wants it out of the fleet.
  [[nodiscard]] bool is_exhausted() const {
    return range_.at_reserve() || (setup_.leaving && setup_.leaving());
  }
  [[nodiscard]] bool is_work_over() const { return order_->task().has_retire() || is_exhausted(); }
  [[nodiscard]] const std::string& name() const { return journal_.header().boat(); }
  [[nodiscard]] Timing timing() const {
    return {setup_.scenario->mission.link(), clock_.scale, radio_period_s_};
  }

  BoatSetup setup_;
  Journal journal_;
  Chart chart_;
  Point home_;
  MissionClock clock_;
  PositionWatch watch_;
  RangeGuard range_;
  Lookout lookout_;
  Navigator navigator_;
  StationKeeper keeper_;
  SensorBank sensors_;
  TaskRunner runner_;
  TrackLog track_;
  Uplink uplink_;
  SpecResponder specs_;
  unsigned first_sortie_;

  BoatState state_ = BoatState::kWaiting;
  CurrentOrder order_;
  double radio_period_s_;
  bool offers_zones_ = false;              ///< The coordinator's are older than its own.
  std::optional<double> landed_s_;         ///< The mission time at which its work ended there.
  std::optional<double> waiting_since_s_;  ///< For a task.
  Trouble launch_trouble_;
  std::string read_failure_;
  std::string disk_failure_;
  std::optional<double> disk_worked_s_;
  bool end_announced_ = false;
};

}  // namespace flotilla
