#include "messages/mission/planner_command.hpp"

namespace flotilla {
namespace {

constexpr const char* kOption = "command";

}  // namespace

bool has_planner_command(const pb::Mission& mission) {
  return mission.planner().options().contains(kOption);
}

std::optional<std::string> take_planner_command(pb::Mission& mission) {
  if (!has_planner_command(mission)) return {};
  auto& options = *mission.mutable_planner()->mutable_options();
  std::string command = options.at(kOption);
  options.erase(kOption);
  return command;
}

void set_planner_command(const std::string& command, pb::Mission& mission) {
  (*mission.mutable_planner()->mutable_options())[kOption] = command;
}

}  // namespace flotilla
