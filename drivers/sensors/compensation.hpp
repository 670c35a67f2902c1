#pragma once

#include <memory>
#include <span>
#include <string>

#include "drivers/sensors/real_sensor.hpp"

namespace flotilla {

/// Has the sensors that need the water's temperature take it from the one that measures
/// `parameter`, or if that is empty from one whose field or parameter is plainly a temperature.
/// Returns that thermometer; null if there is none, or no need of one.
Result<std::shared_ptr<RealSensor>> connect_thermometer(
    std::span<const std::shared_ptr<RealSensor>> sensors, const std::string& parameter);

}  // namespace flotilla
