#include "planners/parts/tours.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "planners/parts/memory_messages.hpp"

namespace flotilla {
namespace {

/// A line for each boat: its name in quotes, a count, and that many pairs of coordinates. One bare
/// word was a planner's mark that it keeps no tours.
Tours load_text_tours(const std::string& memory) {
  if (std::ranges::all_of(memory, [](char c) { return c >= 'a' && c <= 'z'; })) return {};
  std::istringstream text(memory);
  Tours tours;
  for (std::string name; text >> std::quoted(name);) {
    std::size_t count = 0;
    text >> count;
    Path& places = tours[name];
    for (Point place; places.size() < count && text >> place.x >> place.y;) places.push_back(place);
    if (!text) throw UnreadableMemory("it is text, but not a list of tours");
  }
  return tours;
}

}  // namespace

memory::Points to_memory(const Path& points) {
  memory::Points message;
  for (const Point point : points) {
    message.add_xy(point.x);
    message.add_xy(point.y);
  }
  return message;
}

Path from_memory(const memory::Points& message) {
  if (message.xy_size() % 2 != 0) throw UnreadableMemory("a point lacks a coordinate");
  Path points;
  for (int i = 0; i < message.xy_size(); i += 2)
    points.push_back({message.xy(i), message.xy(i + 1)});
  return points;
}

memory::BoatTours to_memory(const Tours& tours) {
  memory::BoatTours message;
  for (const auto& [boat, places] : tours) {
    memory::BoatTours::Tour& tour = *message.add_tours();
    tour.set_boat(boat);
    *tour.mutable_places() = to_memory(places);
  }
  return message;
}

Tours from_memory(const memory::BoatTours& message) {
  Tours tours;
  for (const auto& tour : message.tours()) tours[tour.boat()] = from_memory(tour.places());
  return tours;
}

std::string save_tours(const Tours& tours) {
  return tours.empty() ? "" : save_memory(to_memory(tours));
}

Tours load_tours(const std::string& memory) {
  if (is_text_memory(memory)) return load_text_tours(memory);
  memory::BoatTours message;
  load_memory(memory, message);
  return from_memory(message);
}

}  // namespace flotilla
