#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/parameter_traits.hpp"
#include "core/sample.hpp"

namespace flotilla {

class WaterMap;

/// Why a reading is kept out of the model. It always stays in the record.
enum class ReadingFlag : std::uint8_t { kGood, kStuck, kSpike, kDrift };

/// As in samples.csv. Empty for a good reading.
std::string_view flag_name(ReadingFlag flag);

/// A systematic error of one sensor, which is taken off its readings.
struct SensorError {
  enum class Kind : std::uint8_t { kOffset, kDrift, kLag };

  Kind kind = Kind::kOffset;
  std::string source;
  double from_s = -HUGE_VAL;  ///< It affects the readings from this time,
  double until_s = HUGE_VAL;  ///< and before this one.
  /// At time t the sensor reads high by offset + rate_per_s * (t - from_s).
  double offset = 0;
  double rate_per_s = 0;
  double lag_s = 0;
  bool is_delay = false;  ///< The lag is a plain delay, as in a hose, not a first-order response.

  [[nodiscard]] std::string_view kind_name() const;
  /// Such as "reads 0.5 high" or "lags by 40 s".
  [[nodiscard]] std::string text() const;
};

/// The systematic errors of a fleet's sensors for one parameter.
struct SensorCalibration {
  std::vector<SensorError> errors;
  /// Of what the corrections leave open, such as which of two sensors that differ is right.
  double correction_sd = 0;
  /// Of surprises at the ends of tracks, which are mapped but may be the start of a fault.
  double doubt_sd = 0;
  std::size_t readings = 0;  ///< How many it rests on.
  /// The sources that differ from the others, whether or not the water could be the cause.
  std::vector<std::string> suspects;

  /// What a map's deviation must allow for.
  [[nodiscard]] double systematic_sd() const { return std::hypot(correction_sd, doubt_sd); }
};

struct ScreeningOptions {
  bool enabled = true;  ///< If not, every reading is good as it is.
  /// Whether the times are real. If not, they only order the readings, and no error changes.
  bool has_times = true;
  bool field_changes = false;
  /// Whether to flag a lone surprise that nothing bears out, as a mission does until a boat has
  /// checked it. If not, only a sensor that keeps spiking loses readings as spikes.
  bool flags_lone_surprises = true;
  /// If given, sensors are not compared across land.
  const WaterMap* water = nullptr;
  /// Directions are not screened, nor are readings below a limit of detection.
  ParameterTraits traits = {};
};

struct Screening {
  std::vector<ReadingFlag> flags;  ///< One a sample, good where it is NaN.
  std::vector<double> values;      ///< One a sample: corrected, or NaN where flagged.
  SensorCalibration calibration;
  /// The samples flagged as spikes whose sensor is not known to spike. Each may be a hot spot.
  std::vector<std::size_t> lone_surprises;
};

/// Judges one parameter's readings against each other. A hot spot that nearby readings bear out is
/// good, and a later sample may change an earlier verdict. Each source's samples must be in order
/// of time. The cost grows about as their number. `earlier`, from a prefix of the same samples, is
/// used again until they have grown by half.
Screening screen_readings(std::span<const Sample> samples, std::size_t parameter,
                          const ScreeningOptions& options = {},
                          const SensorCalibration* earlier = nullptr);

}  // namespace flotilla
