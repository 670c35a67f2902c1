// The planners of Peralta (2022), chapter 3: each is one choice of partition, acquisition function,
// fusion, adaptation and router, and every choice is an option of each.

#include <algorithm>
#include <utility>

#include "planners/parts/acquisition.hpp"
#include "planners/parts/fusion.hpp"
#include "planners/parts/partition.hpp"
#include "planners/parts/routing.hpp"
#include "planners/parts/rrt_star.hpp"
#include "planners/parts/tours.hpp"
#include "planners/registry.hpp"
#include "planners/thesis/step.hpp"

namespace flotilla {
namespace {

enum class Fusion { kCoupled, kDecoupled, kNsga2 };
enum class Adaptation { kTruncated, kSplit, kMasked, kNone };

// Each list of names is in the order of its enumeration.
using Names = std::vector<std::string>;
const Names kAcquisitions{"ei", "pi", "sei", "deviation", "mes", "pes"};
const Names kFusions{"coupled", "decoupled", "nsga2"};
const Names kAdaptations{"truncated", "split", "masked", "none"};
const Names kPartitions{"water", "euclidean", "none", "frozen"};  // The last is kWater, held still.

template <class Enum>
Enum chosen(const Names& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

/// The boats' homes, then those of every other boat that has ever worked, which `memory` keeps.
std::vector<Point> launch_points(const PlanRequest& request, std::string& memory) {
  Tours homes = load_tours(request.memory);
  for (const BoatView& boat : request.boats) homes[boat.name] = {boat.home};
  memory = save_tours(homes);
  std::vector<Point> points;
  for (const BoatView& boat : request.boats) {
    points.push_back(boat.home);
    homes.erase(boat.name);
  }
  for (const auto& gone : homes)
    points.insert(points.end(), gone.second.begin(), gone.second.end());
  return points;
}

class AcquisitionPlanner final : public Planner {
 public:
  explicit AcquisitionPlanner(const Options& options)
      : acquisition_{chosen<AcquisitionOptions::Kind>(kAcquisitions, options.text("acquisition")),
                     options.number("xi"), options.text("seek") == "maximum"},
        fusion_(chosen<Fusion>(kFusions, options.text("fusion"))),
        adaptation_(chosen<Adaptation>(kAdaptations, options.text("adaptation"))),
        frozen_(options.text("partition") == "frozen"),
        partition_(
            chosen<Partition::Kind>(kPartitions, frozen_ ? "water" : options.text("partition"))),
        pareto_{options.integer("population"), options.integer("generations")},
        lambda_(options.has("lambda") ? options.number("lambda") : 0),
        uses_rrt_star_(options.text("router") == "rrt-star") {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    std::optional<Partition> partition;
    std::string memory;
    if (frozen_) partition.emplace(request, partition_, launch_points(request, memory));
    Plan plan = answer_each(request, [&](std::size_t index) -> Task {
      const BoatView& boat = request.boats[index];
      if (is_newcomer(boat)) return measure_here(boat);
      if (!partition) partition.emplace(request, partition_);
      return next_task(request, boat, partition->region(index), rng);
    });
    plan.memory = std::move(memory);
    return plan;
  }

 private:
  Task next_task(const PlanRequest& request, const BoatView& boat, const Region& region,
                 Rng& rng) const {
    std::vector<Objective> objectives = objectives_for(request, boat, region, rng);
    if (objectives.empty()) return Retire{};
    const double step_m =
        lambda_ > 0 ? thesis_step_m(request, boat, lambda_) : request.goal.stop_spacing_m;
    if (adaptation_ == Adaptation::kMasked) {
      for (Objective& one : objectives) one = masked(std::move(one), boat.position, step_m);
    }
    const Point goal = fuse(std::move(objectives), region, boat.position, rng);
    const Path way = way_to(request.water, boat.position, goal, rng);
    if (adaptation_ == Adaptation::kTruncated) return stops_along(way, step_m, 1);
    return stops_along(way, adaptation_ == Adaptation::kSplit ? step_m : path_length_m(way));
  }

  /// One for each parameter that the boat measures.
  std::vector<Objective> objectives_for(const PlanRequest& request, const BoatView& boat,
                                        const Region& region, Rng& rng) const {
    std::vector<Acquisition> acquisitions;
    for (std::size_t parameter = 0; parameter < request.models.size(); ++parameter) {
      if (boat.measures(parameter))
        acquisitions.emplace_back(request, parameter, acquisition_, rng);
    }
    if (acquisition_.kind == AcquisitionOptions::Kind::kPredictiveEntropy &&
        !acquisitions.empty()) {
      // Until a place is supposed they score deviation, whose peak stands for the Pareto set.
      const Point peak =
          best_place(region, coupled({acquisitions.begin(), acquisitions.end()}), rng);
      for (Acquisition& acquisition : acquisitions) acquisition.suppose_measured(peak);
    }
    return {acquisitions.begin(), acquisitions.end()};
  }

  Point fuse(std::vector<Objective> objectives, const Region& region, Point from, Rng& rng) const {
    if (fusion_ == Fusion::kNsga2)
      return nearest_pareto_place(region, objectives, from, pareto_, rng);
    const auto fusion = fusion_ == Fusion::kCoupled ? coupled : decoupled;
    return best_place(region, fusion(std::move(objectives)), rng);
  }

  Path way_to(const WaterMap& water, Point from, Point goal, Rng& rng) const {
    constexpr int kRrtDraws = 500;
    if (uses_rrt_star_) {
      const Point start = water.nearest_navigable(from, water.part_of(from));
      if (auto way = rrt_star(water, start, goal, kRrtDraws, rng)) return *way;
    }
    return way_towards(water, from, goal);
  }

  AcquisitionOptions acquisition_;
  Fusion fusion_;
  Adaptation adaptation_;
  bool frozen_;
  Partition::Kind partition_;
  ParetoSearch pareto_;
  double lambda_;
  bool uses_rrt_star_;
};

OptionSpec one_of(std::string name, std::string default_value, std::string help, Names choices) {
  return {.name = std::move(name),
          .default_value = std::move(default_value),
          .help = std::move(help),
          .choices = std::move(choices)};
}

struct Preset {
  std::string name;
  std::string summary;
  std::string acquisition;
  std::string fusion;
  std::string model = "thesis";
  std::string lambda = "0.5";
};

PlannerEntry entry_for(const Preset& preset, PlannerRole role = PlannerRole::kNone) {
  using enum OptionSpec::Type;
  return {
      .name = preset.name,
      .summary = preset.summary,
      .model = preset.model,
      .options = {one_of("acquisition", preset.acquisition, "What a place is worth", kAcquisitions),
                  one_of("fusion", preset.fusion, "How the parameters choose one goal", kFusions),
                  one_of("adaptation", "truncated", "How the goal becomes stops", kAdaptations),
                  one_of("partition", "water", "How the water is shared out", kPartitions),
                  one_of("router", "graph", "What finds a way round land", {"graph", "rrt-star"}),
                  one_of("seek", "minimum", "Which way is improvement", {"minimum", "maximum"}),
                  lambda_option(preset.lambda),
                  {"xi", kNumber, "1", "The least improvement that counts, in deviations", 0, 100},
                  {"population", kInteger, "50", "Of NSGA-II", 4, 10'000},
                  {"generations", kInteger, "150", "Of NSGA-II", 1, 10'000}},
      .make = make_planner_from<AcquisitionPlanner>,
      .role = role};
}

const PlannerRegistry::Add kThesis(
    entry_for({"thesis", "The nearest Pareto point of the expected improvements, by NSGA-II", "ei",
               "nsga2"}));
const PlannerRegistry::Add kCoupled(
    entry_for({"thesis-coupled", "The greatest sum of the parameters' expected improvements", "ei",
               "coupled"},
              PlannerRole::kFallback));
const PlannerRegistry::Add kDecoupled(
    entry_for({"thesis-decoupled", "The greatest expected improvement of any one parameter", "ei",
               "decoupled"}));
const PlannerRegistry::Add kPesmoc(entry_for(
    {"pesmoc", "Predictive entropy search, as the thesis adapts it to mapping", "pes", "coupled"}));
const PlannerRegistry::Add kMaxVariance(
    entry_for({"max-variance", "Heads for the least certain place in the boat's region",
               "deviation", "coupled", "default", ""}));

}  // namespace
}  // namespace flotilla
