#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/options.hpp"

namespace flotilla::compare {

/// A mission key and the values that it takes in turn.
struct Axis {
  std::string key;
  std::vector<std::string> values;
};

struct Setting {
  std::string key;
  std::string value;
};

/// One value of each axis.
using Case = std::vector<Setting>;

/// Which trials an experiment has: every case, with every planner, on every seed.
struct Design {
  std::string fingerprint;            ///< Of all that its trials have in common.
  std::vector<std::string> planners;  ///< As typed. The first is the baseline.
  std::vector<Axis> axes;
  std::uint64_t first_seed = 1;
  std::uint64_t seeds = 1;
  std::string shared_model;

  // For the report.
  /// The first of these that every planner has names the winner.
  std::vector<std::string> scores = {"r2"};
  std::string setup = {};     ///< The place and the fleet, in a sentence.
  std::string settings = {};  ///< The mission file, with the flags applied.
  bool matches_stops = false;

  /// The last axis changes fastest. With no axes there is one case, which is empty.
  [[nodiscard]] std::vector<Case> cases() const;
};

/// Fails on a repeated planner, key or value, or on too many trials.
Result<> check(const Design& design);

/// "a,b,c"
Result<std::vector<std::string>> parse_list(std::string_view text);

/// "key=a,b,c"
Result<Axis> parse_axis(std::string_view text);

/// "name", or "name:option=value:option=value".
Result<Choice> parse_choice(std::string_view text);

std::string label_of(const Case& settings);

struct Shard {
  std::uint64_t number = 1;
  std::uint64_t count = 1;
};

/// Fails unless the number is from 1 to the count.
Result<> check(const Shard& shard);

/// "I/N", counting from 1.
Result<Shard> parse_shard(std::string_view text);

}  // namespace flotilla::compare
