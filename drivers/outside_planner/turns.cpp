#include "drivers/outside_planner/turns.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace flotilla {
namespace {

constexpr double kDefaultStepSpacings = 2;
constexpr std::size_t kBoatColumns = 8;
constexpr std::size_t kLimits = 2;
/// Every number is cut to this, so that the observation has bounds.
constexpr double kMaxSize = 10;
constexpr double kStopsInAUnit = 100;

float bounded(double value) {
  return std::isnan(value) ? 0 : static_cast<float>(std::clamp(value, -kMaxSize, kMaxSize));
}

Point goal_under_way(const BoatView& boat) {
  const auto* route = std::get_if<FollowRoute>(&boat.task);
  const bool is_under_way = !boat.asking && route != nullptr && !route->waypoints.empty();
  return is_under_way ? route->waypoints.back().position : boat.position;
}

}  // namespace

PolicyView::PolicyView(const WaterMap& water, Settings settings) : settings_(settings) {
  const Box box = water.bounds();
  centre_ = (box.min + box.max) * 0.5;
  half_width_m_ = std::max(box.max.x - box.min.x, box.max.y - box.min.y) / 2;
  const int side = static_cast<int>(settings.cells);
  const Grid grid{centre_ + Point{-half_width_m_, half_width_m_}, 2 * half_width_m_ / side, side,
                  side};
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    const Point centre = grid.centre(cell);
    Point place = centre;
    // A river may pass through a cell and miss its centre.
    if (!water.is_water(centre)) place = water.nearest_navigable(centre, water.part_of(centre));
    if (std::max(std::abs(place.x - centre.x), std::abs(place.y - centre.y)) > grid.cell_m / 2)
      continue;
    places_.push_back(place);
    cells_.push_back(cell);
  }
}

PolicyView::Map PolicyView::map_of(const Model& model, double time_s) const {
  return {model.predict({places_, {&time_s, 1}}), model.summary()};
}

std::vector<float> PolicyView::observe(std::span<const Map> maps) const {
  const std::size_t size = settings_.cells * settings_.cells;
  std::vector<float> numbers((1 + 2 * maps.size()) * size + settings_.boats * kBoatColumns +
                             kLimits);
  for (const std::size_t cell : cells_) numbers[cell] = 1;
  for (std::size_t parameter = 0; parameter < maps.size(); ++parameter) {
    const auto& [prediction, summary] = maps[parameter];
    const std::span mean = std::span(numbers).subspan((1 + parameter) * size);
    const std::span sd = mean.subspan(maps.size() * size);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      mean[cells_[i]] = bounded((prediction.mean[i] - summary.offset) / summary.scale);
      sd[cells_[i]] = bounded(prediction.sd[i] / summary.scale);
    }
  }
  return numbers;
}

std::vector<float> PolicyView::observe(std::span<const Map> maps, const PlanRequest& request,
                                       std::size_t boat, std::span<const Point> goals) const {
  std::vector<std::size_t> nearest(request.boats.size());
  std::iota(nearest.begin(), nearest.end(), 0);
  const std::size_t rows = std::min(nearest.size(), settings_.boats);
  std::ranges::partial_sort(
      nearest, nearest.begin() + static_cast<std::ptrdiff_t>(rows), {}, [&](std::size_t other) {
        const double away_m =
            distance_m(request.boats[other].position, request.boats[boat].position);
        return std::pair(other == boat ? -1 : away_m, other);
      });

  std::vector<float> numbers = observe(maps);
  const std::span limits = std::span(numbers).last(kLimits);
  auto next = std::span(numbers).last(settings_.boats * kBoatColumns + kLimits).begin();
  for (const std::size_t index : std::span(nearest).first(rows)) {
    const BoatView& other = request.boats[index];
    *next++ = 1;
    for (const Point place : {other.position, goals[index], other.home}) {
      *next++ = bounded((place.x - centre_.x) / half_width_m_);
      *next++ = bounded((place.y - centre_.y) / half_width_m_);
    }
    *next++ = bounded(other.range_left_m / half_width_m_);
  }
  limits[0] = bounded(step_m(request) / half_width_m_);
  limits[1] = bounded(request.stops_left ? *request.stops_left / kStopsInAUnit : kMaxSize);
  return numbers;
}

Point PolicyView::goal_of(const PlanRequest& request, const BoatView& boat, Point move) const {
  const Workspace& water = request.workspace_of(boat);
  const Point wanted = boat.position + move * (step_m(request) / std::max(1.0, length_m(move)));
  return water.nearest_navigable(wanted, water.part_of(boat.position));
}

double PolicyView::step_m(const PlanRequest& request) const {
  return settings_.step_m > 0 ? settings_.step_m
                              : kDefaultStepSpacings * request.goal.stop_spacing_m;
}

Turns::Turns(const PolicyView& view, const PlanRequest& request) : view_(view), request_(request) {
  for (const BoatView& boat : request.boats) goals_.push_back(goal_under_way(boat));
  find_next();
  for (std::size_t i = 0; !are_over() && i < request.models.size(); ++i)
    maps_.push_back(view.map_of(request.models.model(i), request.time_s));
}

std::vector<float> Turns::observation() const {
  return view_.observe(maps_, request_, boat_, goals_);
}

void Turns::move(Point move) {
  assign(view_.goal_of(request_, boat(), move));
  ++boat_;
  find_next();
}

void Turns::assign(Point goal) {
  goals_[boat_] = goal;
  // In place, because GCC 12 wrongly warns of moving a temporary task.
  Assignment& assignment = plan_.assignments.emplace_back();
  assignment.boat = boat_;
  assignment.task.emplace<FollowRoute>().waypoints.push_back({goal});
}

void Turns::find_next() {
  for (; !are_over(); ++boat_) {
    if (!boat().asking) continue;
    if (boat().stops_made > 0 || std::holds_alternative<FollowRoute>(boat().task)) return;
    assign(view_.goal_of(request_, boat(), {}));
  }
}

}  // namespace flotilla
