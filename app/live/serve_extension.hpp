#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "actors/runtime/rpc_client.hpp"
#include "app/command.hpp"
#include "app/shell/interrupts.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

struct LiveMission {
  std::shared_ptr<const Scenario> scenario;
  std::filesystem::path folder;  ///< Its mission.db may be opened for reading.
  RpcClient& rpc;
  bool until_home = false;
  bool coordinator_is_simulated = false;  ///< So that faults may strike it.
};

/// Something that runs beside the live coordinator on threads of its own, until it is destroyed.
class ServeExtension {
 public:
  virtual ~ServeExtension() = default;
  virtual Result<> start(const LiveMission& mission) = 0;
  /// The coordinator has stopped. It must let go of `rpc` and of mission.db.
  virtual void stop() = 0;
  /// The outputs are written. It may keep the process alive, until it is interrupted.
  virtual void conclude(const std::string& summary, const Interrupted& interrupted) = 0;
};

struct ServeExtensionEntry {
  std::string name;
  /// Checks its flags and takes its port, before anything is written. Null if it is not wanted.
  std::function<Result<std::unique_ptr<ServeExtension>>(const Arguments&)> open;
};

using ServeExtensionRegistry = Registry<ServeExtensionEntry>;

}  // namespace flotilla
