#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "app/reporter.hpp"
#include "app/verdict/verdict.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla::simulate {

struct Request {
  pb::Mission mission;
  std::string mission_file = {};  ///< Where it came from, for errors to name.
  /// Gets mission.db and every output. Without one nothing is written.
  std::optional<std::filesystem::path> folder = {};
  bool overwrite = false;
  NoteSink note = Reporter().note;
  /// Called every virtual minute, as a mission's length is not known beforehand.
  std::function<void(double time_s, double travelled_m)> on_progress = {};
  std::stop_token stop = {};  ///< Makes the mission fail where it is.
};

struct Outcome {
  Scenario scenario;  ///< The mission, with its defaults filled in.
  pb::Record record;
  std::string summary = {};  ///< Of the outputs that were written, as plain text.
  Verdict verdict = {};      ///< On the mission's `[expect]`, if it was given a folder.
};

/// Simulates a whole mission in virtual time. Nothing is written unless the mission can run.
Result<Outcome> run(const Request& request);

}  // namespace flotilla::simulate
