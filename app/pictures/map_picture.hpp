#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/pictures/colour_scale.hpp"
#include "app/pictures/picture_formats.hpp"
#include "app/web/data/setting.hpp"

namespace flotilla::pictures {

/// What is drawn on every map of a survey.
struct MapScene {
  web::Setting setting;
  std::string caption;
  double time_s = 0;  ///< Overlays that hold only from a later time are left out.
  std::span<const Sample> samples;
  std::vector<Path> tracks = {};
};

/// One map of one parameter.
struct MapLayer {
  std::size_t parameter = 0;
  std::string name;  ///< Of its file, after the parameter's.
  std::string title;
  Raster raster;
  ColourScale scale;
  bool has_unit = true;
  bool colours_samples = false;
};

/// The mean and the uncertainty and, given a truth, that and the error. Mean and truth share a
/// scale.
std::vector<MapLayer> layers_of(std::size_t parameter, std::span<const Raster> bands,
                                const std::optional<Raster>& truth);

/// With its coordinates, colour bar, scale and key.
Result<std::string> to_svg(const MapScene& scene, const MapLayer& layer);

/// Writes PARAMETER-LAYER`suffix` for each layer.
Result<> save_maps(const MapScene& scene, std::span<const MapLayer> layers,
                   const std::filesystem::path& folder, const std::string& suffix,
                   const PictureFormats& formats);

/// The folder for the pictures of the survey in `folder`.
inline std::filesystem::path pictures_in(const std::filesystem::path& folder) {
  return folder / "pictures";
}

/// Saves each map of a report that lies in `folder`. Returns a line for the terminal, if any.
Result<std::string> save_pictures(const MapReport& report, const std::filesystem::path& folder,
                                  const PictureFormats& formats);

}  // namespace flotilla::pictures
