#include "app/python/environment.hpp"

#include <optional>
#include <utility>

#include "app/analysis/final_models.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/mission_flags.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/python/job.hpp"
#include "drivers/outside_planner/dialogue.hpp"
#include "messages/wire/validate.hpp"
#include "sim/chaos/fault_draw.hpp"
#include "sim/score.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla::python {
namespace {

class SimulatedEnvironment final : public Environment {
 public:
  Result<> load(const Settings& settings) {
    pb::PlannerQuery::Turn turn;
    turn.set_cells(settings.cells);
    turn.set_boats(settings.boats);
    turn.set_step_m(settings.step_m);
    FLOTILLA_TRY(in_context("view", validate(turn)));
    draws_faults_ = settings.draws_faults;
    mission_ = FLOTILLA_TRY(read_mission(settings.mission));
    mission_.clear_planner();
    mission_.mutable_planner()->set_name("outside");
    (*mission_.mutable_planner()->mutable_options())["function"] = job_.offer("environment");
    const NoteSink note = [&](const std::string& lines) { notes_ += lines; };
    scenario_ = FLOTILLA_TRY(load_scenario(mission_, settings.mission.text("MISSION"), note));
    FLOTILLA_TRY(VirtualMission::check(scenario_));
    earlier_ = FLOTILLA_TRY(read_earlier_tables(scenario_, note));
    view_ = std::make_unique<PolicyView>(scenario_.water(), view_settings(turn));
    if (view_->places().empty()) return invalid("view: no cell is on the water; give more cells");
    return {};
  }

  [[nodiscard]] std::size_t parameters() const override {
    return scenario_.mission.parameters_size();
  }
  [[nodiscard]] const std::string& notes() const override { return notes_; }

  Result<Step> reset(std::uint64_t seed) override {
    turns_.reset();
    job_.stop();
    mission_.set_seed(seed);
    scenario_ = FLOTILLA_TRY(prepare_scenario(mission_, scenario_.geography));
    if (draws_faults_) add_drawn(scenario_);
    job_.start([this](const std::stop_token& stop) -> Result<> {
      VirtualMission mission(scenario_);
      field_ = std::make_unique<Field>(mission.world().field);
      record_ = FLOTILLA_TRY(
          mission.run({.earlier = earlier_, .give_up = [&] { return stop.stop_requested(); }}));
      return {};
    });
    return next_turn();
  }

  Result<Step> step(Point move) override {
    if (!turns_) return failed("no episode is under way; call reset");
    if (!std::isfinite(length_m(move))) return invalid("an action must be two finite numbers");
    turns_->move(move);
    return next_turn();
  }

 private:
  Result<Step> next_turn() {
    while (!turns_ || turns_->are_over()) {
      if (turns_) job_.answer(turns_->plan());
      turns_.reset();
      const Job::Question* question = job_.wait(std::chrono::hours(1));
      if (question != nullptr) {
        request_ = &question->request;
        turns_ = std::make_unique<Turns>(*view_, *request_);
      } else if (const std::optional<Result<>> outcome = job_.outcome()) {
        FLOTILLA_TRY(*outcome);
        return last_step();
      }
    }
    const auto model = [&](std::size_t i) -> const Model& { return request_->models.model(i); };
    return Step{turns_->observation(), error_of(turns_->maps(), model, request_->time_s),
                request_->time_s, request_->samples.size(), turns_->boat().name};
  }

  /// With the maps that `flotilla run` would write.
  [[nodiscard]] Result<Step> last_step() const {
    const std::vector<Sample> samples = screen_samples(record_, scenario_).samples;
    const Models models = FLOTILLA_TRY(fit_models(samples, scenario_));
    const double time_s = latest_time_s(samples);
    std::vector<PolicyView::Map> maps;
    for (const auto& model : models) maps.push_back(view_->map_of(*model, time_s));
    const auto model = [&](std::size_t i) -> const Model& { return *models[i]; };
    return Step{view_->observe(maps), error_of(maps, model, time_s), record_.state().time_s(),
                samples.size(), ""};
  }

  /// A field from a table of sites is known only at them, so the view's maps do not serve.
  template <class ModelOf>
  [[nodiscard]] double error_of(std::span<const PolicyView::Map> maps, const ModelOf& model,
                                double time_s) const {
    const std::span<const Point> sites = field_->scored_sites();
    const std::span<const Point> places = sites.empty() ? view_->places() : sites;
    std::vector<double> truth(places.size());
    double sum = 0;
    for (std::size_t parameter = 0; parameter < maps.size(); ++parameter) {
      for (std::size_t i = 0; i < places.size(); ++i)
        truth[i] = field_->value(parameter, places[i], time_s);
      const Score result = sites.empty()
                               ? score(truth, maps[parameter].prediction)
                               : score(truth, model(parameter).predict({sites, {&time_s, 1}}));
      sum += result.rmse / (field_->sd(parameter) > 0 ? field_->sd(parameter) : 1);
    }
    return sum / static_cast<double>(maps.size());
  }

  pb::Mission mission_;
  bool draws_faults_ = false;
  pb::Record earlier_;
  std::string notes_;
  std::unique_ptr<PolicyView> view_;

  // Of the episode. Its thread and the caller's never run at once.
  Scenario scenario_;
  std::unique_ptr<Field> field_;
  pb::Record record_;
  const PlanRequest* request_ = nullptr;
  std::unique_ptr<Turns> turns_;
  Job job_;  ///< Last, since its work uses the rest.
};

}  // namespace

Result<std::unique_ptr<Environment>> Environment::open(const Settings& settings) {
  auto environment = std::make_unique<SimulatedEnvironment>();
  FLOTILLA_TRY(environment->load(settings));
  return environment;
}

}  // namespace flotilla::python
