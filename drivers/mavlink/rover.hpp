#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/vehicle.hpp"
#include "drivers/mavlink/autopilot.hpp"
#include "drivers/mavlink/range_gauge.hpp"

namespace flotilla::mavlink {

/// A boat under ArduPilot Rover. It sends goals, turns, stops and heartbeats, and nothing that
/// could arm the boat or change its mode. Heartbeats go out only from `state`, so the autopilot's
/// failsafe trips if the caller hangs or dies.
class Rover final : public Vehicle {
 public:
  struct Setup {
    const Workspace* water = nullptr;
    LonLat origin;  ///< Of the local frame.
    Point home;
    double home_radius_m = 0;  ///< Within this a battery may be changed.
    double speed_mps = 0;
    double current_mps = 0;  ///< The most that the mission expects.
    RangeGauge::Setup range;
    /// Told why it is unavailable each time that changes; empty when it no longer is.
    std::function<void(const std::string&)> on_change = {};
  };

  Rover(Setup setup, Autopilot& autopilot);

  VehicleState state() override;
  void go_to(Point goal) override;
  void halt() override;
  [[nodiscard]] double poll_period_s() const override { return 0.1; }
  [[nodiscard]] double arrival_radius_m() const override;

  [[nodiscard]] double full_range_m() const { return gauge_.full_m(); }
  /// It has repeated its stop often enough to count on it, or is not ours to stop.
  [[nodiscard]] bool has_stopped() const;

 private:
  /// One of the two commands that make up a goal.
  struct Exchange {
    bool accepted = false;
    std::optional<double> waiting_since_s = {};
    std::optional<std::uint8_t> refusal = {};
  };
  struct Leg {
    Point from;
    Point to;
    bool reached = false;
  };

  void handle_ack(const CommandAck& answer);
  void lose_goal(const std::string& reason);
  [[nodiscard]] Result<> availability() const;
  void steer();
  void pursue(Leg& leg);
  void send_goal(Point mark);
  void turn(const Motion& motion, Point mark, double speed_mps);
  void keep_stopped();
  void note_under_way();

  Setup setup_;
  Autopilot& autopilot_;
  RangeGauge gauge_;
  double now_s_ = 0;
  double heartbeat_s_ = kLongAgoS;
  std::optional<Point> position_;
  bool at_home_ = false;  ///< At the last fix.
  std::string unavailable_ = "it has not been heard yet";

  std::optional<Leg> leg_;
  Manoeuvre manoeuvre_ = Manoeuvre::kSail;
  Point sent_mark_;
  Exchange place_;
  Exchange speed_;
  double goal_sent_s_ = kLongAgoS;
  double turn_sent_s_ = kLongAgoS;
  Heard<std::string> goal_failure_;
  int stops_sent_ = 0;
  double stop_sent_s_ = kLongAgoS;
  std::optional<Point> station_;  ///< Where it was at the last stop.
};

}  // namespace flotilla::mavlink
