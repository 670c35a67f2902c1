#include <numbers>
#include <set>

#include "app/analysis/final_models.hpp"
#include "app/config/mission_flags.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/shell/progress.hpp"
#include "core/level/training.hpp"
#include "core/point_index.hpp"
#include "core/text.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/networks_file.hpp"
#include "planners/registry.hpp"
#include "sim/world/simulated_sensor.hpp"

namespace flotilla {
namespace {

/// A mission, and the field of its focus parameter.
struct Source {
  Scenario scenario;
  level::TestField field;
};

/// The options of another planner say nothing of how to track.
void choose_tracking(pb::Mission& mission) {
  const std::string& tracker = planner_for(PlannerRole::kLevelTracker).name;
  if (mission.planner().name() != tracker && mission.planner().has_name()) mission.clear_planner();
  mission.mutable_planner()->set_name(tracker);
  // The Kalman filter steers while the examples are collected.
  mission.mutable_planner()->mutable_options()->erase(level::kFilterOption);
  mission.clear_networks();
}

Result<Source> simulated_source(pb::Mission asked) {
  choose_tracking(asked);
  const Scenario scenario = FLOTILLA_TRY(
      prepare_scenario(asked, FLOTILLA_TRY(load_geography(asked, print_notes_to(stderr)))));
  const std::size_t focus = focus_of(scenario.mission);
  const auto truth = std::make_shared<const Field>(scenario);
  return Source{
      scenario,
      {[=](Point place) { return truth->value(focus, place, 0); },
       [water = scenario.geography.area->map()](Point place) { return water->is_navigable(place); },
       noise_sd(scenario.mission, *truth, static_cast<int>(focus))}};
}

/// The field is the mission's map, wherever a sample is near. A simulated truth is not looked at.
Result<Source> recorded_source(const std::filesystem::path& folder, const pb::Mission& asked) {
  const auto database = FLOTILLA_TRY(MissionDatabase::open(folder));
  Scenario scenario = FLOTILLA_TRY(database->mission_spec().and_then(from_mission_spec));
  const pb::Record record = FLOTILLA_TRY(database->read());
  const std::vector<Sample> samples = screen_samples(record, scenario).samples;
  const Models models = FLOTILLA_TRY(fit_models(samples, scenario));

  pb::Mission& mission = scenario.mission;
  choose_tracking(mission);
  if (asked.has_threshold()) mission.set_threshold(asked.threshold());
  if (asked.has_seed()) mission.set_seed(asked.seed());
  if (asked.has_focus()) {
    FLOTILLA_TRY(in_context("focus", parameter_mask(mission, {asked.focus()})));
    mission.set_focus(asked.focus());
  }
  for (const auto& [name, value] : asked.planner().options())
    (*mission.mutable_planner()->mutable_options())[name] = value;
  if (!mission.has_threshold())
    return invalid("{} has no threshold; give the level to learn with --threshold",
                   folder.string());
  const std::shared_ptr<const Model>& model = models[focus_of(mission)];
  if (model->summary().readings == 0)
    return invalid("{} has no readings to learn from", folder.string());

  Path places;
  for (const Sample& sample : samples) places.push_back(sample.position);
  const auto is_open = [index = std::make_shared<const PointIndex>(places),
                        water = scenario.geography.area->map(),
                        reach_m = mission.stop_spacing_m()](Point place) {
    return index->nearest(place).squared_m2 < reach_m * reach_m && water->is_navigable(place);
  };
  return Source{scenario,
                {[model](Point place) { return model->predict_mean({{&place, 1}}).front(); },
                 is_open, model->summary().noise_sd}};
}

/// A recorded mission brings its own lake, field and fleet.
Result<> check_flags_for_record(const Arguments& arguments) {
  constexpr const char* kAdvice =
      "only the threshold, focus, seed and planner's options can change";
  for (const char* flag :
       {"--map", "--lake", "--truth", "--boats", "--range-m", "--max-samples", "--no-return"}) {
    if (arguments.has(flag)) return invalid("{} does not go with --from: {}", flag, kAdvice);
  }
  const std::set<std::string> changeable = {"threshold", "focus", "seed", "planner", "networks"};
  for (const std::string& setting : arguments.list("--set")) {
    if (!changeable.contains(lower_case(setting.substr(0, setting.find_first_of(".=")))))
      return invalid("--set {} does not go with --from: {}", setting, kAdvice);
  }
  return {};
}

Result<> train(const Arguments& arguments) {
  if (arguments.has("--from")) FLOTILLA_TRY(check_flags_for_record(arguments));
  const int points = FLOTILLA_TRY(arguments.integer("--points", 9996, 500, 1'000'000));
  const int epochs = FLOTILLA_TRY(arguments.integer("--epochs", 8, 1, 1000));
  const pb::Mission asked = FLOTILLA_TRY(read_mission(arguments));
  const std::filesystem::path file = arguments.text("--out", asked.networks());
  if (file.empty()) return invalid("say where the networks go, with --out FILE");
  if (std::filesystem::exists(file) && !arguments.has("--overwrite"))
    return invalid("{} is already there; use --overwrite to replace it", file.string());
  const auto [scenario, field] =
      FLOTILLA_TRY(arguments.has("--from") ? recorded_source(arguments.text("--from"), asked)
                                           : simulated_source(asked));

  const pb::Mission& mission = scenario.mission;
  const ChosenPlanner tracker = FLOTILLA_TRY(look_up_planner(from_message(mission.planner())));
  const level::Settings settings =
      level::settings_from(tracker.options, mission.threshold(), scenario.water().area_m2());
  Rng rng = Rng(mission.seed()).fork("train");
  const std::vector<level::Rollout> runs =
      FLOTILLA_TRY(level::collect_runs(field, settings, scenario.water().nodes(), points, rng));
  const level::Trained trained = FLOTILLA_TRY(level::train(runs, settings, epochs, rng));

  std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
  FLOTILLA_TRY(replace_file(file, write_networks(trained.networks)));
  constexpr double kDegrees = 180 / std::numbers::pi;
  fmt::print(
      "Learnt the contour at {:g} from {} steps of {:.3g} m.\n"
      "On steps kept out of the training, the gradient turns by {:.2f}° a step, and the networks "
      "err by {:.2f}° (both RMS).\nThe networks are in {}\n",
      settings.level, points, settings.step_m, trained.plain_turn_error_rad * kDegrees,
      trained.turn_error_rad * kDegrees, file.string());
  return {};
}

const CommandRegistry::Add kTrain(
    {.name = "train",
     .summary = "Fit the networks that track a level to a simulated field or a recorded mission",
     .flags = mission_flags() +
              std::vector<Flag>{
                  {"--from", "DIR", "Learn from this mission's samples, not a simulated field"},
                  {"--out", "FILE", "Where the networks go (default: the mission's `networks`)"},
                  {"--overwrite", "", "Replace a file that is already there"},
                  {"--points", "N", "Steps along the contour to learn from (default 9996)"},
                  {"--epochs", "N", "Passes over them (default 8)"}},
     .examples = "  flotilla train examples/level-track.toml --out out/oxygen.networks\n"
                 "  flotilla train --from out/survey --threshold 7 --out out/oxygen.networks",
     .run = train});

}  // namespace
}  // namespace flotilla
