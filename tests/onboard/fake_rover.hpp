#pragma once

#include <map>
#include <numbers>
#include <optional>

#include "core/water/local_frame.hpp"
#include "drivers/mavlink/rover.hpp"
#include "tests/onboard/bench.hpp"

namespace flotilla::test {

inline constexpr LonLat kOrigin{-57.3, -25.3};

/// Just enough of an autopilot to run a driver in virtual time. It shares our codec, which
/// tests/interop checks against another.
class FakeAutopilot {
 public:
  Point position;
  double heading_rad = std::numbers::pi / 2;
  Point gps_error;
  std::optional<Point> goal;
  std::optional<mavlink::SetPositionTargetGlobalInt> turn;
  std::uint32_t mode = mavlink::Heartbeat::kGuided;
  std::uint8_t fix_type = mavlink::GpsRawInt::kFix3d;
  std::uint16_t filter_flags = mavlink::EkfStatusReport::kHasPosition;
  std::map<std::string, float> parameters = {{"FS_GCS_ENABLE", 1},
                                             {"FS_GCS_TIMEOUT", 5},
                                             {"FS_ACTION", 2},
                                             {"SYSID_MYGCS", 191},
                                             {"WP_RADIUS", 2}};
  std::optional<std::uint8_t> answer = mavlink::CommandAck::kAccepted;
  bool mute = false;
  double up_s = 100;
  int goals_to_lose = 0;
  int goals_heard = 0;

  explicit FakeAutopilot(Wire& wire) : wire_(wire) {}

  void hear(std::string_view bytes) {
    for (const mavlink::Packet& packet : decoder_.feed(bytes))
      std::visit([this](const auto& message) { obey(message); }, packet.message);
  }

  void advance(double step_s) {
    constexpr double kFailsafeS = 6.5;
    up_s += step_s;
    silence_s_ += step_s;
    if (silence_s_ > kFailsafeS) mode = mavlink::Heartbeat::kHold;
    if (mode != mavlink::Heartbeat::kGuided) {
      goal.reset();
      turn.reset();
      speed_mps_ = kDefaultSpeedMps;
    }
    const double left_m = goal ? distance_m(position, *goal) : 0;
    const Point from = position;
    if (left_m > 0) position = between(from, *goal, std::min(1.0, speed_mps_ * step_s / left_m));
    if (left_m > 0) heading_rad = angle_rad(*goal - from);
    if (turn) {
      const double most_rad = std::abs(turn->vx) / Handling{}.least_radius_m * step_s;
      const double off_rad = std::numbers::pi / 2 - turn->yaw - heading_rad;
      heading_rad += std::clamp(std::remainder(off_rad, 2 * std::numbers::pi), -most_rad, most_rad);
      position = from + unit_vector(heading_rad) * (turn->vx * step_s);
    }
    report((position - from) * (1 / step_s));
  }

  void say(const mavlink::Message& message, std::uint8_t system = 1) {
    if (!mute) wire_.say(mavlink::encode({0, system, 1, message}));
  }

 private:
  void report(Point velocity_mps) {
    using namespace mavlink;
    const LonLat fix = to_lon_lat(kOrigin, position + gps_error);
    say(Heartbeat{mode, Heartbeat::kBoat, Heartbeat::kArduPilot, Heartbeat::kArmed});
    say(GpsRawInt{.fix_type = fix_type});
    say(EkfStatusReport{.flags = filter_flags});
    say(GlobalPositionInt{
        .time_boot_ms = static_cast<std::uint32_t>(up_s * 1e3),
        .lat = static_cast<std::int32_t>(fix.lat * kUnitsPerDegree),
        .lon = static_cast<std::int32_t>(fix.lon * kUnitsPerDegree),
        .vx = static_cast<std::int16_t>(std::lround(velocity_mps.y * 100)),
        .vy = static_cast<std::int16_t>(std::lround(velocity_mps.x * 100)),
        .hdg = static_cast<std::uint16_t>(
            std::fmod(450 - angle_rad(unit_vector(heading_rad)) * 57.29578, 360) * 100)});
  }

  void obey(const mavlink::CommandInt& command) {
    using namespace mavlink;
    ++goals_heard;
    if (goals_to_lose-- > 0) return;
    if (command.param1 > 0 && !goal) return say(CommandAck{command.command, CommandAck::kFailed});
    turn.reset();
    if (answer.value_or(CommandAck::kAccepted) == CommandAck::kAccepted)
      goal = to_local(kOrigin, {command.y / kUnitsPerDegree, command.x / kUnitsPerDegree});
    if (answer) say(CommandAck{command.command, *answer});
  }
  void obey(const mavlink::CommandLong& command) {
    using namespace mavlink;
    if (command.command != CommandLong::kChangeSpeed || !answer) return;
    if (goal) speed_mps_ = command.param2;
    say(CommandAck{command.command, goal ? CommandAck::kAccepted : CommandAck::kFailed});
  }
  void obey(const mavlink::ParamRequestRead& request) {
    if (const auto found = parameters.find(request.param_id.str()); found != parameters.end())
      say(mavlink::ParamValue{.param_value = found->second, .param_id = request.param_id});
  }
  void obey(const mavlink::SetPositionTargetGlobalInt& order) {
    goal.reset();
    turn = order.vx == 0 ? std::nullopt : std::optional(order);
  }
  void obey(const mavlink::Heartbeat& /*beat*/) { silence_s_ = 0; }
  void obey(const auto& /*other*/) {}

  static constexpr double kDefaultSpeedMps = 5;

  Wire& wire_;
  mavlink::Decoder decoder_;
  double speed_mps_ = kDefaultSpeedMps;
  double silence_s_ = 0;
};

}  // namespace flotilla::test
