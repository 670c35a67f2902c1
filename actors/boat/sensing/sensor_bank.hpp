#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actors/runtime/machine.hpp"
#include "actors/runtime/timing.hpp"
#include "core/sensor.hpp"

namespace flotilla {

/// A boat's view of its sensor drivers: which work, and the measurement that is under way.
class SensorBank {
 public:
  static constexpr std::size_t kMaxSensors = 64;

  SensorBank(std::string boat, int parameters, std::uint64_t first_request_id);

  /// Bit i of `parameters` is set if the driver measures parameter i.
  void attach(const std::string& address, std::uint64_t parameters, const Peer& peer = {});
  /// The parameters of the drivers that have not failed.
  [[nodiscard]] std::uint64_t working() const;
  [[nodiscard]] std::string trouble() const;

  void begin(const ReadRequest& request, double now_s);
  void cancel() { started_s_.reset(); }
  [[nodiscard]] bool measuring() const { return started_s_.has_value(); }
  void receive(const std::string& address, const pb::ReadReply& reply);

  /// Sends and repeats requests, and now and then tries failed drivers again. Returns the values
  /// once every working driver has answered or timed out; NaN where there are none.
  std::optional<std::vector<double>> poll(double now_s, const Timing& timing, Effects& effects);

 private:
  struct Driver {
    Peer peer;
    std::uint64_t parameters = 0;
    bool answered = false;
    bool failed = false;
    std::string failure = {};
    double ask_again_s = 0;
  };

  std::string boat_;
  std::map<std::string, Driver> drivers_;
  pb::ReadRequest request_;
  std::optional<double> started_s_;
  std::vector<double> values_;
};

}  // namespace flotilla
