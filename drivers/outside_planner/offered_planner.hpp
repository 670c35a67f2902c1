#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/planner.hpp"

namespace flotilla {

/// While this exists, `planner.function` can name a planner that lives in this process, such as a
/// Python function. Any thread may offer or make one.
class OfferedPlanner {
 public:
  using Make = std::function<std::unique_ptr<Planner>()>;

  OfferedPlanner(const std::string& name, const Make& make);
  ~OfferedPlanner();
  OfferedPlanner(const OfferedPlanner&) = delete;
  OfferedPlanner& operator=(const OfferedPlanner&) = delete;

  /// As it was given, with a number after it if that was taken.
  [[nodiscard]] const std::string& name() const { return name_; }

  static Result<std::unique_ptr<Planner>> make(const std::string& name);

 private:
  std::string name_;
};

}  // namespace flotilla
