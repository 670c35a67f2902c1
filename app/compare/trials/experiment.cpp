#include "app/compare/trials/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "app/compare/results/measure_info.hpp"
#include "app/compare/trials/fault_axes.hpp"
#include "app/compare/trials/run_trial.hpp"
#include "app/compare/trials/setup_text.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/outputs/without_folders.hpp"
#include "app/shell/settings.hpp"
#include "core/model/fitter.hpp"
#include "messages/convert/convert.hpp"
#include "planners/registry.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla::compare {
namespace {

/// The settings that the mission's files are read by.
std::string lake_key(const pb::Mission& mission) {
  pb::Mission read;
  *read.mutable_map() = mission.map();
  read.mutable_truth()->set_file(mission.truth().file());
  read.mutable_truth()->set_from_sites(mission.truth().from_sites());
  *read.mutable_sites() = mission.sites();
  *read.mutable_covariates() = mission.covariates();
  read.set_inputs(mission.inputs());
  *read.mutable_terrain() = mission.terrain();
  *read.mutable_boats() = mission.boats();
  *read.mutable_earlier() = mission.earlier();
  read.mutable_truth()->set_over_time(mission.truth().over_time());
  if (!mission.earlier().empty() || mission.truth().from_sites() || mission.truth().over_time()) {
    *read.mutable_parameters() = mission.parameters();
    read.mutable_truth()->set_count(mission.truth().count());
  }
  return read.SerializeAsString();
}

/// Clears every key that names a file.
void clear_paths(google::protobuf::Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->options().GetExtension(pb::path)) {
      reflection.ClearField(&message, field);
    } else if (field->message_type() != nullptr && !field->is_repeated()) {
      clear_paths(*reflection.MutableMessage(&message, field));
    } else if (field->message_type() != nullptr && !field->is_map()) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i)
        clear_paths(*reflection.MutableRepeatedMessage(&message, field, i));
    }
  }
}

Result<> check_axes(const std::vector<Axis>& axes, const char* flag) {
  for (const auto& [key, values] : axes) {
    if (key == "seed" || key == "planner" || key == "planner.name")
      return invalid("{} {}: use --seeds and --planners for those", flag, key);
    if (values.empty()) return invalid("{} {}: give at least one value", flag, key);
  }
  return {};
}

bool takes_option(const std::string& planner, const std::string& option) {
  const auto entry = PlannerRegistry::find("planner", planner);
  return entry && std::ranges::count((*entry)->options, option, &OptionSpec::name) > 0;
}

/// The mission's planner options go to each planner that takes them. One that none takes is kept,
/// so that it is reported.
void choose_planner(const Choice& planner, std::span<const Choice> all, pb::Choice& choice) {
  const pb::Choice given = std::exchange(choice, {});
  choice.set_name(planner.name);
  for (const auto& [option, value] : given.options()) {
    const auto takes_it = [&option = option](const Choice& one) {
      return takes_option(one.name, option);
    };
    const bool known = std::ranges::any_of(all, takes_it) || takes_it({given.name()});
    if (takes_it(planner) || !known) (*choice.mutable_options())[option] = value;
  }
  for (const auto& [option, value] : planner.options) (*choice.mutable_options())[option] = value;
}

}  // namespace

Result<Experiment> Experiment::prepare(const Request& request, const NoteSink& note) {
  const int score_points = request.score_points.value_or(kDefaultScorePoints);
  FLOTILLA_TRY(
      in_context("--score-points",
                 check_bounds({.min = kMinScorePoints, .max = kMaxScorePoints}, score_points)));
  Experiment experiment;
  experiment.base_ = request.mission;
  experiment.stop_ = request.stop;
  FLOTILLA_TRY(experiment.set_design(request));
  FLOTILLA_TRY(experiment.load_and_check(score_points, note));
  experiment.design_.fingerprint = experiment.fingerprint(request.score_points);
  FLOTILLA_TRY(experiment.choose_scores(request.judge_by));
  Design& design = experiment.design_;
  design.setup =
      setup_text(FLOTILLA_TRY(experiment.scenario_for(design.cases()[0], 0, design.first_seed)),
                 design, request.cycles);
  pb::Mission shared = without_folders(request.mission);
  shared.clear_seed();
  shared.mutable_planner()->clear_name();
  if (shared.planner().options().empty()) shared.clear_planner();
  design.settings = to_toml(shared);
  return experiment;
}

Result<> Experiment::choose_scores(const std::string& judge_by) {
  if (!judge_by.empty()) {
    design_.scores = {judge_by};
    return check_is_score(judge_by);
  }
  std::vector<PlannerOutputs> aims;
  for (std::size_t planner = 0; planner < planners_.size(); ++planner) {
    const pb::Mission mission =
        FLOTILLA_TRY(mission_for(design_.cases()[0], planner, design_.first_seed));
    aims.push_back(FLOTILLA_TRY(look_up_planner(from_message(mission.planner()))).outputs());
  }
  for (const MeasureInfo& measure : described_measures()) {
    if (measure.is_aim_of && std::ranges::any_of(aims, measure.is_aim_of))
      design_.scores.insert(design_.scores.begin(), measure.name);
  }
  return {};
}

Result<> Experiment::set_design(const Request& request) {
  design_ = {.planners = request.planners,
             .axes = request.axes,
             .first_seed = request.first_seed,
             .seeds = request.seeds,
             .shared_model = request.shared_model};
  if (design_.planners.empty()) {
    if (base_.planner().name().empty())
      return invalid("say which planners to compare, such as --planners thesis,lawnmower");
    design_.planners = FLOTILLA_TRY(in_context("--planners", parse_list(base_.planner().name())));
  }
  for (const std::string& planner : design_.planners)
    planners_.push_back(FLOTILLA_TRY(in_context("--planners", parse_choice(planner))));
  if (design_.seeds == 0) return invalid("give at least one seed");
  cycles_ = request.cycles;
  FLOTILLA_TRY(check_axes(design_.axes, "--vary"));
  FLOTILLA_TRY(check_axes(cycles_, "--cycle"));
  for (const Axis& cycle : cycles_) {
    if (std::ranges::count(design_.axes, cycle.key, &Axis::key) > 0)
      return invalid("{} is both varied and cycled", cycle.key);
  }
  shared_model_ = FLOTILLA_TRY(in_context("--shared-model", parse_choice(design_.shared_model)));
  design_.matches_stops = request.match_stops;
  return check(design_);
}

Result<> Experiment::load_and_check(std::size_t score_places, const NoteSink& note) {
  std::uint64_t period = 1;  // After so many seeds the cycles repeat.
  for (const Axis& cycle : cycles_)
    period = std::min(std::lcm(period, cycle.values.size()), design_.seeds);
  for (const Case& settings : design_.cases()) {
    for (std::uint64_t seed = design_.first_seed; seed < design_.first_seed + period; ++seed) {
      const pb::Mission mission = FLOTILLA_TRY(mission_for(settings, 0, seed));
      if (!lakes_.contains(lake_key(mission))) {
        const Geography geography = FLOTILLA_TRY(load_geography(mission, note));
        FLOTILLA_TRY(
            in_context("--shared-model", make_model_fitter(shared_model_, geography.area->map())));
        Lake& lake = lakes_[lake_key(mission)] = {
            geography, geography.area->map()->spread_points(score_places), {}};
        lake.earlier =
            FLOTILLA_TRY(read_earlier_tables(FLOTILLA_TRY(scenario_for(settings, 0, seed)), note));
      }
      for (std::size_t planner = 0; planner < planners_.size(); ++planner) {
        FLOTILLA_TRY(VirtualMission::check(FLOTILLA_TRY(scenario_for(settings, planner, seed))));
      }
    }
  }
  return {};
}

/// Leaves out what a trial's key holds, so that more planners, cases or seeds extend an experiment.
std::string Experiment::fingerprint(std::optional<int> score_points) const {
  pb::Mission mission = base_;
  mission.clear_seed();
  mission.mutable_planner()->clear_name();
  std::vector<std::string> cycles;
  cycles.reserve(cycles_.size());
  for (const Axis& cycle : cycles_)
    cycles.push_back(fmt::format("{}={}", cycle.key, fmt::join(cycle.values, ",")));
  std::string text = fmt::format(
      "{}\n{}\n{}\n{}\n", design_.shared_model, score_points ? std::to_string(*score_points) : "",
      fmt::join(cycles, "\n"), design_.matches_stops ? design_.planners[0] : "");
  if (lakes_.size() == 1) {  // By content, since shards on other machines may use other paths.
    text += to_mission_spec({.geography = lakes_.begin()->second.geography}).SerializeAsString();
    text += lakes_.begin()->second.earlier.SerializeAsString();
    clear_paths(mission);
    if (base_.has_networks()) mission.set_networks(base_.networks());  // It is no part of the lake.
  }
  return fmt::format("{:016x}", Rng(0).fork(text + to_toml(mission))());
}

Result<pb::Mission> Experiment::mission_for(const Case& settings, std::size_t planner,
                                            std::uint64_t seed) const {
  pb::Mission mission = base_;
  Case all = settings;
  for (const auto& [key, values] : cycles_) all.push_back({key, values[seed % values.size()]});
  for (const auto& [key, value] : all) {
    if (!is_fault_key(key)) FLOTILLA_TRY(set_key(key, value, mission));
  }
  choose_planner(planners_[planner], planners_, *mission.mutable_planner());
  mission.set_seed(seed);
  return mission;
}

Result<Scenario> Experiment::scenario_for(const Case& settings, std::size_t planner,
                                          std::uint64_t seed) const {
  const pb::Mission mission = FLOTILLA_TRY(mission_for(settings, planner, seed));
  Scenario scenario =
      FLOTILLA_TRY(prepare_scenario(mission, lakes_.at(lake_key(mission)).geography));
  for (const Setting& setting : settings) FLOTILLA_TRY(apply_fault_setting(setting, scenario));
  return scenario;
}

Trial Experiment::run(const Case& settings, std::size_t planner, std::uint64_t seed,
                      std::optional<std::uint32_t> max_stops) const {
  Result<Scenario> scenario = scenario_for(settings, planner, seed);
  if (!scenario) return {.failure = scenario.error().message};
  pb::Mission& mission = scenario->mission;
  if (max_stops && (!mission.has_max_samples() || *max_stops < mission.max_samples())) {
    mission.set_max_samples(std::max(*max_stops, 1U));
  }
  const auto lake =
      std::ranges::find(lakes_, scenario->geography.area->map(),
                        [](const auto& entry) { return entry.second.geography.area->map(); });
  return run_trial(*scenario, lake->second.earlier, shared_model_, lake->second.score_places,
                   stop_);
}

}  // namespace flotilla::compare
