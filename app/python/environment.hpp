#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "core/point.hpp"

namespace flotilla::python {

/// A simulated mission that pauses at each boat's turn, for a policy to learn from.
class Environment {
 public:
  struct Settings {
    Arguments mission;  ///< As for `flotilla run`.
    std::uint32_t cells = 0;
    std::uint32_t boats = 0;
    double step_m = 0;
    bool draws_faults = false;  ///< Those of `flotilla chaos`, besides the mission's own.
  };

  struct Step {
    std::vector<float> observation;
    /// The map's root mean square error in standard deviations of the true field, averaged over
    /// the parameters.
    double error = 0;
    double time_s = 0;
    std::size_t samples = 0;
    std::string boat;  ///< Whose turn it is; empty once the mission has ended.
  };

  /// Reads the mission's files, once for all episodes.
  static Result<std::unique_ptr<Environment>> open(const Settings& settings);
  virtual ~Environment() = default;

  [[nodiscard]] virtual std::size_t parameters() const = 0;
  /// The lines for the user that reading the files gave.
  [[nodiscard]] virtual const std::string& notes() const = 0;

  /// Starts the mission of that seed.
  virtual Result<Step> reset(std::uint64_t seed) = 0;
  virtual Result<Step> step(Point move) = 0;
};

}  // namespace flotilla::python
