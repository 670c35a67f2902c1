#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/planner.hpp"

namespace flotilla {

/// What a learned policy sees of a mission, and how far it moves a boat. The observation has the
/// same size on any lake and for any fleet. messages/planner.proto gives its layout.
class PolicyView {
 public:
  struct Settings {
    std::size_t cells = 0;  ///< Along each side of the grids.
    std::size_t boats = 0;  ///< Rows in the table of boats.
    double step_m = 0;      ///< The longest move; 0 for two stop spacings.

    bool operator==(const Settings&) const = default;
  };

  PolicyView(const WaterMap& water, Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// A place on the water in each cell that has any.
  [[nodiscard]] std::span<const Point> places() const { return places_; }

  /// One parameter's map, at `places`.
  struct Map {
    Prediction prediction;
    ModelSummary summary;
  };
  [[nodiscard]] Map map_of(const Model& model, double time_s) const;

  /// With the table of boats and the limits left at zero.
  [[nodiscard]] std::vector<float> observe(std::span<const Map> maps) const;
  /// For the boat whose turn it is. `goals` has one for each boat of the request.
  [[nodiscard]] std::vector<float> observe(std::span<const Map> maps, const PlanRequest& request,
                                           std::size_t boat, std::span<const Point> goals) const;

  /// Where a move takes the boat: east and north in steps, cut to one step and kept on its water.
  [[nodiscard]] Point goal_of(const PlanRequest& request, const BoatView& boat, Point move) const;

 private:
  [[nodiscard]] double step_m(const PlanRequest& request) const;

  Settings settings_;
  Point centre_;
  double half_width_m_ = 0;
  std::vector<Point> places_;
  std::vector<std::size_t> cells_;  ///< Of each place.
};

/// Makes one plan from a policy's moves. The asking boats take turns, and each sees where those
/// before it are going. A boat that has just joined measures where it is, and takes no turn.
class Turns {
 public:
  /// Both must outlive this.
  Turns(const PolicyView& view, const PlanRequest& request);

  [[nodiscard]] bool are_over() const { return boat_ == request_.boats.size(); }
  /// Once they are over.
  [[nodiscard]] const Plan& plan() const { return plan_; }

  // Until then.
  [[nodiscard]] const BoatView& boat() const { return request_.boats[boat_]; }
  [[nodiscard]] std::span<const PolicyView::Map> maps() const { return maps_; }
  [[nodiscard]] std::vector<float> observation() const;
  void move(Point move);

 private:
  void assign(Point goal);
  void find_next();

  const PolicyView& view_;
  const PlanRequest& request_;
  std::vector<PolicyView::Map> maps_;
  std::vector<Point> goals_;
  std::size_t boat_ = 0;
  Plan plan_;
};

}  // namespace flotilla
