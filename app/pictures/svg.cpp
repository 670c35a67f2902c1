#include "app/pictures/svg.hpp"

#include <algorithm>
#include <cmath>

#include "app/outputs/text/markup_text.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/pictures/png.hpp"
#include "drivers/storage/files.hpp"

namespace flotilla::pictures {

std::string text_at(Point place, std::string_view anchor, std::string_view text,
                    std::string_view attributes) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", place.x,
                     place.y, anchor, attributes, escaped(text));
}

std::string upright_text_at(Point place, std::string_view text) {
  return text_at(place, "middle", text,
                 fmt::format(R"svg(transform="rotate(-90 {:.1f} {:.1f})")svg", place.x, place.y));
}

std::string title_at(Point place, std::string_view title, std::string_view subtitle) {
  constexpr Point kLineStep{0, 20};
  return text_at(place, "start", fmt::format("{:.80}", title),
                 R"(font-size="16" font-weight="bold")") +
         text_at(place + kLineStep, "start", fmt::format("{:.115}", subtitle), R"(fill="#5a6872")");
}

std::string document(Point size, std::string_view body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" )"
      R"(width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="img" )"
      R"(font-family="sans-serif" font-size="13" fill="#14212b" stroke-linejoin="round">)"
      R"(<rect width="100%" height="100%" fill="#fff"/>{2}</svg>)"
      "\n",
      size.x, size.y, body);
}

std::vector<Tick> ticks(double low, double high, double wanted) {
  constexpr double kRounding = 1e-9;
  const double rough = (high - low) / wanted;
  if (!(rough > std::abs(high) * kRounding)) return {{low, rounded(low)}};
  const double power = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) {
    if (factor * power >= rough) step = factor * power;
  }
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + kRounding)));
  std::vector<Tick> marks;
  const auto last = std::llround(std::floor(high / step + kRounding));
  for (auto i = std::llround(std::ceil(low / step - kRounding)); i <= last; ++i) {
    constexpr int kMostDecimals = 6;
    const double value = static_cast<double>(i) * step;
    marks.push_back({value, decimals > kMostDecimals ? fmt::format("{:.3g}", value)
                                                     : fmt::format("{:.{}f}", value, decimals)});
  }
  return marks;
}

Result<> save(const std::string& svg, const std::filesystem::path& folder, const std::string& name,
              const PictureFormats& formats) {
  constexpr double kZoom = 2;  // About 250 dots an inch across a page of A4.
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return failed("{}: {}", folder.string(), error.message());
  const auto write = [&](const char* extension, Result<std::string> bytes) -> Result<> {
    const std::filesystem::path file = folder / (safe_file_name(name) + extension);
    return replace_file(file, FLOTILLA_TRY(in_context(file.string(), std::move(bytes))));
  };
  if (formats.png) FLOTILLA_TRY(write(".png", rasterise(svg, kZoom)));
  if (formats.svg) FLOTILLA_TRY(write(".svg", svg));
  return {};
}

}  // namespace flotilla::pictures
