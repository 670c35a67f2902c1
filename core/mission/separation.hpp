#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/water/workspace.hpp"

namespace flotilla {

/// The distances on which all boats of a mission agree.
struct SeparationRule {
  double keep_m = 0;     ///< Between two fixes: the separation, and both position errors. 0 is off.
  double hearing_m = 0;  ///< Boats further apart than this need not know of each other.

  /// At which a boat stops to wait, so that a third can still pass between the two.
  [[nodiscard]] double waiting_m() const { return 2.3 * keep_m; }
  /// A boat that stays within this of one place is still.
  [[nodiscard]] double still_within_m() const { return keep_m / 3; }
};

/// For boats of up to `speed_mps` that are to stay `separation_m` apart, or with 0 need not.
SeparationRule separation_rule(double separation_m, double gps_error_m, double speed_mps);

/// Where another boat is, and no more: nothing says where it is going.
struct Neighbour {
  Point position;
  double uncertainty_m = 0;  ///< It stays within this of `position` until it is next heard of.
  double still_s = 0;        ///< How long it has been there.
};

/// How a boat hears others directly, as by AIS.
class Transponder {
 public:
  virtual ~Transponder() = default;

  /// Not 0, and the same for all that hear each other.
  [[nodiscard]] virtual std::uint64_t channel() const = 0;
  /// It is repeated until the next call, even if the boat's program dies. None is silence.
  virtual void announce(const std::optional<Neighbour>& self) = 0;
  /// Adds the others that are within hearing of `position`.
  virtual void listen(Point position, std::vector<Neighbour>& heard) const = 0;
};

/// How far a boat may go along `course`, a unit vector, and stay `keep_m` from wherever each
/// neighbour may be. One that is nearer already may only open the distance.
double free_run_m(Point from, Point course, std::span<const Neighbour> neighbours, double keep_m);
bool is_free(Point from, Point to, std::span<const Neighbour> neighbours, double keep_m);

/// A short way through water and round the neighbours, less its start: A* on their visibility
/// graph. It prefers to keep right, so that two boats which meet turn opposite ways.
std::optional<Path> detour(const Workspace& workspace, Point from, Point to,
                           std::span<const Neighbour> neighbours, double keep_m);

/// The longest stretch of the path on which there is no room to pass another boat.
double longest_narrows_m(const Workspace& workspace, const Path& path, double keep_m);

/// The free place up to `run_m` away that is furthest from `other`, if any is further than `from`.
std::optional<Point> retreat(const Workspace& workspace, Point from, Point other, double run_m,
                             std::span<const Neighbour> neighbours, double keep_m);

}  // namespace flotilla
