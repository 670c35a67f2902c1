#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "planners/horizon/fleet.hpp"

namespace flotilla::horizon {

/// Cuts out of the survey and the fleet's forecast what lies near one member.
class LocalView {
 public:
  /// Keeps references to the request and the fleet. With `intentional` it also sees the tasks of
  /// the boats that are under way.
  LocalView(const PlanRequest& request, const Fleet& fleet, std::size_t id, bool intentional)
      : request_(request),
        fleet_(fleet),
        survey_(fleet.survey()),
        id_(id),
        intentional_(intentional) {}

  /// Whether no reading has been taken near the place, or is about to be.
  [[nodiscard]] bool is_in_a_gap(Point place) const;
  /// The member's own region, with targets enough to be the candidates for so many waypoints.
  [[nodiscard]] Neighbourhood region(std::size_t waypoints, Rng& rng) const;
  /// The members whose water or routes come near the waypoints.
  [[nodiscard]] std::vector<std::size_t> neighbours(std::span<const Point> waypoints) const;
  /// The water whose error depends on the waypoints.
  [[nodiscard]] Neighbourhood around(std::span<const Point> waypoints, Rng& rng) const;

 private:
  [[nodiscard]] double spacing_m(std::span<const Point> places) const;
  [[nodiscard]] double reach_m(double spacing_m) const;
  void add_forecast(const Member& other, bool with_route, std::vector<Visit>& known) const;
  [[nodiscard]] std::vector<Visit> known_near(std::span<const Point> places, double radius_m,
                                              bool with_routes) const;
  [[nodiscard]] Neighbourhood neighbourhood(Path targets, std::span<const Point> places,
                                            double radius_m, double spacing_m) const;

  const PlanRequest& request_;
  const Fleet& fleet_;
  const Survey& survey_;
  std::size_t id_;
  bool intentional_;
};

}  // namespace flotilla::horizon
