#include "app/compare/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "app/compare/fault_axes.hpp"
#include "app/compare/run_trial.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/mission_flags.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/shell/settings.hpp"
#include "core/model/fitter.hpp"
#include "planners/registry.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla::compare {
namespace {

/// Flags that take a list of values, and the keys of their axes.
constexpr std::pair<const char*, const char*> kAxisFlags[] = {
    {"--boats", "fleet.boats"}, {"--faults", kFaultsKey}, {"--churn", kChurnKey}};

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
  if (!mission.earlier().empty() || mission.truth().from_sites()) {
    *read.mutable_parameters() = mission.parameters();
    read.mutable_truth()->set_count(mission.truth().count());
  }
  return read.SerializeAsString();
}

/// Once their content is accounted for.
void forget_paths(google::protobuf::Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->options().GetExtension(pb::path)) {
      reflection.ClearField(&message, field);
    } else if (field->message_type() != nullptr && !field->is_repeated()) {
      forget_paths(*reflection.MutableMessage(&message, field));
    } else if (field->message_type() != nullptr && !field->is_map()) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i)
        forget_paths(*reflection.MutableRepeatedMessage(&message, field, i));
    }
  }
}

Result<std::vector<Axis>> parse_axes(const Arguments& arguments, const std::string& flag) {
  std::vector<Axis> axes;
  for (const std::string& text : arguments.list(flag)) {
    axes.push_back(FLOTILLA_TRY(in_context(flag, parse_axis(text))));
    if (const std::string& key = axes.back().key;
        key == "seed" || key == "planner" || key == "planner.name") {
      return invalid("{} {}: use --seeds and --planners for those", flag, key);
    }
  }
  return axes;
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

std::vector<Flag> experiment_flags() {
  std::vector<Flag> flags = mission_flags();
  *std::ranges::find(flags, "--boats", &Flag::name) = {"--boats", "N,N", "Fleet sizes"};
  return flags + std::vector<Flag>{
                     {"--planners", "A,B",
                      "The first is the baseline. Options follow a name: thesis:lambda=0.3"},
                     {"--seeds", "A..B", "Both included (default: 1..20)"},
                     {.name = "--vary",
                      .value = "KEY=A,B",
                      .help = "Try each value of any mission key",
                      .repeats = true},
                     {.name = "--cycle",
                      .value = "KEY=A,B",
                      .help = "Take the values in turn, one a seed",
                      .repeats = true},
                     {"--faults", "A,B",
                      "Any of none, mission (its own faults) and random (those of chaos too)"},
                     {"--churn", "A,B",
                      "Shares of the fleet that are lost at random times, as many joining"},
                     {"--match-stops", "",
                      "Allow no planner more stops than the baseline took on that seed"},
                     {"--shared-model", "NAME",
                      "Also score every planner's samples with this (default: default)"},
                     {"--score-points", "N",
                      "Score at about this many places on the water (default: 5000)"}};
}

Result<Experiment> Experiment::read(const Arguments& arguments) {
  Experiment experiment;
  Arguments for_mission = arguments;
  for_mission.given.erase("--boats");
  experiment.base_ = FLOTILLA_TRY(read_mission(for_mission));
  FLOTILLA_TRY(experiment.read_design(arguments));
  FLOTILLA_TRY(experiment.load_and_check(
      FLOTILLA_TRY(arguments.integer("--score-points", 5000, 100, 10'000'000))));
  experiment.design_.fingerprint = experiment.fingerprint(arguments);
  return experiment;
}

Result<> Experiment::read_design(const Arguments& arguments) {
  const std::string planners = arguments.text("--planners", base_.planner().name());
  if (planners.empty())
    return invalid("say which planners to compare, such as --planners thesis,lawnmower");
  design_.planners = FLOTILLA_TRY(in_context("--planners", parse_list(planners)));
  for (const std::string& planner : design_.planners) {
    planners_.push_back(FLOTILLA_TRY(in_context("--planners", parse_choice(planner))));
  }
  const std::string usual_seeds = arguments.text("--seed", "1..20");
  const auto seeds = FLOTILLA_TRY(parse_seeds(arguments.text("--seeds", usual_seeds)));
  design_.first_seed = seeds.front();
  design_.seeds = seeds.size();
  for (const auto& [flag, key] : kAxisFlags) {
    if (!arguments.has(flag)) continue;
    design_.axes.push_back({key, FLOTILLA_TRY(in_context(flag, parse_list(arguments.text(flag))))});
  }
  for (Axis& axis : FLOTILLA_TRY(parse_axes(arguments, "--vary")))
    design_.axes.push_back(std::move(axis));
  cycles_ = FLOTILLA_TRY(parse_axes(arguments, "--cycle"));
  for (const Axis& cycle : cycles_) {
    if (std::ranges::count(design_.axes, cycle.key, &Axis::key) > 0)
      return invalid("{} is both varied and cycled", cycle.key);
  }
  design_.shared_model = arguments.text("--shared-model", "default");
  shared_model_ = FLOTILLA_TRY(in_context("--shared-model", parse_choice(design_.shared_model)));
  matches_stops_ = arguments.has("--match-stops");
  return check(design_);
}

Result<> Experiment::load_and_check(std::size_t score_places) {
  std::uint64_t period = 1;  // After so many seeds the cycles repeat.
  for (const Axis& cycle : cycles_)
    period = std::min(std::lcm(period, cycle.values.size()), design_.seeds);
  for (const Case& settings : design_.cases()) {
    for (std::uint64_t seed = design_.first_seed; seed < design_.first_seed + period; ++seed) {
      const pb::Mission mission = FLOTILLA_TRY(mission_for(settings, 0, seed));
      if (!lakes_.contains(lake_key(mission))) {
        const Site site = FLOTILLA_TRY(load_site(mission));
        FLOTILLA_TRY(in_context("--shared-model", make_model_fitter(shared_model_, site.water)));
        Lake& lake =
            lakes_[lake_key(mission)] = {site, site.water->spread_points(score_places), {}};
        lake.earlier = FLOTILLA_TRY(
            read_earlier_tables(FLOTILLA_TRY(scenario_for(settings, 0, seed)), stderr));
      }
      for (std::size_t planner = 0; planner < planners_.size(); ++planner) {
        FLOTILLA_TRY(VirtualMission::check(FLOTILLA_TRY(scenario_for(settings, planner, seed))));
      }
    }
  }
  return {};
}

/// Leaves out what a trial's key holds, so that more planners, cases or seeds extend an experiment.
std::string Experiment::fingerprint(const Arguments& arguments) const {
  pb::Mission mission = base_;
  mission.clear_seed();
  mission.mutable_planner()->clear_name();
  std::string text = fmt::format(
      "{}\n{}\n{}\n{}\n", design_.shared_model, arguments.text("--score-points"),
      fmt::join(arguments.list("--cycle"), "\n"), matches_stops_ ? design_.planners[0] : "");
  if (lakes_.size() == 1) {  // By content, since shards on other machines may use other paths.
    text += to_mission_spec({.site = lakes_.begin()->second.site}).SerializeAsString();
    text += lakes_.begin()->second.earlier.SerializeAsString();
    forget_paths(mission);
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
  Scenario scenario = FLOTILLA_TRY(prepare_scenario(mission, lakes_.at(lake_key(mission)).site));
  for (const Setting& setting : settings) FLOTILLA_TRY(apply_fault_setting(setting, scenario));
  return scenario;
}

Trial Experiment::run(const Case& settings, std::size_t planner, std::uint64_t seed,
                      std::optional<std::uint32_t> most_stops) const {
  Result<Scenario> scenario = scenario_for(settings, planner, seed);
  if (!scenario) return {.failure = scenario.error().message};
  pb::Mission& mission = scenario->mission;
  if (most_stops && (!mission.has_max_samples() || *most_stops < mission.max_samples())) {
    mission.set_max_samples(std::max(*most_stops, 1U));
  }
  const auto lake = std::ranges::find(lakes_, scenario->site.water,
                                      [](const auto& entry) { return entry.second.site.water; });
  return run_trial(*scenario, lake->second.earlier, shared_model_, lake->second.score_places);
}

}  // namespace flotilla::compare
