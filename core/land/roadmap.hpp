#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/land/terrain.hpp"
#include "core/point_index.hpp"
#include "core/water/routing/graph.hpp"
#include "core/water/workspace.hpp"

namespace flotilla {

/// Cheap routes over terrain: a probabilistic roadmap (Kavraki and others, 1996) of a passable
/// area. Equal arguments give equal roadmaps. Both must outlive it.
class Roadmap {
 public:
  Roadmap(const Workspace& area, const Terrain& terrain);

  /// To each of `places`, or infinity. No `route` costs more.
  [[nodiscard]] std::vector<double> costs_m(Point from, std::span<const Point> places) const;
  /// Both ends included.
  [[nodiscard]] std::optional<Path> route(Point from, Point to) const;

 private:
  /// The end of the cheapest way to a place: the last node on it, or -1 for the straight leg.
  struct Arrival {
    double cost_m = water::kInfinity;
    int node = -1;
  };

  static Path draw_nodes(const Workspace& area, std::size_t count, double spacing_m);
  Roadmap(const Workspace& area, const Terrain& terrain, double spacing_m);

  [[nodiscard]] double leg_cost_m(Point from, Point to) const;
  [[nodiscard]] double path_cost_m(const std::optional<Path>& path) const;
  /// The nodes nearby that a straight leg reaches, each with that leg's cost.
  [[nodiscard]] std::vector<std::pair<int, double>> links(Point position) const;
  [[nodiscard]] water::Labels search(Point from) const;
  [[nodiscard]] Arrival arrive(const water::Labels& labels, Point from, Point to) const;
  [[nodiscard]] Path straightened(const Path& way) const;

  const Workspace& area_;
  const Terrain& terrain_;
  Path nodes_;
  double reach_m_ = 0;
  PointIndex index_;
  std::unique_ptr<water::Graph> graph_;
};

}  // namespace flotilla
