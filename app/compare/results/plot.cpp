#include "app/compare/results/plot.hpp"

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

struct Curve {
  std::string name;
  std::vector<std::pair<double, Estimate>> errors;
};

struct Scales {
  double max_x = 1e-3;
  double low_decade = HUGE_VAL;
  double high_decade = -HUGE_VAL;

  [[nodiscard]] double x(double value) const {
    return std::lerp(kFrame.min.x, kFrame.max.x, value / max_x);
  }
  [[nodiscard]] double y(double error) const {
    const double share =
        (std::log10(std::max(error, kMinError)) - low_decade) / (high_decade - low_decade);
    return std::lerp(kFrame.max.y, kFrame.min.y, std::clamp(share, 0.0, 1.0));
  }
};

Scales scales_for(std::span<const Curve> curves) {
  Scales scales;
  for (const Curve& curve : curves) {
    for (const auto& [x, error] : curve.errors) {
      const double decade = std::floor(std::log10(std::max(error.value, kMinError)));
      scales = {std::max(scales.max_x, x), std::min(scales.low_decade, decade),
                std::max(scales.high_decade, decade + 1)};
    }
  }
  return std::isinf(scales.low_decade) ? Scales{1, -1, 0} : scales;
}

std::string text_at(Point place, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", place.x, place.y,
                     anchor, escaped(text));
}

std::string axes(const Scales& scales, std::string_view x_label) {
  std::string lines;
  std::string labels;
  for (auto decade = static_cast<int>(scales.low_decade); decade <= scales.high_decade; ++decade) {
    const double error = std::pow(10, decade);
    lines += fmt::format("M{} {:.1f}H{}", kFrame.min.x, scales.y(error), kFrame.max.x);
    labels += text_at({kFrame.min.x - 6, scales.y(error) + 4}, "end", fmt::format("{:g}", error));
  }
  double step = std::pow(10, std::floor(std::log10(scales.max_x / 2)));
  if (scales.max_x / step > 10) step *= 2.5;
  for (int tick = 0; tick * step <= 1.001 * scales.max_x; ++tick) {
    const double x = scales.x(tick * step);
    lines += fmt::format("M{:.1f} {}V{}", x, kFrame.min.y, kFrame.max.y);
    labels += text_at({x, kFrame.max.y + 18}, "middle", fmt::format("{:g}", tick * step));
  }
  labels += text_at({(kFrame.min.x + kFrame.max.x) / 2, kFrame.max.y + 38}, "middle", x_label);
  return fmt::format(R"(<path d="{}" stroke="#ddd"/>{})", lines, labels);
}

std::string series(const Curve& curve, std::size_t index, const Scales& scales) {
  constexpr int kMaxNameLength = 34;
  const auto point = [&](double x, double error) {
    return fmt::format("{:.1f},{:.1f} ", scales.x(x), scales.y(error));
  };
  std::string line;
  std::string band;
  for (const auto& [x, error] : curve.errors) {
    line += point(x, error.value);
    if (std::isnan(error.low)) continue;
    band.insert(0, point(x, error.high));
    band += point(x, error.low);
  }
  const Point key{kFrame.max.x + 16, kFrame.min.y + 8 + 18 * static_cast<double>(index)};
  return fmt::format(
      R"(<polygon points="{0}" fill="{2}" opacity=".1"/><g fill="none" stroke="{2}" stroke-width="2" )"
      R"(stroke-dasharray="{3}"><polyline points="{1}"/><path d="M{4} {5}h20"/></g>{6})",
      band, line, kColours[index % kColours.size()], index < kColours.size() ? "none" : "5 3",
      key.x, key.y,
      text_at(key + Point{26, 4}, "start", fmt::format("{:.{}}", curve.name, kMaxNameLength)));
}

std::string plot(const std::string& title, std::string_view x_label,
                 std::span<const Curve> curves) {
  const Scales scales = scales_for(curves);
  std::string body = axes(scales, x_label) + text_at({kFrame.min.x, 20}, "start", title);
  for (std::size_t i = 0; i < curves.size(); ++i) body += series(curves[i], i, scales);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 840 {}" role="img" font-family="sans-serif" )"
      R"(font-size="13"><rect width="100%" height="100%" fill="#fff"/>{}</svg>)"
      "\n",
      std::max<std::size_t>(390, 50 + 18 * curves.size()), body);
}

}  // namespace

std::string error_plot(const CaseSummary& summary) {
  std::vector<Curve> curves;
  for (const PlannerSummary& planner : summary.planners) {
    curves.push_back({planner.planner, {}});
    for (const auto& [distance_m, error] : planner.curve)
      curves.back().errors.emplace_back(distance_m / 1000, error);
  }
  return plot("Error (1 − R²)" + (summary.label.empty() ? "" : ", " + summary.label),
              "Distance sailed by each boat (km)", curves);
}

std::optional<std::string> fleet_size_plot(const Design& design,
                                           std::span<const CaseSummary> summaries) {
  constexpr const char* kKey = "fleet.boats";
  const auto axis = std::ranges::find(design.axes, kKey, &Axis::key);
  if (axis == design.axes.end() || axis->values.size() < 2) return {};
  std::vector<Curve> curves;
  std::vector<Case> cases = design.cases();
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto size = std::ranges::find(cases[i], kKey, &Setting::key);
    const double boats = parse_number(size->value).value();
    cases[i].erase(size);
    for (const PlannerSummary& planner : summaries[i].planners) {
      const auto r2 = planner.means.find("r2");
      if (r2 == planner.means.end() || std::isnan(r2->second.value)) continue;
      const std::string name = planner.planner + (cases[i].empty() ? "" : " " + label_of(cases[i]));
      auto curve = std::ranges::find(curves, name, &Curve::name);
      if (curve == curves.end()) curve = curves.insert(curve, {name, {}});
      Estimate error = r2->second;
      error.value = 1 - r2->second.value;
      error.low = 1 - r2->second.high;
      error.high = 1 - r2->second.low;
      curve->errors.emplace_back(boats, error);
    }
  }
  for (Curve& curve : curves)
    std::ranges::sort(curve.errors, {}, [](const auto& at) { return at.first; });
  return plot("Error (1 − R²) by fleet size", "Boats at the start", curves);
}

}  // namespace flotilla::compare
