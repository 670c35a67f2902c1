#pragma once

#include <memory>
#include <string>

#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Where one boat may go: the mission's workspace, less the keep-out zones that it has heard of.
class Chart {
 public:
  Chart(const Scenario& scenario, std::string boat)
      : scenario_(scenario), boat_(std::move(boat)), area_(scenario.geography.area) {}

  /// Returns whether the zones were newer, and usable.
  bool update(const pb::Zones& zones);

  [[nodiscard]] const pb::Zones& zones() const { return zones_; }
  /// It lasts until the next update.
  [[nodiscard]] const Workspace& workspace() const { return area_->workspace_of(boat_); }
  [[nodiscard]] const Workspace& original() const { return scenario_.workspace_of(boat_); }
  /// Whether the place is in one of the new zones.
  [[nodiscard]] bool is_closed(Point position) const;

 private:
  const Scenario& scenario_;
  std::string boat_;
  pb::Zones zones_;
  std::shared_ptr<const SurveyArea> area_;
};

}  // namespace flotilla
