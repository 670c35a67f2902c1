#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "actors/runtime/rpc_client.hpp"
#include "app/command.hpp"
#include "messages/scenario.hpp"

namespace flotilla {

struct LiveMission {
  std::shared_ptr<const Scenario> scenario;
  std::filesystem::path folder;  ///< Its mission.db may be opened for reading.
  RpcClient& rpc;
};

/// Something that runs beside the live coordinator on threads of its own, until it is destroyed.
class ServeExtension {
 public:
  virtual ~ServeExtension() = default;
  virtual Result<> start(const LiveMission& mission) = 0;
};

struct ServeExtensionEntry {
  std::string name;
  /// Checks its flags and takes its port, before anything is written. Null if it is not wanted.
  std::function<Result<std::unique_ptr<ServeExtension>>(const Arguments&)> open;
};

using ServeExtensionRegistry = Registry<ServeExtensionEntry>;

}  // namespace flotilla
