#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/runtime/host.hpp"
#include "core/sensor.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Answers its boat's read requests from one sensor.
class SensorDriver final : public Machine {
 public:
  struct Setup {
    std::string boat;
    std::string name;
    std::shared_ptr<const Scenario> scenario;
    /// In a process of its own: announce these parameters to the boat, at every heartbeat.
    std::optional<std::uint64_t> announce = {};
  };

  static ActorSpec actor(const Setup& setup, const std::shared_ptr<Sensor>& sensor);
  /// Whether a driver in another process may send this to a boat.
  static bool may_send(const pb::Envelope& envelope);

  SensorDriver(const Setup& setup, std::shared_ptr<Sensor> sensor);

  void wake(double now_s, Effects& effects) override;
  void receive(Message& message, double now_s, Effects& effects) override;

 private:
  void poll(double now_s, Effects& effects);

  pb::Envelope to_boat_;
  std::vector<std::string> parameters_;
  std::optional<std::uint64_t> announce_;
  std::shared_ptr<Sensor> sensor_;
  double announce_s_ = 0;
  bool measuring_ = false;
  pb::ReadReply reply_;  ///< To the latest request, so that a repeat gets the same reading.
};

}  // namespace flotilla
