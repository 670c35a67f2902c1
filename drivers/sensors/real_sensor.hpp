#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "drivers/sensors/instrument.hpp"
#include "drivers/sensors/water_temperature.hpp"
#include "messages/onboard.pb.h"

namespace flotilla {

/// Turns an instrument's replies into one measurement: it lets the probe settle, then calibrates,
/// screens and averages. A value that is rejected is left out.
class RealSensor final : public Sensor {
 public:
  /// Each of the settings' values must name its field as the instrument does.
  RealSensor(pb::SensorSettings settings, std::shared_ptr<Instrument> instrument,
             const Clock& clock);

  void start(const ReadRequest& request) override;
  std::optional<Result<Readings>> poll() override;

  /// From now on its readings of that parameter, in °C, are kept in the result.
  std::shared_ptr<const WaterTemperature> serve_as_thermometer(const std::string& parameter);
  /// Whether its instrument should be told the water's temperature.
  [[nodiscard]] bool needs_temperature() const;
  /// From now on it gives only compensated readings.
  void compensate_with(std::shared_ptr<const WaterTemperature> temperature);

  [[nodiscard]] const pb::SensorSettings& settings() const { return settings_; }
  /// A measurement has its outcome within this time.
  [[nodiscard]] double longest_s() const;
  /// Why the latest measurement lacks that value, which is counted from 0.
  [[nodiscard]] std::string why_missing(int value) const;

 private:
  struct Tally {
    std::vector<double> accepted;
    std::size_t replies = 0;
    std::string rejection;
  };

  [[nodiscard]] double settle_s() const;
  void take(const Readings& raw);
  [[nodiscard]] bool has_enough() const;
  [[nodiscard]] Result<Readings> outcome() const;

  pb::SensorSettings settings_;
  std::shared_ptr<Instrument> instrument_;
  const Clock& clock_;
  double started_s_ = 0;
  double plugged_in_s_ = 0;  ///< When its line was last up.
  bool settled_ = false;
  std::vector<Tally> tallies_;
  std::string complaint_;
  std::shared_ptr<const WaterTemperature> compensation_;
  std::shared_ptr<WaterTemperature> measured_temperature_;
  std::string temperature_parameter_;
};

/// Signs an instrument up for the values that come through the autopilot.
using Subscribe = std::function<void(std::function<void(const Readings&)>)>;

/// Checks the settings and fills in their defaults. The instrument need not be plugged in yet.
Result<std::shared_ptr<RealSensor>> open_sensor(pb::SensorSettings settings, const Clock& clock,
                                                const Subscribe& subscribe);

}  // namespace flotilla
