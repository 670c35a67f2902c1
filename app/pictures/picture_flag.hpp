#pragma once

#include <string>

#include "app/command.hpp"
#include "app/pictures/picture_formats.hpp"

namespace flotilla {

inline Flag picture_flag() {
  return {"--pictures", "FORMAT", "Also save each map and plot as png, svg or png,svg"};
}

inline Result<PictureFormats> read_picture_flag(const Arguments& arguments) {
  const std::string name = picture_flag().name;
  if (!arguments.has(name)) return PictureFormats{};
  const std::string given = arguments.text(name);
  if (given == "png") return PictureFormats{.png = true};
  if (given == "svg") return PictureFormats{.svg = true};
  if (given == "png,svg" || given == "svg,png") return PictureFormats{.png = true, .svg = true};
  return invalid("{} '{}' is no format; give png, svg or png,svg", name, given);
}

}  // namespace flotilla
