#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/result.hpp"

namespace flotilla {
struct PlannerOutputs;
}

namespace flotilla::compare {

/// What a measure means. One that can be better or worse is a score, by which planners are judged.
struct MeasureInfo {
  enum class Kind : std::uint8_t {
    kDescriptive,  ///< Neither more nor less is better.
    kR2,           ///< More is better, and 1 less it is an error.
    kError,        ///< Less is better, and it is never negative.
    kShare,        ///< More is better, from 0 to 1.
    kCost,         ///< Less is better, and it is never negative, but it is no error.
  };

  std::string name;
  Kind kind = Kind::kDescriptive;
  std::string definition = {};
  /// Whether it is the score for a planner with those outputs. The default is R².
  std::function<bool(const PlannerOutputs&)> is_aim_of = {};

  [[nodiscard]] bool is_score() const { return kind != Kind::kDescriptive; }
  [[nodiscard]] bool is_more_better() const { return kind == Kind::kR2 || kind == Kind::kShare; }
  [[nodiscard]] bool has_error() const { return kind == Kind::kR2 || kind == Kind::kError; }
  [[nodiscard]] double error(double value) const { return kind == Kind::kR2 ? 1 - value : value; }
  [[nodiscard]] double least() const { return kind == Kind::kR2 ? -HUGE_VAL : 0; }
  [[nodiscard]] double most() const { return is_more_better() ? 1 : HUGE_VAL; }
};

/// Those that the scorers and the trials describe.
std::vector<MeasureInfo> described_measures();

/// Descriptive, with no definition, if nothing describes it.
MeasureInfo describe_measure(const std::string& name);

/// Fails unless planners can be judged by it.
Result<> check_is_score(const std::string& name);

}  // namespace flotilla::compare
