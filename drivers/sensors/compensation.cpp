#include "drivers/sensors/compensation.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/options.hpp"

namespace flotilla {
namespace {

using Settings = pb::SensorSettings;

bool is_water_temperature(const Settings& sensor, const Settings::Value& value) {
  constexpr std::array kNames = {"temperature", "temperature_c",     "temp",
                                 "temp_c",      "water_temperature", "water_temperature_c",
                                 "water_temp",  "water_temp_c"};
  constexpr const char* kExoCode = "1";
  std::string name = value.parameter();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return std::ranges::count(kNames, name) > 0 ||
         value.field() == (sensor.kind() == Settings::EXO ? kExoCode : "temperature");
}

}  // namespace

Result<std::shared_ptr<RealSensor>> connect_thermometer(
    std::span<const std::shared_ptr<RealSensor>> sensors, const std::string& parameter) {
  std::vector<std::string> measured;
  for (const auto& thermometer : sensors) {
    const Settings& settings = thermometer->settings();
    for (const Settings::Value& value : settings.values()) {
      measured.push_back(value.parameter());
      if (parameter.empty() ? !is_water_temperature(settings, value)
                            : value.parameter() != parameter)
        continue;
      const auto temperature = thermometer->serve_as_thermometer(value.parameter());
      bool needed = false;
      for (const auto& sensor : sensors) {
        if (!sensor->needs_temperature()) continue;
        sensor->compensate_with(temperature);
        needed = true;
      }
      return needed ? thermometer : nullptr;
    }
  }
  if (parameter.empty()) return nullptr;
  return unknown_name("parameter", parameter, measured);
}

}  // namespace flotilla
