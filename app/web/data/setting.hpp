#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/web/data/overlays.hpp"
#include "app/web/report.hpp"

namespace flotilla::web {

/// All that a page shows which does not change with time.
struct Setting {
  std::string title;
  std::string headline = {};  ///< What went wrong, if anything.
  Box bounds = {};
  std::span<const Polygon> water = {};
  std::span<const Polygon> keep_out = {};
  std::optional<LonLat> origin = {};
  std::vector<MappedParameter> parameters = {};
  std::vector<Fact> facts = {};
  const pb::Mission* mission = nullptr;  ///< Null for a map with no fleet.
  Overlays overlays = {};
  std::string ground =
      "water";  ///< What the page calls the surveyed area: "water", "land" or "area".
  std::string findings_json = {};  ///< One JSON value, passed on as it is. Empty for none.
};

/// The result refers into `scenario`.
Setting setting_of(const Scenario& scenario);
/// Likewise into `report`.
Setting setting_of(const MapReport& report);

}  // namespace flotilla::web
