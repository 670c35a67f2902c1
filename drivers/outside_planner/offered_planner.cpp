#include "drivers/outside_planner/offered_planner.hpp"

#include <map>
#include <mutex>

namespace flotilla {
namespace {

struct Offers {
  std::mutex mutex;
  std::map<std::string, OfferedPlanner::Make> by_name;
};

Offers& offers() {
  static Offers all;
  return all;
}

}  // namespace

OfferedPlanner::OfferedPlanner(const std::string& name, const Make& make) : name_(name) {
  const std::scoped_lock lock(offers().mutex);
  for (int number = 2; !offers().by_name.try_emplace(name_, make).second; ++number)
    name_ = fmt::format("{}-{}", name, number);
}

OfferedPlanner::~OfferedPlanner() {
  const std::scoped_lock lock(offers().mutex);
  offers().by_name.erase(name_);
}

Result<std::unique_ptr<Planner>> OfferedPlanner::make(const std::string& name) {
  const std::scoped_lock lock(offers().mutex);
  const auto found = offers().by_name.find(name);
  if (found != offers().by_name.end()) return found->second();
  return invalid(
      "planner.function '{}' exists only in the Python call that was given it; to run it from "
      "here, give planner.command",
      name);
}

}  // namespace flotilla
