#pragma once

#include <string>
#include <string_view>

namespace flotilla {

/// `text` as it must be written in HTML, SVG or other XML, which allows next to no control
/// characters.
inline std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (std::string_view("&<>\"'\n\t").find(letter) != std::string_view::npos) {
      safe += "&#" + std::to_string(static_cast<int>(letter)) + ";";
    } else {
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

}  // namespace flotilla
