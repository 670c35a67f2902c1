#pragma once

#include <string>
#include <vector>

#include "app/command.hpp"

namespace flotilla {

/// Each is "png" or "svg". With none, no pictures are wanted.
using PictureFormats = std::vector<std::string>;

inline Flag picture_flag() {
  return {"--pictures", "FORMAT", "Also save each map and plot as png, svg or png,svg"};
}

inline Result<PictureFormats> read_picture_flag(const Arguments& arguments) {
  const std::string name = picture_flag().name;
  if (!arguments.has(name)) return PictureFormats{};
  const std::string given = arguments.text(name);
  if (given == "png" || given == "svg") return PictureFormats{given};
  if (given == "png,svg" || given == "svg,png") return PictureFormats{"png", "svg"};
  return invalid("{} '{}' is no format; give png, svg or png,svg", name, given);
}

}  // namespace flotilla
