#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace flotilla::pictures {

struct Series {
  struct Step {
    double x = 0;
    double y = 0;
    double low = NAN;  ///< The band round the line, where there is one.
    double high = NAN;
  };
  std::string name;
  std::vector<Step> steps = {};
};

/// Both axes start at zero, unless y is on a log scale.
struct LinePlot {
  std::string title;
  std::string subtitle;
  std::string x_label;
  std::string y_label;
  bool is_log = false;
  std::vector<Series> series = {};
};

std::string to_svg(const LinePlot& plot);

}  // namespace flotilla::pictures
