// A whole planner in one file, with a check of its missions and outputs of its own.

#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

class Trough final : public Planner {
 public:
  explicit Trough(const Options& /*options*/) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    return answer_each(request, [&](std::size_t boat) {
      const Point goal = random_place(request.water, request.boats[boat].position, rng);
      return FollowRoute{{{goal}}};
    });
  }
};

Result<Finding> low_samples(const MissionOutcome& outcome) {
  Finding finding;
  for (const Sample& sample : outcome.samples) {
    if (sample.values[outcome.goal.focus] < *outcome.goal.threshold)
      finding.points.push_back(sample.position);
  }
  finding.values = {{"count", static_cast<double>(finding.points.size())}};
  finding.summary = fmt::format("{} samples are low.", finding.points.size());
  return finding;
}

const PlannerRegistry::Add kAdded({
    .name = "trough",
    .summary = "Stops at random, and lists the samples below the threshold",
    .make = make_planner_from<Trough>,
    .check = [](const Options& /*options*/, const MissionFacts& mission) -> Result<> {
      if (mission.goal.threshold) return {};
      return invalid("trough needs --threshold");
    },
    .outputs =
        [](const Options& /*options*/) {
          return PlannerOutputs{.best_place = Extreme::kMinimum,
                                .custom = {{"low_samples", low_samples}}};
        },
});

}  // namespace
}  // namespace flotilla
