#pragma once

#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/point.hpp"
#include "core/result.hpp"
#include "drivers/mavlink/codec.hpp"
#include "drivers/mavlink/parameters.hpp"

namespace flotilla::mavlink {

inline constexpr double kLongAgoS = -std::numeric_limits<double>::infinity();

/// The latest message of its kind.
template <class T>
struct Heard {
  T message{};
  double at_s = kLongAgoS;
};

struct BatteryReport {
  std::optional<double> share;
  std::optional<double> volts;
};

/// What one ArduPilot Rover has said of itself, and how far that can be believed.
/// Each error says what is wrong and what to do about it.
class Telemetry {
 public:
  explicit Telemetry(pb::AutopilotSettings settings) : settings_(std::move(settings)) {}

  /// Call before `take` and before asking anything.
  void advance_to(double now_s) { now_s_ = now_s; }
  void handle(const Packet& packet, int source);

  /// Exactly one vehicle answers to the system id, and it is a Rover.
  [[nodiscard]] Result<> link() const;
  [[nodiscard]] Result<LonLat> fix() const;
  /// Whether the end of our heartbeats would stop the boat.
  [[nodiscard]] Result<> failsafe() const;
  /// It is armed and in HOLD, where the motors are off.
  [[nodiscard]] bool is_adrift() const;
  /// It is armed and in GUIDED, so the pilot has handed it over.
  [[nodiscard]] Result<> control() const;

  [[nodiscard]] bool is_armed() const;
  /// As last heard, however long ago.
  [[nodiscard]] bool was_guided() const;
  [[nodiscard]] const GpsRawInt& gps() const { return gps_.message; }
  [[nodiscard]] double heading_rad() const { return heading_rad_; }
  /// Over the ground, along the heading.
  [[nodiscard]] double forward_mps() const;
  /// Summed from velocity, so a jump in the fix adds nothing; an outage adds the straight line.
  [[nodiscard]] double travelled_m() const { return travelled_m_; }
  [[nodiscard]] BatteryReport battery() const;
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  /// Where a simulated autopilot says that it really is. A real one never does.
  [[nodiscard]] Result<LonLat> true_position() const;
  /// GPS time less the monotonic clock.
  [[nodiscard]] std::optional<double> utc_offset_s() const { return utc_offset_s_; }
  /// Packets have lately come out of sequence, as they do from two senders.
  [[nodiscard]] bool doubts_sender() const { return now_s_ < out_of_sequence_s_ + 1; }
  /// For how long no message with that id has come.
  [[nodiscard]] double silence_s(std::uint32_t id) const;

 private:
  void judge_sender(std::uint8_t sequence, int source);
  void handle_own(const Message& message);
  void take_heartbeat(const Heartbeat& heartbeat);
  void take_text(const StatusText& status);
  void take_position(const GlobalPositionInt& position);
  /// Whether the position follows on from the last, as one from the same, running autopilot would.
  bool judge_continuity(const GlobalPositionInt& position);
  void note_break();
  /// A reboot or another vehicle. Which of them shows in whether it happens again.
  void note_restart();
  [[nodiscard]] bool has_twin() const;
  [[nodiscard]] Result<> receiver() const;
  [[nodiscard]] Result<> filter() const;

  pb::AutopilotSettings settings_;
  double now_s_ = 0;
  std::map<std::uint32_t, double> heard_s_;
  Heard<Heartbeat> heartbeat_;
  Heard<SysStatus> status_;
  Heard<GpsRawInt> gps_;
  Heard<EkfStatusReport> filter_;
  Heard<GlobalPositionInt> position_;
  std::optional<int> source_;
  std::uint8_t sequence_ = 0;
  double out_of_sequence_s_ = kLongAgoS;
  Parameters parameters_;
  Heard<SimState> truth_;
  Heard<std::string> failsafe_text_;
  std::string takeover_cause_;  ///< The failsafe that came with the latest change of mode.
  double mode_changed_s_ = kLongAgoS;
  std::optional<double> signed_since_s_;
  std::optional<double> utc_offset_s_;

  std::optional<LonLat> last_fix_;
  bool fix_is_latest_ = false;  ///< `last_fix_` is from `position_`.
  double heading_rad_ = 0;
  double travelled_m_ = 0;

  std::deque<double> breaks_s_;  ///< When the latest few packets came that did not follow on.
  double restarted_s_ = kLongAgoS;
  double rival_s_ = kLongAgoS;  ///< When another station last used our own system id.
  std::set<int> other_vehicles_;
};

}  // namespace flotilla::mavlink
