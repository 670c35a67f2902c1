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

std::string result_name(std::uint8_t result) {
  constexpr std::array kNames = {"ACCEPTED", "TEMPORARILY_REJECTED", "DENIED", "UNSUPPORTED",
                                 "FAILED",   "IN_PROGRESS"};
  return result < kNames.size() ? fmt::format("MAV_RESULT_{}", kNames.at(result))
                                : fmt::format("result {}", result);
}

/// The place on the leg that is `ahead_m` further on than `position`, or else the leg's end.
Point mark_on_leg(Point from, Point to, Point position, double ahead_m) {
  const double leg_m = distance_m(from, to);
  if (leg_m == 0) return to;
  const double done_m = std::max(0.0, dot(position - from, to - from) / leg_m);
  return done_m + ahead_m < leg_m ? between(from, to, (done_m + ahead_m) / leg_m) : to;
}

}  // namespace

Rover::Rover(Setup setup, Autopilot& autopilot)
    : setup_(std::move(setup)), autopilot_(autopilot), gauge_(setup_.range) {}

double Rover::arrival_radius_m() const { return autopilot_.settings().arrival_radius_m(); }

VehicleState Rover::state() {
  now_s_ = autopilot_.monotonic_s();
  for (const CommandAck& answer : autopilot_.listen()) handle_ack(answer);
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
  if (!available) leg_.reset();
  steer();
  return {position_, telemetry.heading_rad(), telemetry.travelled_m(), gauge_.left_m(), reason};
}

Result<> Rover::availability() const {
  const Telemetry& telemetry = autopilot_.telemetry();
  FLOTILLA_TRY(autopilot_.link());
  if (const auto fix = telemetry.fix(); !fix) {
    // It will not come out of HOLD by itself, so that cannot wait until the fix is back.
    if (!telemetry.is_adrift()) return tl::unexpected(fix.error());
    return failed("{}; also {}", fix.error().message, telemetry.control().error().message);
  }
  if (telemetry.is_adrift()) return telemetry.control();
  if (autopilot_.settings().require_failsafe()) FLOTILLA_TRY(telemetry.failsafe());
  FLOTILLA_TRY(telemetry.parameters().failsafe_action());
  if (!telemetry.parameters().are_told())
    return failed("the autopilot has not yet told its parameters");
  FLOTILLA_TRY(telemetry.parameters().guidance());
  FLOTILLA_TRY(telemetry.parameters().margin_m(
      autopilot_.settings(), {setup_.speed_mps, setup_.current_mps, setup_.water->margin_m()}));
  FLOTILLA_TRY(telemetry.control());
  if (now_s_ < goal_failure_.at_s + kRestAfterFailureS) return failed("{}", goal_failure_.message);
  return {};
}

void Rover::go_to(Point goal) {
  if (!unavailable_.empty() || (leg_ && leg_->to == goal)) return;
  leg_ = Leg{*position_, goal};
  place_.accepted = false;
  steer();
}

void Rover::halt() {
  leg_.reset();
  steer();
}

bool Rover::has_stopped() const {
  return !leg_ && (stops_sent_ >= kStopRepeats || !autopilot_.telemetry().was_guided());
}

void Rover::handle_ack(const CommandAck& answer) {
  const bool is_place = answer.command == CommandInt::kReposition;
  if (!leg_ || (!is_place && answer.command != CommandLong::kChangeSpeed)) return;
  Exchange& exchange = is_place ? place_ : speed_;
  if (answer.result == CommandAck::kAccepted) {
    exchange = {.accepted = true};
    return;
  }
  exchange.refusal = answer.result;
  // The speed also fails when only the place was lost on the line, so it is tried again.
  if (is_place && answer.result != CommandAck::kTryLater &&
      answer.result != CommandAck::kInProgress)
    exchange.waiting_since_s = kLongAgoS;
}

void Rover::lose_goal(const std::string& reason) {
  leg_.reset();
  goal_failure_ = {reason, now_s_};
}

void Rover::steer() {
  for (const auto& [exchange, command] :
       {std::pair(place_, "DO_REPOSITION"), std::pair(speed_, "DO_CHANGE_SPEED")}) {
    if (!leg_ || now_s_ <= exchange.waiting_since_s.value_or(now_s_) + kGoalPatienceS) continue;
    lose_goal(exchange.refusal
                  ? fmt::format("the autopilot refused a goal: it answered MAV_CMD_{} with {}",
                                command, result_name(*exchange.refusal))
                  : "the autopilot does not acknowledge goals; check the line to it");
  }
  if (leg_) return pursue(*leg_);
  manoeuvre_ = Manoeuvre::kSail;
  keep_stopped();
}

void Rover::pursue(Leg& leg) {
  const Telemetry& telemetry = autopilot_.telemetry();
  const double left_m = distance_m(*position_, leg.to);
  // Rover keeps station at a goal only while it is left alone.
  leg.reached = leg.reached ? left_m <= 2 * arrival_radius_m()
                            : left_m <= arrival_radius_m() && sent_mark_ == leg.to &&
                                  place_.accepted && speed_.accepted;
  if (leg.reached) return;

  const Handling handling = telemetry.parameters().handling(setup_.speed_mps);
  const Motion motion{*position_, telemetry.heading_rad(), telemetry.forward_mps()};
  const Point mark = mark_on_leg(leg.from, leg.to, *position_, leash_m(handling));
  manoeuvre_ = choose_manoeuvre(*setup_.water, handling, motion, mark, manoeuvre_);
  if (manoeuvre_ == Manoeuvre::kSail) return send_goal(mark);
  if (manoeuvre_ == Manoeuvre::kNoRoom) {
    lose_goal("it is too near the shore to turn; a pilot must take it out");
    return keep_stopped();
  }
  // It could only circle a goal that is this near.
  if (left_m < std::min(arrival_radius_m(), 2 * handling.turning_radius_m())) return keep_stopped();
  turn(motion, mark, (manoeuvre_ == Manoeuvre::kTurnAhead ? 1 : -1) * handling.turning_mps());
}

/// Rover refuses a speed unless it is already making for a place, and forgets it on entering
/// GUIDED. So the place goes without one, and the speed follows it every time.
void Rover::send_goal(Point mark) {
  const bool accepted = place_.accepted && speed_.accepted;
  if (now_s_ < goal_sent_s_ + (accepted ? kGoalPeriodS : kRepeatS)) return;
  goal_sent_s_ = now_s_;
  sent_mark_ = mark;
  note_under_way();
  for (Exchange* exchange : {&place_, &speed_}) {
    exchange->accepted = false;
    if (!exchange->waiting_since_s) exchange->waiting_since_s = now_s_;
  }
  const LonLat place = to_lon_lat(setup_.origin, mark);
  autopilot_.command(CommandInt{.param1 = -1,
                                .param2 = 0,    // Not 1, which would force GUIDED on a pilot.
                                .param4 = NAN,  // Any heading.
                                .x = wire_degrees(place.lat),
                                .y = wire_degrees(place.lon),
                                .command = CommandInt::kReposition,
                                .frame = kFrameAboveHome});
  autopilot_.command(CommandLong{.param1 = CommandLong::kGroundSpeed,
                                 .param2 = static_cast<float>(setup_.speed_mps),
                                 .param3 = -1,  // The throttle is left alone.
                                 .command = CommandLong::kChangeSpeed});
}

/// Given a heading, Rover reads only the size and sign of the velocity. The order lapses in 3 s.
void Rover::turn(const Motion& motion, Point mark, double speed_mps) {
  constexpr double kTurnPeriodS = 0.15;
  constexpr double kQuarterRad = std::numbers::pi / 2;
  place_ = speed_ = {};
  if (now_s_ < turn_sent_s_ + kTurnPeriodS) return;
  turn_sent_s_ = now_s_;
  note_under_way();
  // No more than a quarter turn on, so that Rover cannot choose the other way round.
  const double heading_rad =
      motion.heading_rad + std::clamp(turn_towards_rad(motion, mark), -kQuarterRad, kQuarterRad);
  const double yaw_rad = std::remainder(kQuarterRad - heading_rad, 2 * std::numbers::pi);
  autopilot_.command(
      SetPositionTargetGlobalInt{.vx = static_cast<float>(speed_mps),
                                 .yaw = static_cast<float>(yaw_rad),
                                 .type_mask = SetPositionTargetGlobalInt::kVelocityAndYaw,
                                 .coordinate_frame = kFrameAboveHome});
}

void Rover::note_under_way() {
  stops_sent_ = 0;
  stop_sent_s_ = kLongAgoS;
}

/// A stop is a speed of zero, as a position to stop at might come from a false fix. Rover keeps
/// station once stops have ceased for 3 s, and ignores them outside GUIDED. They are not
/// acknowledged, so they are repeated, and go on for as long as the boat cannot be seen.
void Rover::keep_stopped() {
  place_ = speed_ = {};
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
