#pragma once

namespace flotilla {

struct PictureFormats {
  bool png = false;
  bool svg = false;

  [[nodiscard]] bool any() const { return png || svg; }
};

}  // namespace flotilla
