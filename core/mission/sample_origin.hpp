#pragma once

#include <string>

namespace flotilla {

/// How a sample came to be taken.
enum class SampleOrigin {
  kStop,      ///< A vehicle stopped for it. Only these count against `max_samples`.
  kUnderWay,  ///< A vehicle took it in passing.
  kStation,   ///< A sensor that stays at its launch took it.
  kEarlier,   ///< It dates from before the mission.
};

/// The journal under which samples from before the mission are stored.
inline constexpr const char* kEarlierJournal = "earlier";

/// The source under which a table's samples are stored. No boat's name has a '/'.
inline std::string earlier_source(const std::string& table, bool calibration) {
  return (calibration ? "calibration/" : "earlier/") + table;
}

inline bool is_calibration_table(const std::string& source) {
  return source.starts_with(earlier_source("", true));
}

}  // namespace flotilla
