#include "drivers/mavlink/rover.hpp"

#include "core/water/local_frame.hpp"

namespace flotilla::mavlink {
namespace {

constexpr double kHeartbeatPeriodS = 0.5;
constexpr double kRepeatS = 0.25;
constexpr double kGoalPatienceS = 5;
constexpr double kRestAfterFailureS = 5;
constexpr int kStopRepeats = 4;

std::int32_t wire_degrees(double degrees) {
  return static_cast<std::int32_t>(std::lround(degrees * kUnitsPerDegree));
}

}  // namespace

Rover::Rover(Setup setup, Autopilot& autopilot)
    : setup_(std::move(setup)), autopilot_(autopilot), gauge_(setup_.range) {}

double Rover::arrival_radius_m() const { return autopilot_.settings().arrival_radius_m(); }

VehicleState Rover::state() {
  now_s_ = autopilot_.monotonic_s();
  for (const CommandAck& answer : autopilot_.listen()) take_answer(answer);
  if (now_s_ >= heartbeat_s_ + kHeartbeatPeriodS) {
    heartbeat_s_ = now_s_;
    autopilot_.send(Heartbeat{.type = Heartbeat::kOnboardController,
                              .autopilot = Heartbeat::kNoAutopilot,
                              .system_status = Heartbeat::kActive});
  }

  const Telemetry& telemetry = autopilot_.telemetry();
  position_.reset();
  if (const auto fix = telemetry.fix()) {
    position_ = to_local(setup_.origin, *fix);
    at_home_ = distance_m(*position_, setup_.home) < setup_.home_radius_m;
  }
  gauge_.update(
      {now_s_, telemetry.travelled_m(), telemetry.battery(), at_home_, telemetry.is_armed()});

  const Result<> available = availability();
  const std::string reason = available ? "" : available.error().message;
  if (std::exchange(unavailable_, reason) != reason && setup_.on_change) setup_.on_change(reason);
  // A goal from before an interruption may lie across land from where the boat is after it.
  if (!available) goal_.reset();
  steer();
  return {position_, telemetry.heading_rad(), telemetry.travelled_m(), gauge_.left_m(), reason};
}

Result<> Rover::availability() const {
  const Telemetry& telemetry = autopilot_.telemetry();
  FLOTILLA_TRY(autopilot_.link());
  FLOTILLA_TRY(telemetry.fix());
  if (autopilot_.settings().require_failsafe()) FLOTILLA_TRY(telemetry.failsafe());
  FLOTILLA_TRY(telemetry.control());
  if (now_s_ < goal_failure_.at_s + kRestAfterFailureS) return failed("{}", goal_failure_.message);
  return {};
}

void Rover::go_to(Point goal) {
  if (!unavailable_.empty() || (goal_ && goal_->place == goal)) return;
  goal_ = Goal{.place = goal, .unanswered_since_s = now_s_};
  steer();
}

void Rover::halt() {
  goal_.reset();
  steer();
}

bool Rover::has_stopped() const {
  return !goal_ && (stops_sent_ >= kStopRepeats || !autopilot_.telemetry().was_guided());
}

void Rover::take_answer(const CommandAck& answer) {
  if (answer.command != CommandInt::kReposition || !goal_) return;
  if (answer.result == CommandAck::kAccepted) {
    goal_->accepted = true;
  } else if (answer.result == CommandAck::kUnsupported) {
    lose_goal("the autopilot does not know MAV_CMD_DO_REPOSITION; update its firmware");
  } else if (answer.result != CommandAck::kTryLater && answer.result != CommandAck::kInProgress) {
    lose_goal("the autopilot refused a goal; see that its fence takes in all the mission's water");
  }
}

void Rover::lose_goal(const std::string& reason) {
  goal_.reset();
  goal_failure_ = {reason, now_s_};
}

void Rover::steer() {
  if (goal_ && !goal_->accepted && now_s_ > goal_->unanswered_since_s + kGoalPatienceS)
    lose_goal("the autopilot does not acknowledge goals; check the line to it");
  goal_ ? pursue(*goal_) : keep_stopped();
}

void Rover::pursue(Goal& goal) {
  constexpr double kProgressM = 0.5;
  constexpr double kNoWayS = 4;
  const double left_m = distance_m(*position_, goal.place);
  if (!goal.accepted || left_m < goal.nearest_m - kProgressM || left_m < 2 * arrival_radius_m()) {
    goal.nearest_m = left_m;
    goal.nearer_s = now_s_;
  }
  // An acknowledgement does not say which goal it is for, and a flick of the mode switch between
  // two heartbeats drops the goal unseen. So only the boat's moving is proof.
  if (now_s_ > goal.nearer_s + kNoWayS) goal = {.place = goal.place, .unanswered_since_s = now_s_};
  if (goal.accepted || now_s_ < goal.sent_s + kRepeatS) return;

  goal.sent_s = now_s_;
  stops_sent_ = 0;
  stop_sent_s_ = kLongAgoS;
  const LonLat place = to_lon_lat(setup_.origin, goal.place);
  autopilot_.command(CommandInt{.param1 = static_cast<float>(setup_.speed_mps),
                                .param2 = 0,    // Not 1, which would force GUIDED on a pilot.
                                .param4 = NAN,  // Any heading.
                                .x = wire_degrees(place.lat),
                                .y = wire_degrees(place.lon),
                                .command = CommandInt::kReposition,
                                .frame = kFrameAboveHome});
}

/// A stop is a speed of zero, as a position to stop at might come from a false fix. Rover keeps
/// station once stops have ceased for 3 s, and ignores them outside GUIDED. They are not
/// acknowledged, so they are repeated, and go on for as long as the boat cannot be seen.
void Rover::keep_stopped() {
  const bool strayed =
      position_ && station_ && distance_m(*position_, *station_) > 3 * arrival_radius_m();
  const bool guided = autopilot_.telemetry().was_guided();
  if (!guided || strayed || !position_) stops_sent_ = 0;
  if (!guided || stops_sent_ >= kStopRepeats || now_s_ < stop_sent_s_ + kRepeatS) return;
  ++stops_sent_;
  stop_sent_s_ = now_s_;
  station_ = position_;
  autopilot_.command(
      SetPositionTargetGlobalInt{.type_mask = SetPositionTargetGlobalInt::kVelocityAndYawRate,
                                 .coordinate_frame = kFrameAboveHome});
}

}  // namespace flotilla::mavlink
