#include "app/pictures/map_picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "app/outputs/summary/raster_statistics.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/pictures/map_frame.hpp"
#include "app/pictures/svg.hpp"
#include "app/web/page.hpp"
#include "core/water/water_spec.hpp"

namespace flotilla::pictures {
namespace {

constexpr std::array kOverlayColours{"#ff5fa2", "#00e0ff", "#ffffff"};
constexpr const char* kTrackColour = "#d9dee1";
constexpr const char* kPlainSampleColour = "#4a5861";
constexpr const char* kKeepOutStyle = R"(fill="#fff" fill-opacity=".45" stroke="#d1342b")";

/// A line with a dark edge, which shows on any colour of the map.
std::string cased(const std::string& path, std::string_view colour, double width) {
  constexpr double kCasing = 1.4;
  return fmt::format(
      R"(<g fill="none"><path d="{0}" stroke="#0a121a" stroke-opacity=".55" )"
      R"(stroke-width="{1:.1f}"/><path d="{0}" stroke="{2}" stroke-width="{3}"/></g>)",
      path, width + kCasing, colour, width);
}

std::string diamond(Point at, std::string_view colour) {
  return fmt::format(
      R"(<path d="M{:.1f} {:.1f}m0 -6l6 6l-6 6l-6 -6z" fill="{}" stroke="#14212b"/>)", at.x, at.y,
      colour);
}

std::string dot_at(Point at, double radius, std::string_view colour) {
  return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="{}"/>)", at.x, at.y,
                     radius, colour);
}

/// Draws what lies inside the frame, and gathers a key to it.
class MapDrawing {
 public:
  MapDrawing(const MapScene& scene, const MapLayer& layer)
      : scene_(scene),
        layer_(layer),
        frame_(scene.setting.bounds),
        key_at_{frame_.box().min.x, frame_.box().max.y + kKeyGap} {}

  Result<std::string> draw() {
    const web::Setting& setting = scene_.setting;
    const MappedParameter& parameter = setting.parameters[layer_.parameter];
    const std::string unit = layer_.has_unit ? unit_text(parameter.unit) : "";
    std::string map = FLOTILLA_TRY(field());
    map += tracks();
    map += samples();
    map += overlays();
    const std::string body = fmt::format(
        R"svg({}<clipPath id="frame"><rect {}/></clipPath><g clip-path="url(#frame)">{}</g>{}{}{}{})svg",
        title_at({frame_.box().min.x, 26}, fmt::format("{}: {}", parameter.name, layer_.title),
                 scene_.caption),
        frame_.extent(), map, frame_.coordinates(setting.origin),
        frame_.colour_bar(layer_.scale,
                          unit.empty() ? layer_.title : fmt::format("{} ({})", layer_.title, unit)),
        frame_.scale_bar(), key_);
    return document({MapFrame::kPageWidth, key_at_.y + kKeyLineHeight}, body);
  }

 private:
  static constexpr double kKeyGap = 72;
  static constexpr double kKeyLineHeight = 20;

  /// Corners less than half a pixel apart are left out.
  [[nodiscard]] std::string path_data(const Path& path) const {
    std::string data;
    Point last;
    for (const Point& position : path) {
      const Point at = frame_.place(position);
      if (!data.empty() && &position != &path.back() && distance_m(at, last) < 0.5) continue;
      data += fmt::format("{}{:.1f} {:.1f}", data.empty() ? 'M' : 'L', at.x, at.y);
      last = at;
    }
    return data;
  }

  [[nodiscard]] std::string outline(std::span<const Polygon> polygons) const {
    std::string data;
    for (const Path* ring : rings_of(polygons)) data += path_data(*ring) + "z";
    return data;
  }

  /// `symbol` draws round the place that it is given.
  void add_key(const std::string& label, const std::function<std::string(Point)>& symbol) {
    constexpr double kLetterWidth = 7.2;
    constexpr double kSymbolWidth = 26;
    const double width = 2 * kSymbolWidth + kLetterWidth * static_cast<double>(label.size());
    if (key_at_.x > frame_.box().min.x && key_at_.x + width > MapFrame::kPageWidth)
      key_at_ = {frame_.box().min.x, key_at_.y + kKeyLineHeight};
    key_ += symbol(key_at_ + Point{kSymbolWidth / 2 - 4, 0}) +
            text_at(key_at_ + Point{kSymbolWidth, 4}, "start", label);
    key_at_.x += width;
  }

  void add_line_key(const std::string& label, const char* colour, double width) {
    add_key(label, [=](Point at) {
      return cased(fmt::format("M{} {}h18", at.x - 9, at.y), colour, width);
    });
  }

  Result<std::string> field() {
    PaintedRaster painted = paint(layer_.raster, layer_.scale);
    const std::string shore = outline(scene_.setting.water);
    std::string svg = fmt::format(
        R"svg(<rect {0} fill="#efede6"/><clipPath id="shore"><path d="{1}" clip-rule="evenodd"/></clipPath>)svg"
        R"svg(<g {2}><rect {0} fill="#a9c6d8"/><image {3} preserveAspectRatio="none" )svg"
        R"svg(xlink:href="data:image/png;base64,{4}"/></g><path d="{1}" fill="none" stroke="#3c4a52"/>)svg",
        frame_.extent(), shore, shore.empty() ? "" : R"svg(clip-path="url(#shore)")svg",
        frame_.extent(painted.bounds), web::base64(FLOTILLA_TRY(to_png(std::move(painted.image)))));
    if (scene_.setting.keep_out.empty()) return svg;
    add_key("Keep out", [](Point at) {
      return fmt::format(R"(<path d="M{} {}m-8 -5h16v10h-16z" {}/>)", at.x, at.y, kKeepOutStyle);
    });
    return svg + fmt::format(R"(<path d="{}" fill-rule="evenodd" {}/>)",
                             outline(scene_.setting.keep_out), kKeepOutStyle);
  }

  std::string tracks() {
    constexpr std::size_t kMostCased = 40;  // More would hide the map.
    constexpr double kWidth = 0.9;
    std::string data;
    for (const Path& track : scene_.tracks) data += path_data(track);
    if (data.empty()) return "";
    add_line_key("Tracks", kTrackColour, kWidth);
    if (scene_.tracks.size() <= kMostCased) return cased(data, kTrackColour, kWidth);
    return fmt::format(
        R"(<path d="{}" fill="none" stroke="#0a121a" stroke-opacity=".25" stroke-width=".6"/>)",
        data);
  }

  std::string samples() {
    constexpr std::size_t kMostDrawn = 20'000;
    constexpr std::size_t kMostRimmed = 1500;  // The rims of more would run together.
    constexpr double kRadiusOfOne = 40;
    const std::size_t count = scene_.samples.size();
    const double radius =
        std::clamp(kRadiusOfOne / std::sqrt(static_cast<double>(count + 1)), 1.6, 4.0);
    std::string rims;
    std::string dots;
    for (std::size_t i = 0; i < count; i += 1 + count / kMostDrawn) {
      const Sample& sample = scene_.samples[i];
      const double value = sample.values[layer_.parameter];
      if (!std::isfinite(value)) continue;
      const Point at = frame_.place(sample.position);
      const std::string colour = layer_.colours_samples
                                     ? fmt::format("#{:06x}", layer_.scale.colour(value))
                                     : kPlainSampleColour;
      (count > kMostRimmed ? rims : dots) += dot_at(at, radius + radius / 3, "#fff");
      dots += dot_at(at, radius, colour);
    }
    if (dots.empty()) return "";
    add_key(layer_.colours_samples ? "Samples, in the colour of their reading" : "Samples",
            [](Point at) { return dot_at(at, 4, kPlainSampleColour); });
    return rims + dots;
  }

  std::string overlays() {
    constexpr double kWidth = 2.2;
    std::string svg;
    std::size_t index = 0;
    for (const web::Overlay& overlay : scene_.setting.overlays.drawn) {
      const char* colour = kOverlayColours[index++ % kOverlayColours.size()];
      if (overlay.parameter.value_or(layer_.parameter) != layer_.parameter ||
          overlay.from_s.value_or(-HUGE_VAL) > scene_.time_s)
        continue;
      std::string lines;
      std::string points;
      for (const web::Overlay::Feature& feature : overlay.features) {
        for (const Path& line : feature.lines) lines += path_data(line);
        for (const Point point : feature.points) points += diamond(frame_.place(point), colour);
      }
      if (!lines.empty()) {
        svg += cased(lines, colour, kWidth);
        add_line_key(overlay.name, colour, kWidth);
      } else if (!points.empty()) {
        add_key(overlay.name, [colour](Point at) { return diamond(at, colour); });
      }
      svg += points;
    }
    return svg;
  }

  const MapScene& scene_;
  const MapLayer& layer_;
  MapFrame frame_;
  std::string key_;
  Point key_at_;
};

}  // namespace

std::vector<MapLayer> layers_of(std::size_t parameter, std::span<const Raster> bands,
                                const std::optional<Raster>& truth) {
  const RasterStatistics mean(bands[0]);
  if (std::isnan(mean.lowest)) return {};
  const RasterStatistics known = truth ? RasterStatistics(*truth) : mean;
  const ColourScale readings{viridis(), std::fmin(mean.lowest, known.lowest),
                             std::fmax(mean.highest, known.highest)};
  std::vector<MapLayer> layers{
      {parameter, "mean", "Estimated mean", bands[0], readings, true, true},
      {parameter,
       "uncertainty",
       "Uncertainty (1 SD)",
       bands[1],
       {magma(), 0, RasterStatistics(bands[1]).highest}}};
  if (!truth) return layers;
  layers.push_back({parameter, "truth", "Simulated truth", *truth, readings, true, true});
  Raster error = bands[0];
  std::ranges::transform(error.values, truth->values, error.values.begin(), std::minus{});
  const RasterStatistics errors(error);
  const double reach = std::max(-errors.lowest, errors.highest);
  layers.push_back({parameter,
                    "error",
                    "Error (estimate − truth)",
                    std::move(error),
                    {blue_to_red(), -reach, reach}});
  return layers;
}

Result<std::string> to_svg(const MapScene& scene, const MapLayer& layer) {
  return MapDrawing(scene, layer).draw();
}

Result<> save_maps(const MapScene& scene, std::span<const MapLayer> layers,
                   const std::filesystem::path& folder, const std::string& suffix,
                   const PictureFormats& formats) {
  for (const MapLayer& layer : layers) {
    const std::string& parameter = scene.setting.parameters[layer.parameter].name;
    FLOTILLA_TRY(save(FLOTILLA_TRY(to_svg(scene, layer)), folder,
                      fmt::format("{}-{}{}", parameter, layer.name, suffix), formats));
  }
  return {};
}

Result<std::string> save_pictures(const MapReport& report, const std::filesystem::path& folder,
                                  const PictureFormats& formats) {
  if (!formats.any()) return "";
  MapScene scene{web::setting_of(report), report.title, HUGE_VAL, report.samples};
  for (const Fact& fact : report.facts)
    scene.caption += fmt::format(" · {} {}", fact.label, fact.value);
  scene.setting.overlays = web::read_overlays(folder, report.origin, report.parameters);
  bool has_maps = false;
  for (std::size_t i = 0; i < report.parameters.size(); ++i) {
    if (report.parameters[i].bands.empty()) continue;
    has_maps = true;
    FLOTILLA_TRY(save_maps(scene, layers_of(i, report.parameters[i].bands, {}), pictures_in(folder),
                           "", formats));
  }
  return has_maps ? fmt::format("The pictures are in {}\n", pictures_in(folder).string()) : "";
}

}  // namespace flotilla::pictures
