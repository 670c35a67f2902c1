#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"

namespace flotilla {

/// What the numbers of a CF time variable mean.
struct CfClock {
  double zero_s = 0;  ///< Since 1970.
  double unit_s = 1;

  [[nodiscard]] double seconds(double value) const { return zero_s + unit_s * value; }
};
/// From units such as "days since 1950-01-01 00:00:00 UTC", in the Gregorian calendar.
std::optional<CfClock> cf_clock(const std::string& units);

/// The numeric variables of a NetCDF file's root group.
class NetCdfFile {
 public:
  struct Dimension {
    std::string name;
    std::size_t size = 0;
    bool operator==(const Dimension&) const = default;
  };
  struct Variable {
    std::string name;
    std::string standard_name;
    std::string units;
    std::vector<Dimension> dimensions = {};  ///< The last varies fastest.
    std::size_t size = 1;
    int least_bytes = 1;  ///< Of an element, as it is stored.
    bool is_single_precision = false;
  };

  static Result<NetCdfFile> open(const std::filesystem::path& file);

  /// Those that have at least one element.
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  /// Unpacked, with NaN for a fill value and for one outside the valid range.
  [[nodiscard]] Result<std::vector<double>> read(const Variable& variable) const;

 private:
  struct Handles;
  std::shared_ptr<const Handles> handles_;
  std::vector<Variable> variables_;
};

}  // namespace flotilla
