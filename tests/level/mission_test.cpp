#include "actors/coordinator/planning/planner_check.hpp"
#include "app/findings/tracking_runs.hpp"
#include "messages/convert/convert.hpp"
#include "planners/behaviours/formation.hpp"
#include "sim/chaos/fault_draw.hpp"
#include "sim/chaos/trial.hpp"
#include "tests/runtime/scenarios.hpp"
#include "tests/support/process.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

std::string bowl_file() { return source_dir() / "benchmarks/seek/bowl.toml"; }

/// The paper's field, with GPS denied and reading noise of 0.02.
Scenario bowl(const std::map<std::string, std::string>& settings) {
  pb::Mission mission;
  EXPECT_TRUE(read_settings(bowl_file(), mission));
  for (const auto& [key, value] : settings) EXPECT_TRUE(set_key(key, value, mission)) << key;
  return prepare_scenario(mission, load_geography(mission).value()).value();
}

findings::TrackingScore score(const Scenario& scenario, const pb::Record& record) {
  const Field truth(scenario);
  return findings::score_tracking(findings::tracking_runs(record, 1), &truth);
}

findings::TrackingScore run_and_score(const Scenario& scenario) {
  return score(scenario, VirtualMission(scenario).run().value());
}

TEST(LevelMission, OnlyALoneBoatNeedsNoRelativePositions) {
  EXPECT_TRUE(check_planner(bowl({{"planner.team", "1"}}), RelativePositions::kUnknown));
  EXPECT_THAT(
      check_planner(bowl({{"planner.team", "3"}}), RelativePositions::kUnknown).error().message,
      HasSubstr("set planner.team = 1"));
}

TEST(LevelMission, HalvesThePapersErrorsAndTheNetworksHelp) {
  const TempDir folder;
  const std::string file = folder / "bowl.networks";
  ASSERT_EQ(run_flotilla({"train", bowl_file(), "--points", "2000", "--out", file}).status, 0);
  std::map<std::string, std::string> alone = {
      {"networks", file}, {"fleet.boats", "1"}, {"planner.swing", "1"}};
  const findings::TrackingScore one = run_and_score(bowl(alone));
  EXPECT_GE(one.laps, 3);
  EXPECT_LT(one.mse, 0.0012 / 2);
  alone["planner.filter"] = "kalman";
  EXPECT_LT(one.mse, 0.7 * run_and_score(bowl(alone)).mse);

  const findings::TrackingScore three =
      run_and_score(bowl({{"networks", file}, {"fleet.boats", "3"}}));
  EXPECT_GE(three.laps, 3);
  EXPECT_LT(three.mse, 0.0272 / 2);
}

TEST(LevelMission, TheControllerCannotReadPosition) {
  // The same readings steer alike, though the whole team is said to be elsewhere at every step.
  const Scenario scenario = bowl({});
  const TrackLevel task{.level = 6, .team = {"a", "b"}, .team_id = 1};
  const auto moves_when = [&](double scatter_m) {
    Formation boat = Formation::join(task, {"a", scenario.water()}).value();
    Formation mate = Formation::join(task, {"b", scenario.water()}).value();
    Rng rng(1);
    Path moves = {{}};
    for (int step = 0; step < 40; ++step) {
      const Point frame =
          Point{std::round(rng.normal() * 9), std::round(rng.normal() * 9)} * scatter_m;
      boat.read(6 + rng.normal(), frame + Point{10, 4}, moves.back());
      mate.read(6 + rng.normal(), frame - Point{10, 4}, moves.back());
      boat.receive("b", mate.own_readings().value());
      mate.receive("a", boat.own_readings().value());
      moves.push_back(boat.advance().value());
      mate.advance().value();
    }
    return moves;
  };
  EXPECT_TRUE(moves_when(0) == moves_when(1024));
  EXPECT_GT(length_m(moves_when(0).back()), 1);
}

TEST(LevelMission, ABoatStaysOnTheContourThoughItIsWrongAboutWhereItIs) {
  const Scenario scenario = bowl({{"fleet.boats", "1"}});
  const Trial trial = run_trial(scenario);
  EXPECT_FALSE(trial.violation);
  double wrong_m = 0;
  for (const pb::StoredEntry& stored : trial.record.entries()) {
    const pb::Entry::Tracking& tracking = stored.entry().sample().tracking();
    if (!tracking.has_true_position()) continue;
    wrong_m =
        distance_m(from_message(tracking.true_position()), from_message(stored.entry().position()));
  }
  // That far off the contour, the squared error would be about 1.
  EXPECT_GT(wrong_m, 25);
  EXPECT_LT(score(scenario, trial.record).mse, 0.002);
}

TEST(LevelMission, StaleReadingsMakeABoatHoldAndThenGiveUp) {
  const Scenario scenario = bowl({{"fleet.boats", "2"}, {"fleet.range_m", "3000"}});
  VirtualMission mission(scenario);
  std::optional<pb::TeamReadings> last_heard;
  std::optional<double> frozen_s;
  std::vector<double> travelled_m;
  const auto repeat_old_readings = [&](Message& message) {
    if (!message.envelope.has_team_readings()) return;
    const double now_s = mission.world().time_s();
    const pb::TeamReadings& heard = message.envelope.team_readings();
    if (!frozen_s && !heard.readings().empty() && heard.readings(0).step() == 30) {
      frozen_s = now_s;
      last_heard = heard;
    }
    if (!frozen_s || heard.team_id() != last_heard->team_id()) return;
    *message.envelope.mutable_team_readings() = *last_heard;
    if (now_s > *frozen_s + 30) travelled_m.push_back(mission.boats()[0].hull->travelled_m());
  };
  const pb::Record record =
      mission.run({.wrap = meddle_with("boat-1", {repeat_old_readings})}).value();
  ASSERT_GT(travelled_m.size(), 20);
  EXPECT_EQ(travelled_m.front(), travelled_m.back());
  EXPECT_TRUE(std::ranges::any_of(record.events(), [](const pb::Event& event) {
    return event.boat() == "boat-1" && event.reason().ends_with("boat-2 are stale");
  }));
  EXPECT_GE(findings::tracking_runs(record, 1).size(), 2) << "the team sets out again";
}

TEST(LevelMission, ATeamCarriesOnAtOnceWithoutABoatThatIsLost) {
  const Scenario scenario = bowl({{"fleet.boats", "3"},
                                  {"fleet.range_m", "3500"},
                                  {"faults", "[{kind='crash',target='boat-2',at_s=1300}]"}});
  const auto runs = findings::tracking_runs(VirtualMission(scenario).run().value(), 1);
  ASSERT_GE(runs.size(), 2);
  EXPECT_EQ(runs[0].boats, 3);
  EXPECT_EQ(runs[1].boats, 2);
  EXPECT_LT(runs[1].steps.front().time_s, 1300 + 105) << "readings go stale only then";
}

TEST(LevelMission, KeepsToTheMissionsStopsAndDuration) {
  const auto record_with = [](const std::string& key, const std::string& value) {
    return VirtualMission(bowl({{"fleet.boats", "2"}, {key, value}})).run().value();
  };
  const auto is_sample = [](const pb::StoredEntry& stored) { return stored.entry().has_sample(); };
  const pb::Record few = record_with("max_samples", "120");
  EXPECT_THAT(std::ranges::count_if(few.entries(), is_sample), testing::AnyOf(118, 119, 120));
  EXPECT_NEAR(record_with("duration_s", "2000").state().time_s(), 2000, 100);
}

TEST(LevelMission, FollowsAContourOnALakeAndTurnsAtTheShore) {
  const Scenario scenario =
      small_mission({"planner=level-track", "threshold=0.5", "seed=2", "fleet.boats=1",
                     "fleet.range_m=8000", "fleet.launch=[-87.51684, 47.59965]"});
  const Trial trial = run_trial(scenario);
  EXPECT_FALSE(trial.violation);
  EXPECT_GE(findings::tracking_runs(trial.record, 1).size(), 3);
  EXPECT_GT(score(scenario, trial.record).length_m, 3000);
  EXPECT_LT(score(scenario, trial.record).mse, 0.001);
}

TEST(LevelMission, DrawnFaultsBreakNoGuarantee) {
  for (int seed = 1; seed <= 6; ++seed) {
    Scenario scenario = bowl({{"seed", std::to_string(seed)},
                              {"fleet.boats", "3"},
                              {"fleet.range_m", "2000"},
                              {"fleet.drift", "0.025"},
                              {"fleet.gps_denied", seed % 3 == 0 ? "false" : "true"}});
    for (const pb::Fault& fault : draw_faults(scenario)) *scenario.mission.add_faults() = fault;
    const auto violation = run_trial(scenario).violation;
    EXPECT_FALSE(violation) << "seed " << seed << ": " << violation->what;
  }
}

TEST(LevelCommands, RefuseWhatCannotWork) {
  const TempDir folder;
  const std::string notes = folder.write("notes.txt", "not networks");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"run", bowl_file(), "--range-m", "20000"}, "raise map.shore_margin_m to 200"},
      {{"run", "--planner", "level-track"}, "give --threshold"},
      {{"run", bowl_file(), "--set", "planner.filter=lstm"}, "`flotilla train`"},
      {{"run", bowl_file(), "--set", "networks=" + notes},
       "notes.txt: it is not a file of networks"},
      {{"train", "--from", "survey", "--map", "lake.kml"}, "--map does not go with --from"},
      {{"train", bowl_file(), "--threshold", "99"}, "everywhere below 99"}};
  for (auto [arguments, message] : cases) {
    arguments.insert(arguments.end(), {"--out", folder / "out"});
    const Outcome outcome = run_flotilla(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.output, HasSubstr(message));
  }
}

TEST(LevelCommands, ASurveyTrainsNetworksForTheExample) {
  const TempDir folder;
  const std::string example = source_dir() / "examples/level-track.toml";
  const std::string file = folder / "oxygen.networks";
  ASSERT_EQ(run_flotilla({"run", "--planner", "lawnmower", "--seed", "2", "--set",
                          "parameters=[{name='oxygen',mean=8,sd=1.2}]", "--out", folder / "survey"})
                .status,
            0);
  ASSERT_EQ(run_flotilla({"train", "--from", folder / "survey", "--threshold", "8.6", "--points",
                          "1000", "--out", file})
                .status,
            0);
  EXPECT_THAT(run_flotilla({"train", example, "--out", file}).output, HasSubstr("--overwrite"));
  const Outcome outcome =
      run_flotilla({"run", example, "--set", "networks=" + file, "--out", folder / "out"});
  EXPECT_THAT(outcome.output, HasSubstr("The boats followed the contour for"));
  EXPECT_THAT(contents(folder / "out/findings.json"), HasSubstr("\"tracking\""));
  EXPECT_THAT(contents(folder / "out/report.html"), HasSubstr("followed-contour"));
}

}  // namespace
}  // namespace flotilla::test
