#include "app/compare/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/point.hpp"

namespace flotilla::compare {
namespace {

constexpr Box kFrame{{64, 32}, {560, 340}};  // In pixels.
constexpr double kMinError = 1e-9;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                              "#e69f00", "#56b4e9", "#000000"};

struct Scales {
  double max_km = 1e-3;
  double low_decade = HUGE_VAL;
  double high_decade = -HUGE_VAL;

  [[nodiscard]] double x(double km) const {
    return std::lerp(kFrame.min.x, kFrame.max.x, km / max_km);
  }
  [[nodiscard]] double y(double error) const {
    const double share =
        (std::log10(std::max(error, kMinError)) - low_decade) / (high_decade - low_decade);
    return std::lerp(kFrame.max.y, kFrame.min.y, std::clamp(share, 0.0, 1.0));
  }
};

Scales scales_for(const CaseSummary& summary) {
  Scales scales;
  for (const PlannerSummary& planner : summary.planners) {
    for (const auto& [distance_m, error] : planner.curve) {
      const double decade = std::floor(std::log10(std::max(error.value, kMinError)));
      scales = {std::max(scales.max_km, distance_m / 1000), std::min(scales.low_decade, decade),
                std::max(scales.high_decade, decade + 1)};
    }
  }
  return std::isinf(scales.low_decade) ? Scales{1, -1, 0} : scales;
}

std::string text_at(Point place, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", place.x, place.y,
                     anchor, escaped(text));
}

std::string axes(const Scales& scales) {
  std::string lines;
  std::string labels;
  for (auto decade = static_cast<int>(scales.low_decade); decade <= scales.high_decade; ++decade) {
    const double error = std::pow(10, decade);
    lines += fmt::format("M{} {:.1f}H{}", kFrame.min.x, scales.y(error), kFrame.max.x);
    labels += text_at({kFrame.min.x - 6, scales.y(error) + 4}, "end", fmt::format("{:g}", error));
  }
  double step_km = std::pow(10, std::floor(std::log10(scales.max_km / 2)));
  if (scales.max_km / step_km > 10) step_km *= 2.5;
  for (int tick = 0; tick * step_km <= 1.001 * scales.max_km; ++tick) {
    const double x = scales.x(tick * step_km);
    lines += fmt::format("M{:.1f} {}V{}", x, kFrame.min.y, kFrame.max.y);
    labels += text_at({x, kFrame.max.y + 18}, "middle", fmt::format("{:g}", tick * step_km));
  }
  labels += text_at({(kFrame.min.x + kFrame.max.x) / 2, kFrame.max.y + 38}, "middle",
                    "Distance sailed by each boat (km)");
  return fmt::format(R"(<path d="{}" stroke="#ddd"/>{})", lines, labels);
}

std::string series(const PlannerSummary& planner, std::size_t index, const Scales& scales) {
  constexpr int kMaxNameLength = 34;
  const auto point = [&](double distance_m, double error) {
    return fmt::format("{:.1f},{:.1f} ", scales.x(distance_m / 1000), scales.y(error));
  };
  std::string line;
  std::string band;
  for (const auto& [distance_m, error] : planner.curve) {
    line += point(distance_m, error.value);
    if (std::isnan(error.low)) continue;
    band.insert(0, point(distance_m, error.high));
    band += point(distance_m, error.low);
  }
  const Point key{kFrame.max.x + 16, kFrame.min.y + 8 + 18 * static_cast<double>(index)};
  return fmt::format(
      R"(<polygon points="{0}" fill="{2}" opacity=".1"/><g fill="none" stroke="{2}" stroke-width="2" )"
      R"(stroke-dasharray="{3}"><polyline points="{1}"/><path d="M{4} {5}h20"/></g>{6})",
      band, line, kColours[index % kColours.size()], index < kColours.size() ? "none" : "5 3",
      key.x, key.y,
      text_at(key + Point{26, 4}, "start", fmt::format("{:.{}}", planner.planner, kMaxNameLength)));
}

}  // namespace

std::string error_plot(const CaseSummary& summary) {
  const Scales scales = scales_for(summary);
  std::string body = axes(scales);
  body += text_at({kFrame.min.x, 20}, "start",
                  "Error (1 − R²)" + (summary.label.empty() ? "" : ", " + summary.label));
  for (std::size_t i = 0; i < summary.planners.size(); ++i)
    body += series(summary.planners[i], i, scales);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 840 {}" role="img" font-family="sans-serif" )"
      R"(font-size="13"><rect width="100%" height="100%" fill="#fff"/>{}</svg>)"
      "\n",
      std::max<std::size_t>(390, 50 + 18 * summary.planners.size()), body);
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    safe += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return safe;
}

}  // namespace flotilla::compare
