#include "actors/boat/sensing/sensor_bank.hpp"

#include <cmath>

#include "messages/convert/convert.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {

SensorBank::SensorBank(std::string boat, int parameters, std::uint64_t first_request_id)
    : boat_(std::move(boat)), values_(parameters) {
  request_.set_id(first_request_id);
}

void SensorBank::attach(const std::string& address, std::uint64_t parameters, const Peer& peer) {
  if (drivers_.size() >= kMaxSensors && !drivers_.contains(address)) return;
  Driver& driver = drivers_[address];
  driver.peer = peer;
  driver.parameters = parameters;
}

std::uint64_t SensorBank::working() const {
  std::uint64_t parameters = 0;
  for (const auto& [address, driver] : drivers_)
    parameters |= driver.failed ? 0 : driver.parameters;
  return parameters;
}

std::string SensorBank::trouble() const {
  if (working() != 0) return {};
  if (drivers_.empty()) return "no sensor has attached";
  const auto& [address, driver] = *drivers_.begin();
  return fmt::format("sensor {} failed: {:.200}", address,
                     driver.failure.empty() ? "it does not answer" : driver.failure);
}

void SensorBank::begin(const ReadRequest& request, double now_s) {
  request_.set_id(request_.id() + 1);
  *request_.mutable_position() = to_message(request.position);
  request_.set_time_s(request.time_s);
  started_s_ = now_s;
  std::ranges::fill(values_, NAN);
  for (auto& [address, driver] : drivers_) {
    driver.answered = false;
    driver.ask_again_s = now_s;
  }
}

void SensorBank::receive(const std::string& address, const pb::ReadReply& reply) {
  const auto found = drivers_.find(address);
  if (found == drivers_.end() || reply.id() != request_.id()) return;
  Driver& driver = found->second;
  driver.failure = reply.failure();
  const std::size_t count = std::min<std::size_t>(values_.size(), reply.values_size());
  for (std::size_t i = 0; i < count; ++i) {
    const double value = reply.values(static_cast<int>(i));
    if ((driver.parameters >> i & 1) == 0 || !std::isfinite(value)) continue;
    values_[i] = value;
    driver.answered = true;
    driver.failed = false;
  }
}

std::optional<std::vector<double>> SensorBank::poll(double now_s, const Timing& timing,
                                                    Effects& effects) {
  const bool timed_out = started_s_ && now_s > *started_s_ + timing.sensor_timeout_s;
  bool waiting = false;
  for (auto& [address, driver] : drivers_) {
    if (driver.answered || (!started_s_ && !driver.failed)) continue;
    driver.failed |= timed_out;
    waiting |= !driver.failed;
    if (now_s < driver.ask_again_s) continue;
    driver.ask_again_s = now_s + (driver.failed ? timing.lease_s : timing.heartbeat_s);
    pb::Envelope ask = envelope(boat_, address);
    *ask.mutable_read_request() = request_;
    effects.send(std::move(ask), driver.peer);
  }
  if (!started_s_ || waiting) return {};
  started_s_.reset();
  return values_;
}

}  // namespace flotilla
