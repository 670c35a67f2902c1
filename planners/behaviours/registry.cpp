#include "planners/behaviours/registry.hpp"

namespace flotilla {
namespace {

struct BehaviourName {
  std::string operator()(const Hold& /*task*/) const { return "hold"; }
  std::string operator()(const FollowRoute& /*task*/) const { return "follow-route"; }
  std::string operator()(const TrackLevel& /*task*/) const { return "track-level"; }
  std::string operator()(const CustomTask& task) const { return task.behaviour; }
  std::string operator()(const Retire& /*task*/) const { return {}; }
};

}  // namespace

Result<std::unique_ptr<Behaviour>> make_behaviour(const Task& task,
                                                  const BehaviourContext& context) {
  if (std::holds_alternative<Retire>(task)) return nullptr;
  const std::string name = std::visit(BehaviourName{}, task);
  return FLOTILLA_TRY(BehaviourRegistry::find("behaviour", name))->make(task, context);
}

}  // namespace flotilla
