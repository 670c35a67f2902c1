#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/live/serve_extension.hpp"
#include "app/reporter.hpp"
#include "app/shell/interrupts.hpp"
#include "app/verdict/verdict.hpp"
#include "messages/record.pb.h"
#include "sim/chaos/violation.hpp"

namespace flotilla::live {

using Extensions = std::vector<std::unique_ptr<ServeExtension>>;

struct Request {
  pb::Mission mission;            ///< To resume one, any of its settings or none.
  std::string mission_file = {};  ///< Where it came from, for errors to name.
  std::filesystem::path folder = {};
  std::string listen_url = {};
  std::optional<std::filesystem::path> keys = {};
  std::optional<double> time_scale = {};
  bool simulate = false;  ///< Faults may strike the coordinator.
  bool until_home = false;
  /// Of a PostgreSQL database; else the store is the folder's mission.db.
  std::string store_url = {};
  /// Rebuild the mission from its boats: the one of this id, or if that is empty the only one.
  std::optional<std::string> recover = {};
  std::string boat_program = {};  ///< A command that runs each hosted boat.
  /// Searched for the journals of boats in other processes, to compare with the store.
  std::vector<std::filesystem::path> journal_folders = {};

  Interrupted interrupted = [] { return false; };
  /// Called before anything is written, so that it may still refuse.
  std::function<Result<Extensions>()> open_extensions = {};
  std::function<void(const pb::Event&)> on_event = {};
  NoteSink note = Reporter().note;
};

struct Outcome {
  std::string summary;  ///< For the terminal.
  /// Why the mission failed, if it did. Its outputs are written all the same.
  Result<> ending = {};
  Verdict verdict = {};  ///< Empty unless it finished in this call.
  std::vector<Violation> violations = {};
  pb::Record record = {};
  Extensions extensions = {};  ///< Those that ran. They are stopped, and yet to be concluded.
};

/// Runs the live coordinator until its mission ends or it is interrupted.
Result<Outcome> serve(const Request& request);

}  // namespace flotilla::live
