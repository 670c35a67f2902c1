#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>

#include "app/compare/design.hpp"
#include "app/compare/results/statistics.hpp"
#include "app/compare/trials/trial_log.hpp"
#include "core/rng.hpp"
#include "tests/support/process.hpp"

namespace flotilla::compare {
namespace {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

class Compare : public testing::Test {
 protected:
  /// Small missions, with the cheaper model.
  test::Outcome compare(const std::string& folder, const Words& more) const {
    Words words{"compare",       "--out",     dir / folder,   "--set",
                "truth.count=1", "--set",     "model=thesis", "--score-points",
                "300",           "--range-m", "4000",         "--no-return"};
    words.insert(words.end(), more.begin(), more.end());
    return test::run_flotilla(words);
  }

  /// Without the times, which alone differ from run to run.
  [[nodiscard]] std::map<TrialKey, Measures> measures(const Words& folders) const {
    std::vector<std::filesystem::path> paths;
    for (const std::string& folder : folders) paths.push_back(dir / folder);
    std::map<TrialKey, Measures> all;
    const Trials trials = read_logs(paths).value().trials;
    for (const auto& [key, trial] : trials) (all[key] = trial.measures).erase("decision_ms");
    return all;
  }

  [[nodiscard]] std::string file(const std::string& name) const {
    return test::contents(dir / name);
  }

  static std::string python_command(const std::string& script) {
    return fmt::format("PYTHONPATH='{0}/python' '{1}' -B '{0}'/{2}", test::source_dir().string(),
                       test::python().string(), script);
  }
  static std::string troubled(const std::string& how) {
    return "outside:command=" + python_command("tests/compare/troubled_planner.py " + how);
  }

  test::TempDir dir;
};

TEST_F(Compare, GivesPairedIntervalsThatScipyAgreesWith) {
  const test::Outcome outcome =
      compare("a", {"--planners", "random,lawnmower", "--boats", "1,2", "--seeds", "1..4"});
  ASSERT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_THAT(outcome.output, HasSubstr("against random"));
  EXPECT_EQ(
      test::run({test::python(), test::source_dir() / "tests/compare/check_summary.py", dir / "a"})
          .output,
      "checked 9\n");
  EXPECT_THAT(file("a/report.html"),
              testing::AllOf(HasSubstr("svg xmlns"), HasSubstr("fleet.boats=2"),
                             HasSubstr("Set-up: Built-in lake")));
  EXPECT_THAT(outcome.output, Not(HasSubstr("nan")));
  EXPECT_THAT(file("a/plots/error-3.svg"), HasSubstr("all cases"));
}

TEST_F(Compare, EqualPlannersMeetEqualWorldsAndFaults) {
  ASSERT_EQ(compare("a", {"--planners", "random,random:stop_on_the_way=true", "--seeds", "1..2",
                          "--churn", "0,0.5"})
                .status,
            0);
  const auto all = measures({"a"});
  EXPECT_EQ(all.at({"churn=0.5", "random", 1}),
            all.at({"churn=0.5", "random:stop_on_the_way=true", 1}));
  EXPECT_NE(all.at({"churn=0.5", "random", 1}), all.at({"churn=0", "random", 1}));
  EXPECT_NE(all.at({"churn=0", "random", 1}), all.at({"churn=0", "random", 2}));
}

TEST_F(Compare, RunsWithAndWithoutRandomFaults) {
  ASSERT_EQ(
      compare("a", {"--planners", "random", "--seeds", "1", "--faults", "none,random"}).status, 0);
  const auto all = measures({"a"});
  EXPECT_NE(all.at({"with_faults=none", "random", 1}), all.at({"with_faults=random", "random", 1}));
}

TEST_F(Compare, ShardsAndResumedRunsGiveTheSameResults) {
  const auto run = [&](const std::string& folder, const std::string& seeds,
                       const std::string& shard) {
    return compare(folder, {"--planners", "thesis-coupled,random", "--boats", "2", "--match-stops",
                            "--seeds", seeds, "--shard", shard});
  };
  ASSERT_EQ(run("whole", "1..3", "1/1").status, 0);
  const auto whole = measures({"whole"});
  EXPECT_LE(whole.at({"fleet.boats=2", "random", 1}).at("stops"),
            whole.at({"fleet.boats=2", "thesis-coupled", 1}).at("stops"));

  ASSERT_EQ(run("resumed", "1..2", "1/1").status, 0);
  const auto log = dir / "resumed/trials/shard-1-of-1.jsonl";
  std::filesystem::resize_file(log,
                               std::filesystem::file_size(log) - 9);  // As a kill might leave it.
  EXPECT_THAT(run("resumed", "1..3", "1/1").output, HasSubstr("3 trials were done before"));
  EXPECT_EQ(measures({"resumed"}), whole);

  ASSERT_EQ(run("here", "1..3", "1/2").status, 0);
  EXPECT_THAT(test::run_flotilla({"compare", "--merge", "--out", dir / "here"}).output,
              HasSubstr("2 of 6 trials are missing"));
  ASSERT_EQ(run("there", "1..3", "2/2").status, 0);
  EXPECT_EQ(
      test::run_flotilla({"compare", "--merge", "--from", dir / "there", "--out", dir / "here"})
          .status,
      0);
  EXPECT_EQ(file("here/curves.csv"), file("whole/curves.csv"));

  const test::Outcome other =
      compare("whole", {"--planners", "random", "--set", "fleet.speed_mps=3"});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.output, HasSubstr("other settings"));
}

TEST_F(Compare, RefusesBadDesignsBeforeWritingAnything) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--planners", "thesis,lawnmover"}, "did you mean 'lawnmower'"},
      {{"--planners", "thesis,thesis"}, "given twice"},
      {{"--planners", "thesis,random", "--vary", "planner.lamda=1,2"},
       "did you mean 'planner.lambda'"},
      {{"--planners", "thesis", "--boats", "2,x"}, "fleet.boats"},
      {{"--planners", "thesis", "--cycle", "truth.count=2,0"}, "truth.count"},
      {{"--planners", "thesis", "--shard", "0/2"}, "from 1 to N"},
      {{"--planners", "thesis", "--seeds", "1..2000000"}, "the limit is"},
      {{"--planners", "outside"}, "needs planner.command"},
      {{"--planners", "thesis", "--judge-by", "shared_r"}, "did you mean 'shared_r2'"},
      {{"--planners", "thesis", "--pictures", "gif"}, "png, svg or png,svg"},
      {{"--merge"}, "holds no trials"}};
  for (const auto& [words, cause] : cases) {
    const test::Outcome outcome = compare("a", words);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.output, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(dir / "a"));
  }
}

TEST_F(Compare, ThePythonExampleGivesTheSameResultTwice) {
  for (const char* folder : {"a", "b"}) {
    const test::Outcome outcome = compare(
        folder, {"--planners", "random,outside", "--seeds", "7", "--boats", "2", "--set",
                 "planner.command=" + python_command("python/examples/doubt_per_metre.py")});
    ASSERT_EQ(outcome.status, 0) << outcome.output;
  }
  EXPECT_EQ(measures({"a"}), measures({"b"}));
  const Measures example = measures({"a"}).at({"fleet.boats=2", "outside", 7});
  EXPECT_GE(example.at("stops"), 6);
  EXPECT_EQ(example.at("mended"), 0);
}

TEST_F(Compare, AScheduledChangeOfPlannerMendsNothing) {
  const test::Outcome outcome =
      compare("a", {"--planners", "random", "--seeds", "1", "--boats", "2", "--set",
                    "changes=[{kind='planner', planner='lawnmower', at_s=100}]"});
  ASSERT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_EQ(measures({"a"}).at({"fleet.boats=2", "random", 1}).at("mended"), 0);
}

TEST_F(Compare, RecordsHowOutsidePlannersGoWrongAndGoesOn) {
  const std::map<std::string, std::string> failures{
      {troubled("raise"), "failed: ValueError: <b>no idea</b>"},
      {troubled("crash"), "9|137"},
      {troubled("nan"), "invalid message.*position.x"},
      {troubled("parameter"), "asked about parameter 99"},
      {"outside:timeout_s=0.3:command=sleep 60", "no plan within 0.3 s"},
      {"outside:command=exit 3", "exited with status 3"}};
  std::string planners = troubled("questions") + "," + troubled("land");
  for (const auto& failure : failures) planners += "," + failure.first;
  const test::Outcome outcome =
      compare("a", {"--planners", planners, "--seeds", "1", "--boats", "1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("6 of 8 trials failed"));

  const Trials trials = read_logs({dir / "a"}).value().trials;
  const auto trial_of = [&](const std::string& planner) {
    return trials.at({"fleet.boats=1", planner, 1});
  };
  for (const auto& [planner, cause] : failures)
    EXPECT_THAT(trial_of(planner).failure, testing::ContainsRegex(cause));
  EXPECT_EQ(trial_of(troubled("questions")).measures.at("stops"), 3);
  EXPECT_THAT(trial_of(troubled("land")).warning, HasSubstr("not on its water"));
  EXPECT_THAT(file("a/report.html"),
              testing::AllOf(HasSubstr("no idea"), Not(HasSubstr("<b>no idea"))));
}

TEST_F(Compare, GivesUpOnAPlannerThatNeverWorks) {
  const std::string broken = "outside:command=exit 3";
  const test::Outcome outcome = compare(
      "a", {"--planners", "random," + broken, "--seeds", "1..4", "--boats", "1", "--jobs", "1"});
  EXPECT_THAT(outcome.output, HasSubstr("4 of 8 trials failed"));
  const Trials trials = read_logs({dir / "a"}).value().trials;
  EXPECT_THAT(trials.at({"fleet.boats=1", broken, 3}).failure, HasSubstr("status 3"));
  EXPECT_THAT(trials.at({"fleet.boats=1", broken, 4}).failure, HasSubstr("not run"));
}

TEST_F(Compare, ALiveMissionFallsBackWhenItsOutsidePlannerFails) {
  const test::Outcome outcome =
      test::run_flotilla({"serve",
                          "--planner",
                          "outside",
                          "--set",
                          "planner.command=exit 3",
                          "--boats",
                          "1",
                          "--max-samples",
                          "2",
                          "--range-m",
                          "500",
                          "--no-return",
                          "--time-scale",
                          "500",
                          "--until-home",
                          "--set",
                          "map.cell_m=50",
                          "--listen",
                          fmt::format("tcp://127.0.0.1:{}", test::free_port()),
                          "--out",
                          dir / "live"});
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_THAT(file("live/events.csv"),
              HasSubstr("exited with status 3; planned with thesis-coupled instead"));
  EXPECT_EQ(std::ranges::count(file("live/samples.csv"), '\n'), 3);
}

TEST(Statistics, TheIntervalOfAnErrorStaysAboveZero) {
  const std::vector<double> errors = {0.001, 0.002, 0.004, 0.093};
  ASSERT_LT(mean_of(errors).low, 0);
  const Estimate error = positive_mean_of(errors);
  EXPECT_DOUBLE_EQ(error.value, 0.025);
  EXPECT_NEAR(error.low, 0.025 * std::exp(-(mean_of(errors).high - 0.025) / 0.025), 1e-12);
}

TEST(Statistics, TheRatioIntervalHoldsTheTrueRatioAboutAsOftenAsItClaims) {
  Rng rng(1);
  int held = 0;
  for (int repeat = 0; repeat < 400; ++repeat) {
    std::vector<double> a;
    std::vector<double> b;
    while (a.size() < 30) {
      const double difficulty = std::exp(0.5 * rng.normal());
      a.push_back(3 * difficulty * std::exp(0.4 * rng.normal()));
      b.push_back(difficulty * std::exp(0.4 * rng.normal()));
    }
    const Estimate ratio = paired_ratio(a, b);
    held += ratio.low < 3 && 3 < ratio.high ? 1 : 0;
  }
  EXPECT_NEAR(held / 400.0, 0.95, 0.035);
}

TEST(Statistics, TheRatioHoldsOneExactlyWhenTheDifferenceHoldsZero) {
  Rng rng(2);
  int told_apart = 0;
  for (int repeat = 0; repeat < 2000; ++repeat) {
    const double factor = std::exp(2 * rng.normal());
    std::vector<double> a(2 + repeat % 7);
    std::vector<double> b(a.size());
    for (double& value : a) value = factor * std::exp(rng.normal());
    for (double& value : b) value = std::exp(rng.normal());
    const Estimate ratio = paired_ratio(a, b);
    const Estimate difference = paired_difference(a, b);
    const bool differs = difference.low > 0 || difference.high < 0;
    ASSERT_EQ(ratio.low > 1 || ratio.high < 1, differs) << repeat;
    ASSERT_TRUE(ratio.low <= ratio.value && ratio.value <= ratio.high) << repeat;
    told_apart += differs ? 1 : 0;
  }
  EXPECT_GT(told_apart, 200);
}

TEST(Design, APlannersOptionsReadBackAsTheyWereWritten) {
  EXPECT_TRUE(rc::check([] {
    const auto text_of = [](const std::string& letters) {
      return rc::gen::container<std::string>(rc::gen::elementOf(letters));
    };
    const auto values = *rc::gen::container<std::vector<std::string>>(text_of("a :/'"));
    Choice written{"name"};
    std::string text = written.name;
    for (const std::string& value : values) {
      const std::string key = fmt::format("key_{}", written.options.size());
      text += fmt::format(":{}={}", key, written.options[key] = value);
    }
    RC_ASSERT(parse_choice(text).value().options == written.options);
    const std::string any = *text_of("a:=,/1");
    RC_ASSERT(parse_axis(any).map([](const Axis& axis) { return axis.values.size(); }).value_or(1) >
              0U);
    RC_ASSERT(parse_shard(any)
                  .map([](Shard shard) { return shard.number <= shard.count; })
                  .value_or(true));
  }));
}

}  // namespace
}  // namespace flotilla::compare
