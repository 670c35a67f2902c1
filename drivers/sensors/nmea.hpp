#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/point.hpp"
#include "core/result.hpp"

/// NMEA 0183 sentences, as gpsd's "NMEA Revealed" describes them.
namespace flotilla::nmea {

/// A view of one sentence, such as "$SDDPT,1.85,0.20,*75".
class Sentence {
 public:
  /// Fails on a wrong checksum, but not on a missing one.
  static Result<Sentence> parse(std::string_view text);

  [[nodiscard]] bool has_checksum() const { return has_checksum_; }
  /// The talker and the type, as in "SDDPT".
  [[nodiscard]] std::string_view address() const { return fields_[0]; }
  /// As in "DPT"; empty for a maker's own sentence.
  [[nodiscard]] std::string_view type() const;
  /// From 1, and empty past the last.
  [[nodiscard]] std::string_view field(std::size_t number) const;
  [[nodiscard]] std::size_t field_count() const { return fields_.size() - 1; }

 private:
  std::vector<std::string_view> fields_;
  bool has_checksum_ = false;
};

struct Reading {
  std::string name;
  double value = 0;  ///< NaN if the field is empty. A sounder that has lost the bottom may send 0.
};

/// `depth` (m below the transducer), `water_depth` (m below the surface) and `temperature` (°C),
/// from DPT, DBT, DBS and MTW; `speed` (knots over ground) from RMC; and XDR's named transducers.
std::vector<Reading> readings_in(const Sentence& sentence);

/// What RMC, GGA, GLL, GNS and ZDA say of place and time.
struct Navigation {
  bool is_fix_report = false;
  std::optional<Point> position = {};  ///< Longitude and latitude, unless the fix is not valid.
  std::optional<double> clock_s = {};  ///< Since midnight UTC.
  std::optional<int> day = {};         ///< Since 1970.
};
Navigation navigation_in(const Sentence& sentence);

}  // namespace flotilla::nmea
