#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/sensor.hpp"

namespace flotilla {

/// How one kind of instrument talks in lines of text. No I/O.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// Forgets what it has learnt, as the instrument may have been swapped or reset since.
  /// Returns what to send before any request.
  virtual std::string greet() { return {}; }
  /// What to send so that its readings allow for the water's temperature; empty if it cannot.
  virtual std::string compensate(double /*celsius*/) { return {}; }
  /// What to send for the next reply; empty if the instrument speaks unasked.
  [[nodiscard]] virtual std::string request() const { return {}; }
  /// A reply's values by field; nothing for a line that is no reply, such as an echo; or what is
  /// wrong with it.
  virtual std::optional<Result<Readings>> parse(std::string_view line) = 0;
  /// The name under which `parse` gives the field that the user calls `name`.
  [[nodiscard]] virtual Result<std::string> find_field(const std::string& name) const = 0;
};

/// Each reply must match one of `patterns` whole. In "T={temp};pH={ph}", a name in braces is a
/// number, `{}` is any text, and the rest stands for itself.
Result<std::unique_ptr<Dialect>> line_dialect(std::string request,
                                              const std::vector<std::string>& patterns);
/// Atlas Scientific EZO circuits in UART mode, whose replies match `patterns` likewise.
Result<std::unique_ptr<Dialect>> ezo_dialect(std::string request,
                                             const std::vector<std::string>& patterns);
/// NMEA 0183 sounders and thermometers: DPT, DBT and MTW.
std::unique_ptr<Dialect> nmea_dialect();
/// YSI EXO sondes, through the RS-232 side of the DCP signal output adapter.
std::unique_ptr<Dialect> exo_dialect();

}  // namespace flotilla
