#include "planners/horizon/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "planners/parts/routing.hpp"

namespace flotilla::horizon {
namespace {

// What chance may do to one sketch: to the price of a stop, and to the worth of each target.
constexpr double kLeastLogPrice = -1.5;
constexpr double kMostLogPrice = 1;
constexpr double kMostLuck = 1.3;

bool has_room(const Course& course) { return course.stops().size() < course.allowance().stops; }

/// How much a reading at each target would lower the summed variance of them all.
class Gains {
 public:
  Gains(const ExpectedError& error, const Courses& courses) : gains_(error.targets().size()) {
    const std::vector<double> covariance = error.covariance(courses);
    const double unit = std::max(std::ranges::max(covariance), 1e-300);
    covariance_.reserve(covariance.size());
    for (const double entry : covariance) covariance_.push_back(static_cast<float>(entry / unit));
    constexpr double kLeastNoise = 1e-4;  // Single precision resolves no less.
    noise_ = static_cast<float>(std::max(error.noise_variance() / unit, kLeastNoise));
    subtract(std::vector<float>(size()));
  }

  [[nodiscard]] double at(std::size_t target) const {
    return gains_[target] / reading_variance(target);
  }

  void measure(std::size_t target) {
    std::vector<float> explained(&covariance_[target * size()],
                                 &covariance_[target * size()] + size());
    const float reading_sd = std::sqrt(reading_variance(target));
    for (float& entry : explained) entry /= reading_sd;
    subtract(explained);
  }

 private:
  [[nodiscard]] std::size_t size() const { return gains_.size(); }
  [[nodiscard]] float reading_variance(std::size_t target) const {
    return std::max(covariance_[target * size() + target], 0.0F) + noise_;
  }

  void subtract(const std::vector<float>& explained) {
    std::ranges::fill(gains_, 0);
    const std::size_t count = size();
    for (std::size_t i = 0; i < count; ++i) {
      float* row = &covariance_[i * count];
      const float factor = explained[i];
      for (std::size_t j = 0; j < count; ++j) {
        row[j] -= factor * explained[j];
        gains_[j] += row[j] * row[j];
      }
    }
  }

  std::vector<float> gains_;
  std::vector<float> covariance_;
  float noise_ = 0;
};

/// The cheapest way to take one target into one course.
struct Detour {
  std::size_t leg = 0;
  double extra_m = HUGE_VAL;
  bool exact = false;  ///< Otherwise it is measured in straight lines, and may be longer.
};

class Sketcher {
 public:
  Sketcher(const WaterMap& water, const ExpectedError& error, Courses& courses, Rng& rng)
      : water_(water),
        targets_(error.targets()),
        courses_(courses),
        gains_(error, courses),
        stop_price_(std::exp(rng.uniform(kLeastLogPrice, kMostLogPrice))),
        detours_(courses.size()) {
    for (const Point target : targets_) {
      parts_.push_back(water.is_navigable(target) ? water.part_of(target) : -1);
      luck_.push_back(rng.uniform(1, kMostLuck));
    }
    for (std::size_t course = 0; course < courses.size(); ++course) survey(course);
  }

  /// False once no course can afford another target.
  bool add_stop() {
    // Routing is dear, so only the detour that looks best is measured through water.
    constexpr int kMostChecks = 16;
    for (int check = 0;; ++check) {
      const auto choice = best_choice(check >= kMostChecks);
      if (!choice && check < kMostChecks) return false;
      if (!choice) return !std::exchange(gave_up_, true);
      const auto [course, target] = *choice;
      Detour& detour = detours_[course][target];
      if (detour.exact) {
        courses_[course].insert(detour.leg, targets_[target]);
        gains_.measure(target);
        parts_[target] = -1;
        survey(course);
        gave_up_ = false;
        return true;
      }
      measure_detour(courses_[course], detour.leg, target);
      detour = cheapest_detour(courses_[course], target);
    }
  }

 private:
  [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> best_choice(
      bool only_exact) const {
    std::optional<std::pair<std::size_t, std::size_t>> choice;
    double best = 0;
    for (std::size_t course = 0; course < courses_.size(); ++course) {
      const Allowance& allowance = courses_[course].allowance();
      const double spare_m = courses_[course].spare_m();
      const double stop_m = stop_price_ * allowance.length_m / static_cast<double>(allowance.stops);
      for (std::size_t target = 0; target < detours_[course].size(); ++target) {
        const Detour& detour = detours_[course][target];
        if (parts_[target] < 0 || detour.extra_m > spare_m || (only_exact && !detour.exact)) {
          continue;
        }
        const double worth = luck_[target] * gains_.at(target) * allowance.length_m /
                             (std::max(detour.extra_m, 0.0) + stop_m);
        if (worth <= best) continue;
        best = worth;
        choice = {course, target};
      }
    }
    return choice;
  }

  void survey(std::size_t index) {
    const Course& course = courses_[index];
    detours_[index].clear();
    if (!has_room(course)) return;
    const int part = water_.part_of(course.leg_start(0));
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      detours_[index].push_back(parts_[target] == part ? cheapest_detour(course, target)
                                                       : Detour{});
    }
  }

  [[nodiscard]] Detour cheapest_detour(const Course& course, std::size_t target) const {
    Detour best;
    const std::vector<Way>& known = ways_[target];
    for (std::size_t leg = 0; leg <= course.stops().size(); ++leg) {
      const double share = course.leg_share(leg);
      bool exact = true;
      const auto way_m = [&](Point end) {
        const auto found = std::ranges::find(known, end, &Way::end);
        exact = exact && found != known.end();
        return found != known.end() ? found->length_m : distance_m(end, targets_[target]);
      };
      const double there_m = way_m(course.leg_start(leg));
      const double extra_m =
          there_m + (share > 0 ? share * (way_m(course.leg_end(leg)) - course.leg_m(leg)) : 0);
      if (extra_m < best.extra_m) best = {leg, extra_m, exact};
    }
    return best;
  }

  void measure_detour(const Course& course, std::size_t leg, std::size_t target) {
    std::vector<Way>& known = ways_[target];
    const auto measure = [&](Point end) {
      if (std::ranges::count(known, end, &Way::end) > 0) return;
      known.push_back({end, water_.route_length_m(end, targets_[target])});
    };
    measure(course.leg_start(leg));
    if (course.leg_share(leg) > 0) measure(course.leg_end(leg));
  }

  struct Way {
    Point end;
    double length_m = 0;
  };

  const WaterMap& water_;
  const Path& targets_;
  Courses& courses_;
  Gains gains_;
  double stop_price_;       ///< What a stop costs, in average legs.
  std::vector<int> parts_;  ///< For each target; -1 if it is taken or not navigable.
  std::vector<double> luck_;
  std::vector<std::vector<Detour>> detours_;  ///< By course and target; none for a full course.
  std::vector<std::vector<Way>> ways_{targets_.size()};  ///< Those measured, from each target.
  bool gave_up_ = false;
};

/// Adds a stop where no target can be afforded: half way along the longest leg, or, for a course
/// that goes nowhere yet, as far as it can in any direction.
void add_free_stop(const WaterMap& water, Course& course, Rng& rng) {
  std::size_t longest = 0;
  const auto counted_m = [&](std::size_t leg) { return course.leg_share(leg) * course.leg_m(leg); };
  for (std::size_t leg = 1; leg <= course.stops().size(); ++leg) {
    if (counted_m(leg) > counted_m(longest)) longest = leg;
  }
  Path way = course.leg_path(longest);
  double along_m = course.leg_m(longest) / 2;
  if (course.stops().empty() && course.spare_m() > counted_m(0)) {
    way = way_towards(water, way.front(), random_place(water, way.front(), rng));
    along_m = course.spare_m() / (1 + course.allowance().home_share);
  }
  course.insert(
      longest, water.nearest_navigable(path_head(way, along_m).back(), water.part_of(way.front())));
}

}  // namespace

void sketch(const WaterMap& water, const ExpectedError& error, Courses& courses, Rng& rng) {
  if (std::ranges::none_of(courses, has_room)) return;
  Sketcher sketcher(water, error, courses, rng);
  while (sketcher.add_stop()) {
  }
  for (Course& course : courses) {
    while (has_room(course)) add_free_stop(water, course, rng);
  }
}

}  // namespace flotilla::horizon
