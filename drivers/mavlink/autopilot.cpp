#include "drivers/mavlink/autopilot.hpp"

namespace flotilla::mavlink {
namespace {

constexpr double kRetryS = 1;

struct Stream {
  std::uint32_t id;
  double period_s;
};

constexpr std::array kStreams = {
    Stream{GlobalPositionInt::kShape.id, 0.2}, Stream{GpsRawInt::kShape.id, 0.5},
    Stream{EkfStatusReport::kShape.id, 0.5},   Stream{SysStatus::kShape.id, 1},
    Stream{SystemTime::kShape.id, 1},          Stream{WaterDepth::kShape.id, 0.5},
    Stream{SimState::kShape.id, 0.2}};

}  // namespace

Autopilot::Autopilot(const pb::AutopilotSettings& settings, std::unique_ptr<Port> port,
                     const Clock& clock)
    : settings_(settings), port_(std::move(port)), clock_(clock), telemetry_(settings) {}

std::vector<CommandAck> Autopilot::listen() {
  const double now_s = clock_.monotonic_s();
  telemetry_.advance_to(now_s);
  std::vector<CommandAck> answers;
  port_state_ = port_->read().map([&](const std::vector<Chunk>& chunks) {
    for (const Chunk& chunk : chunks) {
      for (const Packet& packet : decoders_.at(chunk.source).feed(chunk.bytes)) {
        telemetry_.handle(packet, chunk.source);
        if (packet.system == settings_.system_id()) pass_on(packet, answers);
      }
    }
    ask_for_streams(now_s);
    ask_for_parameters(now_s);
  });
  return answers;
}

Readings Autopilot::readings_in(const Message& message) {
  if (const auto* named = std::get_if<NamedValueFloat>(&message))
    return {{named->name.str(), named->value}};
  const auto* sounding = std::get_if<WaterDepth>(&message);
  if (sounding == nullptr) return {};
  first_sounder_ = std::min(first_sounder_, sounding->id);
  if (sounding->healthy == 0) return {};
  // Numbered as its RNGFND parameters are.
  Readings readings = {{fmt::format("depth_{}", sounding->id + 1), sounding->distance}};
  if (sounding->id != first_sounder_) return readings;
  readings["depth"] = sounding->distance;
  // A sounder with no thermometer is reported as exactly 0.
  if (sounding->temperature != 0) readings["temperature"] = sounding->temperature;
  return readings;
}

void Autopilot::pass_on(const Packet& packet, std::vector<CommandAck>& answers) {
  if (const auto* answer = std::get_if<CommandAck>(&packet.message)) {
    const bool is_ours =
        answer->target_system == 0 || answer->target_system == settings_.own_system_id();
    if (is_ours && packet.component == kAutopilotComponent) answers.push_back(*answer);
  } else if (const auto* status = std::get_if<StatusText>(&packet.message)) {
    if (warning_listener_ && status->severity <= StatusText::kWarning)
      warning_listener_(printable(status->text.str()));
  } else if (const Readings readings = readings_in(packet.message);
             !readings.empty() && telemetry_.link()) {
    for (const auto& listener : reading_listeners_) listener(readings);
  }
}

/// Asking until the reports come also mends a reboot, and a ground station's change of rates.
/// Asking in doubt makes a second vehicle with the same id give its position, and so itself, away.
void Autopilot::ask_for_streams(double now_s) {
  if (now_s >= streams_asked_s_ + kRetryS) {
    streams_asked_s_ = now_s;
    for (const Stream& stream : kStreams) {
      if (stream.id == WaterDepth::kShape.id && reading_listeners_.empty()) continue;
      if (stream.id == SimState::kShape.id && !settings_.simulator()) continue;
      if (telemetry_.silence_s(stream.id) < 2.5 * stream.period_s && !telemetry_.doubts_sender())
        continue;
      command(CommandLong{.param1 = static_cast<float>(stream.id),
                          .param2 = static_cast<float>(stream.period_s * 1e6),
                          .command = CommandLong::kSetMessageInterval});
    }
  }
}

/// A few at a time, since ArduPilot drops the requests that overflow a short queue.
void Autopilot::ask_for_parameters(double now_s) {
  constexpr double kRereadS = 20;
  constexpr int kAtOnce = 5;
  if (telemetry_.silence_s(Heartbeat::kShape.id) > kRereadS) return;
  const bool settled = telemetry_.parameters().are_told() &&
                       telemetry_.parameters().failsafe_action() &&
                       (!settings_.require_failsafe() || telemetry_.failsafe());
  if (now_s >= parameters_asked_s_ + (settled ? kRereadS : kRetryS) &&
      parameters_asked_ == Parameters::kNames.size()) {
    parameters_asked_s_ = now_s;
    parameters_asked_ = 0;
  }
  for (int i = 0; i < kAtOnce && parameters_asked_ < Parameters::kNames.size(); ++i)
    command(ParamRequestRead{.param_id = Text<16>::of(Parameters::kNames.at(parameters_asked_++))});
}

void Autopilot::send(const Message& message) {
  const auto system = static_cast<std::uint8_t>(settings_.own_system_id());
  port_->write(encode({sequence_++, system, kOnboardComputerComponent, message}));
}

void Autopilot::on_readings(std::function<void(const Readings&)> listener) {
  reading_listeners_.push_back(std::move(listener));
}

void Autopilot::on_warning(std::function<void(const std::string&)> listener) {
  warning_listener_ = std::move(listener);
}

Result<> Autopilot::link() const {
  Result<> heard = telemetry_.link();
  return heard || port_state_ ? heard : in_context("the autopilot's port", port_state_);
}

double Autopilot::utc_s() const {
  const auto offset_s = telemetry_.utc_offset_s();
  return offset_s ? clock_.monotonic_s() + *offset_s : clock_.utc_s();
}

}  // namespace flotilla::mavlink
