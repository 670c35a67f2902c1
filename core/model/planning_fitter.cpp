#include "core/model/planning_fitter.hpp"

#include <utility>

#include "core/model/fitting/default_fitter.hpp"

namespace flotilla {
namespace {

class PlanningFitter final : public ModelFitter {
 public:
  PlanningFitter(std::shared_ptr<const ModelFitter> kind, double size_m)
      : kind_(std::move(kind)), size_m_(size_m) {}

  [[nodiscard]] std::shared_ptr<const Model> fit(const Observations& observations,
                                                 const Model* previous) const override {
    Observations certain = observations;
    certain.others.assign(observations.others.size(), {});
    for (const Relation& relation : certain_lenders(observations, size_m_))
      certain.others[relation.other] = observations.others[relation.other];
    return kind_->fit(certain, previous);
  }

 private:
  std::shared_ptr<const ModelFitter> kind_;
  double size_m_;
};

}  // namespace

std::shared_ptr<const ModelFitter> for_planning(std::shared_ptr<const ModelFitter> kind,
                                                const WaterMap& water) {
  return std::make_shared<PlanningFitter>(std::move(kind), size_of_m(water));
}

}  // namespace flotilla
