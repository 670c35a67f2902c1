#include "planners/session/site_book.hpp"

#include "planners/parts/ground.hpp"

namespace flotilla {

void SiteBook::take(Point position) {
  if (request_.sites.empty()) return;
  if (const auto site = request_.land->site_at(position)) taken_.insert(*site);
}

void SiteBook::take_stops_of(const Task& task) {
  if (request_.sites.empty()) return;
  for (const Point stop : stops_of(task)) take(stop);
}

std::optional<Point> SiteBook::nearest_stop(const BoatView& boat, Point place) const {
  const WaterMap& area = *ground_of(request_, boat).area;
  const int part = area.part_of(boat.position);
  std::optional<Point> nearest;
  double nearest_m = HUGE_VAL;
  for (const Point site : request_.sites) {
    const double away_m = distance_m(site, place);
    if (!(away_m < nearest_m) || taken_.contains(*request_.land->site_at(site))) continue;
    const std::optional<Point> stop = stop_for(request_, area, site);
    if (!stop || area.part_of(*stop) != part) continue;
    nearest = stop;
    nearest_m = away_m;
  }
  return nearest;
}

}  // namespace flotilla
