#include "actors/boat/sensing/sensor_driver.hpp"

#include <cmath>

#include "messages/convert/convert.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

constexpr double kPollPeriodS = 0.1;
constexpr double kAnnouncePeriodS = 0.2;

std::string address_of(const SensorDriver::Setup& setup) { return setup.boat + "/" + setup.name; }

}  // namespace

ActorSpec SensorDriver::actor(const Setup& setup, const std::shared_ptr<Sensor>& sensor) {
  return {address_of(setup), [=]() -> Result<std::unique_ptr<Machine>> {
            return std::make_unique<SensorDriver>(setup, sensor);
          }};
}

bool SensorDriver::may_send(const pb::Envelope& envelope) {
  return envelope.has_spec_request() ||
         ((envelope.has_sensor_hello() || envelope.has_read_reply()) &&
          envelope.from().starts_with(envelope.to() + "/"));
}

SensorDriver::SensorDriver(const Setup& setup, std::shared_ptr<Sensor> sensor)
    : to_boat_(envelope(address_of(setup), setup.boat)),
      announce_(setup.announce),
      sensor_(std::move(sensor)) {
  for (const auto& parameter : setup.scenario->mission.parameters())
    parameters_.push_back(parameter.name());
}

void SensorDriver::wake(double now_s, Effects& effects) {
  if (announce_ && now_s >= announce_s_) {
    pb::Envelope hello = to_boat_;
    hello.mutable_sensor_hello()->set_parameters(*announce_);
    effects.send(std::move(hello));
    announce_s_ = now_s + kAnnouncePeriodS;
  }
  if (announce_) effects.wake_at(announce_s_);
  if (measuring_) poll(now_s, effects);
}

void SensorDriver::receive(Message& message, double now_s, Effects& effects) {
  if (!message.envelope.has_read_request()) return;
  const pb::ReadRequest& request = message.envelope.read_request();
  if (request.id() != reply_.id() || reply_.has_failure()) {
    reply_.Clear();
    reply_.set_id(request.id());
    sensor_->start({from_message(request.position()), request.time_s()});
    measuring_ = true;
  }
  poll(now_s, effects);
}

void SensorDriver::poll(double now_s, Effects& effects) {
  if (measuring_) {
    const auto outcome = sensor_->poll();
    if (!outcome) return effects.wake_at(now_s + kPollPeriodS);
    measuring_ = false;
    if (!*outcome || (*outcome)->empty()) {
      reply_.set_failure(*outcome ? "no readings"
                                  : fmt::format("{:.200}", outcome->error().message));
    } else {
      for (const std::string& name : parameters_) {
        const auto found = (*outcome)->find(name);
        reply_.add_values(found == (*outcome)->end() ? NAN : found->second);
      }
    }
  }
  pb::Envelope answer = to_boat_;
  *answer.mutable_read_reply() = reply_;
  effects.send(std::move(answer));
}

}  // namespace flotilla
