#include "app/pictures/map_frame.hpp"

#include <algorithm>
#include <cmath>

#include "app/pictures/svg.hpp"
#include "core/water/local_frame.hpp"

namespace flotilla::pictures {
namespace {

constexpr Point kCorner{100, 62};
constexpr double kWidth = 670;
constexpr double kLeastHeight = 240;
constexpr double kMostHeight = 720;
constexpr double kPadding = 1.06;
constexpr const char* kRule = R"(fill="none" stroke="#14212b")";

/// Ticks for one edge, each as a share of the way along it. `sides` is "EW", "NS" or, for metres,
/// empty.
std::vector<Tick> edge_ticks(double from, double to, double wanted, std::string_view sides) {
  std::vector<Tick> marks = ticks(from, to, wanted);
  for (Tick& mark : marks) {
    const std::size_t point = mark.label.find('.');
    const std::size_t decimals = point == std::string::npos ? 0 : mark.label.size() - point - 1;
    const double degrees = std::remainder(mark.value, 360);
    mark.label = sides.empty() ? mark.label + " m"
                               : fmt::format("{:.{}f}° {}", std::abs(degrees), decimals,
                                             sides[degrees < 0 ? 1 : 0]);
    mark.value = (mark.value - from) / (to - from);
  }
  return marks;
}

}  // namespace

MapFrame::MapFrame(Box bounds) {
  const Point size_m = (bounds.max - bounds.min) * kPadding;
  pixels_per_m_ = std::min(kWidth / size_m.x, kMostHeight / size_m.y);
  const Point size{kWidth, std::max(std::round(size_m.y * pixels_per_m_), kLeastHeight)};
  box_ = {kCorner, kCorner + size};
  const Point middle = between(bounds.min, bounds.max, 0.5);
  const Point reach_m = size * (0.5 / pixels_per_m_);
  shown_ = {middle - reach_m, middle + reach_m};
}

Point MapFrame::place(Point position) const {
  return box_.min + Point{position.x - shown_.min.x, shown_.max.y - position.y} * pixels_per_m_;
}

std::string MapFrame::extent(Box bounds) const {
  const Point corner = place({bounds.min.x, bounds.max.y});
  const Point size = (bounds.max - bounds.min) * pixels_per_m_;
  return fmt::format(R"(x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}")", corner.x, corner.y,
                     size.x, size.y);
}

std::string MapFrame::coordinates(std::optional<LonLat> origin) const {
  constexpr Point kLabelRoom{110, 70};
  const auto outside = [origin](Point position) -> Point {
    if (!origin) return position;
    const LonLat place = to_lon_lat(*origin, position);
    return {origin->lon + std::remainder(place.lon - origin->lon, 360), place.lat};
  };
  const Point corner = outside(shown_.min);
  const Point size = box_.max - box_.min;
  std::string marks;
  std::string labels;
  for (const auto& [share, label] : edge_ticks(corner.x, outside({shown_.max.x, shown_.min.y}).x,
                                               size.x / kLabelRoom.x, origin ? "EW" : "")) {
    const Point at{box_.min.x + share * size.x, box_.max.y};
    marks += fmt::format("M{:.1f} {}v5", at.x, at.y);
    labels += text_at(at + Point{0, 19}, "middle", label);
  }
  for (const auto& [share, label] : edge_ticks(corner.y, outside({shown_.min.x, shown_.max.y}).y,
                                               size.y / kLabelRoom.y, origin ? "NS" : "")) {
    const Point at{box_.min.x, box_.max.y - share * size.y};
    marks += fmt::format("M{} {:.1f}h-5", at.x, at.y);
    labels += text_at(at + Point{-8, 4}, "end", label);
  }
  return fmt::format(R"(<rect {0} {1}/><path d="{2}" {1}/>{3})", extent(), kRule, marks, labels);
}

std::string MapFrame::colour_bar(const ColourScale& scale, const std::string& label) const {
  constexpr double kThickness = 16;
  constexpr double kTicks = 7;
  const double left = box_.max.x + kThickness;
  const double height = box_.max.y - box_.min.y;
  std::string svg = R"(<linearGradient id="ramp" x1="0" y1="1" x2="0" y2="0">)";
  for (std::size_t i = 0; i < scale.ramp.size(); ++i) {
    svg += fmt::format(R"(<stop offset="{:.4f}" stop-color="#{:06x}"/>)",
                       static_cast<double>(i) / static_cast<double>(scale.ramp.size() - 1),
                       scale.ramp[i]);
  }
  svg += fmt::format(
      R"svg(</linearGradient><rect x="{}" y="{}" width="{}" height="{}" fill="url(#ramp)"/>)svg",
      left, box_.min.y, kThickness, height);
  for (const auto& [value, text] : ticks(scale.low, scale.high, kTicks)) {
    const Point at{left + kThickness, box_.max.y - scale.share(value) * height};
    svg += fmt::format(R"(<path d="M{} {:.1f}h4" {}/>)", at.x, at.y, kRule) +
           text_at(at + Point{7, 4}, "start", text);
  }
  return svg + upright_text_at({kPageWidth - 12, box_.min.y + height / 2}, label);
}

std::string MapFrame::scale_bar() const {
  constexpr double kBarsAcross = 10;
  constexpr double kMetresInKm = 1000;
  const double length_m = ticks(0, shown_.max.x - shown_.min.x, kBarsAcross).at(1).value;
  const Point left{box_.min.x, box_.max.y + 48};
  const Point arrow{box_.max.x - 20, left.y};
  return fmt::format(R"(<path d="M{} {}v6h{:.1f}v-6" stroke-width="1.5" {}/>)", left.x, left.y - 6,
                     length_m * pixels_per_m_, kRule) +
         text_at(left + Point{length_m * pixels_per_m_ + 7, 1}, "start",
                 length_m < kMetresInKm ? fmt::format("{:g} m", length_m)
                                        : fmt::format("{:g} km", length_m / kMetresInKm)) +
         fmt::format(R"(<path d="M{} {}l-6 4l6 -18l6 18z"/>)", arrow.x, arrow.y - 2) +
         text_at(arrow + Point{10, 1}, "start", "N");
}

}  // namespace flotilla::pictures
