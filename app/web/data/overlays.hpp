#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/web/report.hpp"
#include "core/point.hpp"

namespace flotilla::web {

/// The shapes of one GeoJSON file, in the local frame.
struct Overlay {
  struct Feature {
    std::string label;  ///< Its properties, one a line.
    Path points = {};
    std::vector<Path> lines = {};  ///< A polygon's rings too.
  };
  std::string name;
  std::vector<Feature> features = {};
  std::optional<std::size_t> parameter = {};  ///< Drawn only on this parameter's maps.
  std::optional<double> from_s = {};          ///< Drawn only from this mission time on.
};

struct Overlays {
  std::vector<Overlay> drawn;
  std::vector<std::string> problems;  ///< One for each file that is left out, with the cause.
};

/// Reads overlays/*.geojson in `folder`: WGS84, or local metres where there is no origin. A file's
/// top-level members `parameter`, which names one of `parameters`, and `from_s` give its scope.
Overlays read_overlays(const std::filesystem::path& folder, std::optional<LonLat> origin,
                       std::span<const MappedParameter> parameters);

}  // namespace flotilla::web
