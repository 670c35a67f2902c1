#include "app/pictures/line_plot.hpp"

#include <algorithm>
#include <array>

#include "app/pictures/svg.hpp"

namespace flotilla::pictures {
namespace {

constexpr double kPageWidth = 900;
constexpr Box kFrame{{80, 62}, {kPageWidth - 30, 400}};
constexpr double kLineHeight = 19;
constexpr double kKeyTop = kFrame.max.y + 64;
constexpr double kLeastOnLogScale = 1e-9;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                              "#e69f00", "#56b4e9", "#000000"};

class Axes {
 public:
  explicit Axes(const LinePlot& plot) : is_log_(plot.is_log) {
    constexpr double kHeadroom = 1.08;
    for (const Series& series : plot.series) {
      for (const Series::Step& step : series.steps) {
        right_ = std::max(right_, step.x);
        const double height = scaled(step.y);
        bottom_ = std::min(bottom_, is_log_ ? std::floor(height) : 0);
        top_ = std::max(top_, is_log_ ? std::floor(height) + 1 : kHeadroom * height);
      }
    }
    if (right_ == 0) right_ = 1;
    if (top_ > bottom_) return;
    bottom_ = is_log_ ? -1 : 0;
    top_ = bottom_ + 1;
  }

  [[nodiscard]] Point place(double x, double y) const {
    const double share = std::clamp((scaled(y) - bottom_) / (top_ - bottom_), 0.0, 1.0);
    return {std::lerp(kFrame.min.x, kFrame.max.x, x / right_),
            std::lerp(kFrame.max.y, kFrame.min.y, share)};
  }

  [[nodiscard]] std::string grid() const {
    constexpr double kTicks = 8;
    std::string lines;
    std::string labels;
    for (const auto& [value, label] : is_log_ ? decades() : ticks(0, top_, kTicks)) {
      const Point left = place(0, value);
      lines += fmt::format("M{} {:.1f}H{}", left.x, left.y, kFrame.max.x);
      labels += text_at(left + Point{-6, 4}, "end", label);
    }
    for (const auto& [value, label] : ticks(0, right_, kTicks)) {
      const double x = place(value, 0).x;
      lines += fmt::format("M{:.1f} {}V{}", x, kFrame.min.y, kFrame.max.y);
      labels += text_at({x, kFrame.max.y + kLineHeight}, "middle", label);
    }
    return fmt::format(R"(<path d="{}" stroke="#ddd"/>{})", lines, labels);
  }

 private:
  [[nodiscard]] double scaled(double y) const {
    return is_log_ ? std::log10(std::max(y, kLeastOnLogScale)) : y;
  }

  [[nodiscard]] std::vector<Tick> decades() const {
    std::vector<Tick> marks;
    for (auto decade = static_cast<int>(bottom_); decade <= top_; ++decade)
      marks.push_back({std::pow(10, decade), fmt::format("{:g}", std::pow(10, decade))});
    return marks;
  }

  bool is_log_;
  double right_ = 0;
  double bottom_ = HUGE_VAL;
  double top_ = -HUGE_VAL;
};

/// With its line of the key.
std::string draw(const Series& series, std::size_t index, const Axes& axes) {
  const auto point = [&](double x, double y) {
    const Point place = axes.place(x, y);
    return fmt::format("{:.1f},{:.1f} ", place.x, place.y);
  };
  std::string line;
  std::string dots;
  std::string band;
  for (const auto& [x, y, low, high] : series.steps) {
    line += point(x, y);
    dots += "M" + point(x, y) + "h.01";
    if (std::isnan(low)) continue;
    band.insert(0, point(x, high));
    band += point(x, low);
  }
  const Point key{kFrame.min.x, kKeyTop + kLineHeight * static_cast<double>(index)};
  return fmt::format(
      R"(<polygon points="{0}" fill="{2}" opacity=".1"/><g fill="none" stroke="{2}" stroke-width="2">)"
      R"(<g stroke-dasharray="{3}"><polyline points="{1}"/><path d="M{4} {5}h20"/></g>)"
      R"(<path d="{6}" stroke-width="5" stroke-linecap="round"/></g>{7})",
      band, line, kColours[index % kColours.size()], index < kColours.size() ? "none" : "5 3",
      key.x, key.y, dots,
      text_at(key + Point{26, 4}, "start", fmt::format("{:.105}", series.name)));
}

}  // namespace

std::string to_svg(const LinePlot& plot) {
  const Axes axes(plot);
  const Point middle = between(kFrame.min, kFrame.max, 0.5);
  std::string body = title_at({kFrame.min.x, 26}, plot.title, plot.subtitle) + axes.grid() +
                     text_at({middle.x, kFrame.max.y + 2 * kLineHeight}, "middle", plot.x_label) +
                     upright_text_at({kLineHeight, middle.y}, plot.y_label);
  for (std::size_t i = 0; i < plot.series.size(); ++i) body += draw(plot.series[i], i, axes);
  return document({kPageWidth, kKeyTop + kLineHeight * static_cast<double>(plot.series.size())},
                  body);
}

}  // namespace flotilla::pictures
