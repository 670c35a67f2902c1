#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/behaviour.hpp"
#include "core/registry.hpp"
#include "core/task.hpp"

namespace flotilla {

/// A behaviour adds itself with `const BehaviourRegistry::Add kAdded({...});`, and a planner asks
/// for it with a CustomTask of its name.
struct BehaviourEntry {
  std::string name;
  /// Checks the task, and fails with the cause if this boat cannot do it. The context outlives it.
  std::function<Result<std::unique_ptr<Behaviour>>(const Task&, const BehaviourContext&)> make;
};

using BehaviourRegistry = Registry<BehaviourEntry>;

/// The task as the type that a built-in behaviour takes. A CustomTask of its name has no such type.
template <class Kind>
Result<Kind> task_as(const Task& task) {
  if (const auto* typed = std::get_if<Kind>(&task)) return *typed;
  return invalid("a built-in behaviour cannot be asked for by name");
}

/// Null for Retire, which is the boat's own business.
Result<std::unique_ptr<Behaviour>> make_behaviour(const Task& task,
                                                  const BehaviourContext& context);

}  // namespace flotilla
