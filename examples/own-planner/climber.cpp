#include "planners/parts/acquisition.hpp"
#include "planners/parts/fusion.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

/// Goes to where the first parameter is most likely to beat its highest reading.
class Climber final : public Planner {
 public:
  explicit Climber(const Options& options) : xi_(options.number("xi")) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    const Partition partition(request, Partition::Kind::kWater);
    const Acquisition worth(request, 0, {.xi = xi_, .seeks_maximum = true}, rng);
    return answer_each(request, [&](std::size_t boat) {
      return FollowRoute{{{best_place(partition.region(boat), worth, rng)}}};
    });
  }

 private:
  double xi_;
};

const PlannerRegistry::Add kAdded({
    .name = "climber",
    .summary = "Seeks the highest reading",
    .options = {{"xi", OptionSpec::Type::kNumber, "0.1", "The least gain that counts", 0, 10}},
    .make = make_planner_from<Climber>,
});

}  // namespace
}  // namespace flotilla
