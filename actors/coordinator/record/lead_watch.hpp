#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "messages/record/store.hpp"

namespace flotilla {

/// A standby's rule for taking over. The store counts a beat for each commit of the leader.
class LeadWatch {
 public:
  static constexpr double kPeriodS = 0.2;  ///< How often to look.

  /// Takes the count as just read. Returns whether the leader's tenure is surely over.
  bool has_lapsed(std::int64_t beat, double now_s) {
    if (std::exchange(beat_, beat) != beat) changed_s_ = now_s;
    return now_s > changed_s_ + kTakeOverS;
  }

 private:
  std::optional<std::int64_t> beat_;
  double changed_s_ = 0;
};

}  // namespace flotilla
