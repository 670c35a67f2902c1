#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/sensor.hpp"
#include "drivers/mavlink/telemetry.hpp"
#include "drivers/serial/port.hpp"

namespace flotilla::mavlink {

/// The conversation with an autopilot. By itself it only listens and asks for reports, so it
/// neither moves the boat nor feeds its failsafe. It is also a clock that keeps GPS time, since a
/// small computer afloat seldom knows the date.
class Autopilot final : public Clock {
 public:
  Autopilot(const pb::AutopilotSettings& settings, std::unique_ptr<Port> port, const Clock& clock);

  /// Reads what has come, and asks for what has not. Returns the answers to our commands.
  std::vector<CommandAck> listen();
  void send(const Message& message);
  /// Fills in the autopilot as the target.
  template <class T>
  void command(T message) {
    message.target_system = settings_.system_id();
    message.target_component = kAutopilotComponent;
    send(message);
  }

  /// Named values from any component of the vehicle, and its sounders' values: `depth` and
  /// `temperature` from the first, and `depth_2` and so on from further range finders.
  void on_readings(std::function<void(const Readings&)> listener);
  /// The autopilot's warnings.
  void on_warning(std::function<void(const std::string&)> listener);

  /// As `Telemetry::link`, with the port's own trouble where it has any.
  [[nodiscard]] Result<> link() const;
  [[nodiscard]] bool has_port() const { return port_state_.has_value(); }
  [[nodiscard]] const Telemetry& telemetry() const { return telemetry_; }
  [[nodiscard]] const pb::AutopilotSettings& settings() const { return settings_; }

  [[nodiscard]] double monotonic_s() const override { return clock_.monotonic_s(); }
  [[nodiscard]] double utc_s() const override;

 private:
  void pass_on(const Packet& packet, std::vector<CommandAck>& answers);
  Readings readings_in(const Message& message);
  void ask_for_streams(double now_s);
  void ask_for_parameters(double now_s);

  pb::AutopilotSettings settings_;
  std::unique_ptr<Port> port_;
  const Clock& clock_;
  Result<> port_state_;
  std::array<Decoder, Port::kMaxSources> decoders_;
  Telemetry telemetry_;
  std::uint8_t sequence_ = 0;
  double streams_asked_s_ = kLongAgoS;
  double parameters_asked_s_ = kLongAgoS;  ///< When the latest round of questions began.
  std::size_t parameters_asked_ = Parameters::kNames.size();  ///< In that round.
  std::uint8_t first_sounder_ = UINT8_MAX;
  std::vector<std::function<void(const Readings&)>> reading_listeners_;
  std::function<void(const std::string&)> warning_listener_;
};

}  // namespace flotilla::mavlink
