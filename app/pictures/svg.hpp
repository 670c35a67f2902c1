#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "app/pictures/picture_formats.hpp"
#include "core/point.hpp"

// Every picture is drawn as SVG, in pixels from the top left. A PNG is made from that.

namespace flotilla::pictures {

/// `anchor` is "start", "middle" or "end", and `attributes` are any further ones.
std::string text_at(Point place, std::string_view anchor, std::string_view text,
                    std::string_view attributes = "");
/// Centred on `place`, to be read from the bottom up.
std::string upright_text_at(Point place, std::string_view text);
/// A title, with a fainter line under it. Each is cut to fit the page.
std::string title_at(Point place, std::string_view title, std::string_view subtitle);

/// On a white page.
std::string document(Point size, std::string_view body);

struct Tick {
  double value = 0;
  std::string label;
};

/// Round values from `low` to `high`, at most about `wanted` of them.
std::vector<Tick> ticks(double low, double high, double wanted);

/// Writes `name` into `folder`, which it makes, once in each format.
Result<> save(const std::string& svg, const std::filesystem::path& folder, const std::string& name,
              const PictureFormats& formats);

}  // namespace flotilla::pictures
