#include "planners/parts/tours.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

namespace flotilla {

std::string save_tours(const Tours& tours) {
  std::ostringstream text;
  for (const auto& [name, places] : tours) {
    text << std::quoted(name) << ' ' << places.size();
    for (const Point place : places) text << fmt::format(" {} {}", place.x, place.y);
    text << '\n';
  }
  return text.str();
}

Tours load_tours(const std::string& memory) {
  std::istringstream text(memory);
  Tours tours;
  std::size_t count = 0;
  for (std::string name; text >> std::quoted(name) >> count;) {
    Path& places = tours[name];
    for (Point place; places.size() < count && text >> place.x >> place.y;) places.push_back(place);
    if (places.size() != count) return {};
  }
  return tours;
}

}  // namespace flotilla
