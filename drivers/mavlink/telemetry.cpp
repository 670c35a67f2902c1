#include "drivers/mavlink/telemetry.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/water/local_frame.hpp"
#include "drivers/serial/port.hpp"

namespace flotilla::mavlink {
namespace {

constexpr double kSilentAfterS = 3.5;  // Three heartbeats missed.
constexpr double kPositionStaleS = 1.5;
constexpr std::size_t kTwinBreaks = 5;
constexpr double kTwinWindowS = 5;
/// A failsafe's warning and the heartbeat that shows its mode come within this time of each other.
constexpr double kFailsafeNewsS = 2;

LonLat place_of(const GlobalPositionInt& position) {
  return {position.lon / kUnitsPerDegree, position.lat / kUnitsPerDegree};
}

/// ArduPilot reports (0, 0) until it has an estimate.
bool is_place(const GlobalPositionInt& position) {
  const LonLat place = place_of(position);
  return (position.lat != 0 || position.lon != 0) && std::abs(place.lat) <= 90 &&
         std::abs(place.lon) <= 180;
}

double speed_mps(const GlobalPositionInt& position) {
  constexpr double kNoiseMps = 0.1;  // A boat at rest must not use up its range.
  const double speed_mps = std::hypot(position.vx, position.vy) / 100;
  return speed_mps < kNoiseMps ? 0 : speed_mps;
}

double elapsed_s(const GlobalPositionInt& from, const GlobalPositionInt& to) {
  return static_cast<std::int32_t>(to.time_boot_ms - from.time_boot_ms) / 1e3;
}

double run_m(const GlobalPositionInt& from, const GlobalPositionInt& to) {
  return (speed_mps(from) + speed_mps(to)) / 2 * elapsed_s(from, to);
}

double apart_m(LonLat a, LonLat b) {
  const double distance_m = length_m(to_local(a, b));
  return std::isfinite(distance_m) ? distance_m : 0;
}

std::string mode_name(std::uint32_t mode) {
  static const std::map<std::uint32_t, const char*> kNames = {
      {0, "MANUAL"}, {1, "ACRO"},       {3, "STEERING"},     {4, "HOLD"},   {5, "LOITER"},
      {6, "FOLLOW"}, {7, "SIMPLE"},     {8, "DOCK"},         {9, "CIRCLE"}, {10, "AUTO"},
      {11, "RTL"},   {12, "SMART_RTL"}, {16, "INITIALIZING"}};
  const auto found = kNames.find(mode);
  return found == kNames.end() ? fmt::format("mode {}", mode) : found->second;
}

}  // namespace

void Telemetry::handle(const Packet& packet, int source) {
  if (packet.system == settings_.system_id()) {
    if (packet.component != kAutopilotComponent) return;
    judge_sender(packet.sequence, source);
    signed_since_s_ =
        packet.is_signed ? std::optional(signed_since_s_.value_or(now_s_)) : std::nullopt;
    handle_own(packet.message);
  } else if (const auto* heartbeat = std::get_if<Heartbeat>(&packet.message)) {
    if (packet.system == settings_.own_system_id()) rival_s_ = now_s_;
    if (heartbeat->autopilot != Heartbeat::kNoAutopilot) other_vehicles_.insert(packet.system);
  }
}

void Telemetry::judge_sender(std::uint8_t sequence, int source) {
  if (std::exchange(source_, source).value_or(source) != source) note_restart();
  if (static_cast<std::int8_t>(sequence - sequence_) < 0) out_of_sequence_s_ = now_s_;
  sequence_ = sequence;
}

void Telemetry::handle_own(const Message& message) {
  heard_s_[std::visit([](const auto& held) { return held.kShape.id; }, message)] = now_s_;
  if (const auto* heartbeat = std::get_if<Heartbeat>(&message)) {
    take_heartbeat(*heartbeat);
  } else if (const auto* text = std::get_if<StatusText>(&message)) {
    take_text(*text);
  } else if (const auto* truth = std::get_if<SimState>(&message)) {
    truth_ = {*truth, now_s_};
  } else if (const auto* status = std::get_if<SysStatus>(&message)) {
    status_ = {*status, now_s_};
  } else if (const auto* gps = std::get_if<GpsRawInt>(&message)) {
    gps_ = {*gps, now_s_};
  } else if (const auto* filter = std::get_if<EkfStatusReport>(&message)) {
    filter_ = {*filter, now_s_};
  } else if (const auto* position = std::get_if<GlobalPositionInt>(&message)) {
    take_position(*position);
  } else if (const auto* time = std::get_if<SystemTime>(&message)) {
    if (time->time_unix_usec != 0 && fix())
      utc_offset_s_ = static_cast<double>(time->time_unix_usec) / 1e6 - now_s_;
  } else if (const auto* parameter = std::get_if<ParamValue>(&message)) {
    parameters_.handle(parameter->param_id.str(), parameter->param_value);
  }
}

void Telemetry::take_heartbeat(const Heartbeat& heartbeat) {
  if (heartbeat.custom_mode != heartbeat_.message.custom_mode) {
    mode_changed_s_ = now_s_;
    takeover_cause_ = now_s_ < failsafe_text_.at_s + kFailsafeNewsS ? failsafe_text_.message : "";
  }
  heartbeat_ = {heartbeat, now_s_};
}

void Telemetry::take_text(const StatusText& status) {
  const std::string text = printable(status.text.str());
  if (!text.ends_with("ailsafe")) return;
  failsafe_text_ = {text, now_s_};
  if (now_s_ < mode_changed_s_ + kFailsafeNewsS) takeover_cause_ = text;
}

void Telemetry::take_position(const GlobalPositionInt& position) {
  const double step_s = elapsed_s(position_.message, position);
  const bool is_first = position_.at_s == kLongAgoS;
  if (!is_first && step_s <= 0 && step_s > -1) {
    if (step_s < 0) note_break();  // Overtaken on the way, unless it keeps happening.
    return;
  }
  const bool follows_on = !is_first && judge_continuity(position);
  const bool usable =
      is_place(position) && receiver() && !has_twin() && now_s_ > restarted_s_ + kPositionStaleS;
  if (usable) {
    if (follows_on && fix_is_latest_) {
      travelled_m_ += run_m(position_.message, position);
    } else if (last_fix_) {
      travelled_m_ += apart_m(*last_fix_, place_of(position));
    }
    last_fix_ = place_of(position);
    if (position.hdg != kUnknown)
      heading_rad_ = std::remainder(90 - position.hdg / 100.0, 360) * std::numbers::pi / 180;
  }
  fix_is_latest_ = usable;
  position_ = {position, now_s_};
}

bool Telemetry::judge_continuity(const GlobalPositionInt& position) {
  constexpr double kClockSlackS = 2;
  constexpr double kHopM = 5;
  const GlobalPositionInt& last = position_.message;
  const double step_s = elapsed_s(last, position);
  if (step_s < 0 || step_s > now_s_ - position_.at_s + kClockSlackS) {
    note_restart();
    return false;
  }
  if (step_s > kPositionStaleS) return false;
  if (is_place(last) && is_place(position) &&
      apart_m(place_of(last), place_of(position)) > 2 * run_m(last, position) + kHopM) {
    note_break();
  }
  return true;
}

void Telemetry::note_break() {
  breaks_s_.push_back(now_s_);
  if (breaks_s_.size() > kTwinBreaks) breaks_s_.pop_front();
}

void Telemetry::note_restart() {
  note_break();
  restarted_s_ = now_s_;
  fix_is_latest_ = false;
  parameters_ = {};
  signed_since_s_.reset();
}

bool Telemetry::has_twin() const {
  return breaks_s_.size() == kTwinBreaks && now_s_ < breaks_s_.front() + kTwinWindowS;
}

Result<> Telemetry::link() const {
  const unsigned id = settings_.system_id();
  if (now_s_ > heartbeat_.at_s + kSilentAfterS) {
    if (heartbeat_.at_s == kLongAgoS && !other_vehicles_.empty()) {
      return failed("system {} is silent, but system {} is there; correct autopilot.system_id", id,
                    fmt::join(other_vehicles_, " and "));
    }
    return failed("the autopilot is silent; check its power, autopilot.port and autopilot.baud");
  }
  if (has_twin())
    return failed("two vehicles answer as system {}; give each its own SYSID_THISMAV", id);
  const Heartbeat& beat = heartbeat_.message;
  if (beat.autopilot != Heartbeat::kArduPilot ||
      (beat.type != Heartbeat::kBoat && beat.type != Heartbeat::kRover)) {
    return failed("system {} is not ArduPilot Rover, the only autopilot that Flotilla steers", id);
  }
  if (parameters_.empty() && now_s_ > signed_since_s_.value_or(now_s_) + kSilentAfterS) {
    return failed(
        "the autopilot uses MAVLink signing, and ignores our unsigned packets; connect by its USB "
        "port, which needs none, or turn signing off");
  }
  return {};
}

Result<> Telemetry::receiver() const {
  if (settings_.dead_reckoning()) return filter();
  const GpsRawInt& gps = gps_.message;
  if (now_s_ > gps_.at_s + kSilentAfterS || gps.fix_type < GpsRawInt::kFix3d)
    return failed("no GPS fix; give the antenna a clear sky");
  if (gps.eph != kUnknown && gps.eph > 100 * settings_.max_hdop()) {
    return failed("the GPS fix is poor, with HDOP over {}; give the antenna a clear sky",
                  settings_.max_hdop());
  }
  return now_s_ < filter_.at_s + kSilentAfterS ? filter() : Result<>{};
}

/// The position stream carries on with stale data when the filter is lost. This is the rule of
/// Rover's own ekf_position_ok(), with a relative position allowed only under dead reckoning.
Result<> Telemetry::filter() const {
  using Ekf = EkfStatusReport;
  const bool reckons = settings_.dead_reckoning();
  const int held = Ekf::kHasPosition | (reckons ? Ekf::kHasRelative : 0);
  const int expected = Ekf::kExpectsPosition | (reckons ? Ekf::kExpectsRelative : 0);
  const auto has = [this](int flags) { return (filter_.message.flags & flags) != 0; };
  const bool estimated = is_armed() ? has(held) && !has(Ekf::kFrozen) : has(held | expected);
  if (estimated && now_s_ < filter_.at_s + kSilentAfterS) return {};
  return failed("the autopilot's EKF has no position; wait, or read its messages");
}

Result<LonLat> Telemetry::fix() const {
  FLOTILLA_TRY(link());
  FLOTILLA_TRY(receiver());
  if (!fix_is_latest_ || now_s_ > position_.at_s + kPositionStaleS)
    return failed("the autopilot has sent no fresh position");
  return *last_fix_;
}

Result<> Telemetry::failsafe() const {
  if (!parameters_.are_told())
    return failed("the autopilot has not yet told its failsafe parameters");
  std::vector<std::string> fixes = parameters_.failsafe_fixes(settings_.own_system_id());
  if (now_s_ < rival_s_ + kSilentAfterS) {
    fixes.push_back(fmt::format("change autopilot.own_system_id, as another station is {} too",
                                settings_.own_system_id()));
  }
  if (fixes.empty()) return {};
  return failed("the autopilot would not stop the boat if this program died; {}",
                fmt::join(fixes, ", "));
}

Result<> Telemetry::control() const {
  if (!is_armed()) return failed("it is disarmed; arm it and select GUIDED to hand it over");
  if (was_guided()) return {};
  const SysStatus& status = status_.message;
  const bool outside_fence = (status.onboard_control_sensors_enabled &
                              ~status.onboard_control_sensors_health & SysStatus::kFence) != 0;
  return failed("the pilot or a failsafe has it, in {}{}{}{}; select GUIDED to hand it over",
                mode_name(heartbeat_.message.custom_mode),
                takeover_cause_.empty() ? "" : " after \"" + takeover_cause_ + '"',
                outside_fence ? ", outside its fence" : "",
                is_adrift() ? ", and it is drifting with its motors off" : "");
}

bool Telemetry::is_adrift() const {
  return is_armed() && heartbeat_.message.custom_mode == Heartbeat::kHold;
}

double Telemetry::forward_mps() const {
  const GlobalPositionInt& position = position_.message;
  return dot(Point{position.vy / 100.0, position.vx / 100.0}, unit_vector(heading_rad_));
}

Result<LonLat> Telemetry::true_position() const {
  if (now_s_ > truth_.at_s + kPositionStaleS)
    return failed(
        "the autopilot sends no SIMSTATE; if it is a real one, remove autopilot.simulator");
  return LonLat{truth_.message.lng / kUnitsPerDegree, truth_.message.lat / kUnitsPerDegree};
}

bool Telemetry::is_armed() const { return (heartbeat_.message.base_mode & Heartbeat::kArmed) != 0; }

bool Telemetry::was_guided() const { return heartbeat_.message.custom_mode == Heartbeat::kGuided; }

BatteryReport Telemetry::battery() const {
  BatteryReport report;
  if (now_s_ > status_.at_s + kSilentAfterS || now_s_ < restarted_s_ + kPositionStaleS || !link()) {
    return report;  // It may be another vehicle's.
  }
  const SysStatus& status = status_.message;
  if (status.battery_remaining >= 0 && status.battery_remaining <= 100)
    report.share = status.battery_remaining / 100.0;
  if (status.voltage_battery != 0 && status.voltage_battery != kUnknown)
    report.volts = status.voltage_battery / 1e3;
  return report;
}

double Telemetry::silence_s(std::uint32_t id) const {
  const auto found = heard_s_.find(id);
  return now_s_ - (found == heard_s_.end() ? kLongAgoS : found->second);
}

}  // namespace flotilla::mavlink
