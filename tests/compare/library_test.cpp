// `compare` and `chaos` as library calls, with no command line.
#include <gmock/gmock.h>

#include "app/chaos/chaos.hpp"
#include "app/chaos/report_text.hpp"
#include "app/compare/compare.hpp"
#include "tests/support/files.hpp"

namespace flotilla {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Library : public testing::Test {
 protected:
  Library() {
    mission.mutable_planner()->set_name("random");
    mission.mutable_model()->set_name("thesis");
    mission.mutable_truth()->set_count(1);
    mission.mutable_fleet()->set_boats(2);
    mission.mutable_fleet()->set_range_m(2000);
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
  }
  ~Library() override {
    const std::string printed =
        testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr();
    EXPECT_EQ(printed, "");
  }

  [[nodiscard]] compare::Request comparison_request() const {
    return {.mission = mission, .seeds = 2, .score_points = 300, .folder = dir / "out"};
  }

  test::TempDir dir;
  pb::Mission mission;
  std::string notes;
  std::vector<std::size_t> progress;
  Reporter reporter{
      .note = [this](const std::string& lines) { notes += lines; },
      .progress = [this](std::size_t done, std::size_t) { progress.push_back(done); }};
};

TEST_F(Library, CompareReturnsItsTrialsAndReportsThroughTheCallbacks) {
  compare::Request request = comparison_request();
  ASSERT_TRUE(compare::run(request));
  request.seeds = 4;
  const compare::Comparison comparison = compare::run(request, reporter).value().comparison.value();
  EXPECT_THAT(notes, HasSubstr("2 trials were done before"));
  EXPECT_THAT(progress, ElementsAre(0, 1, 2));
  double r2_sum = 0;
  for (const auto& [key, trial] : comparison.trials) r2_sum += trial.measures.at("r2");
  EXPECT_NEAR(comparison.summaries.at(0).planners.at(0).means.at("r2").value, r2_sum / 4, 1e-12);
  EXPECT_EQ(compare::merge(request.folder).value().tables, comparison.tables);
}

TEST_F(Library, CompareRefusesWhatNoCommandLineCouldAsk) {
  const auto refusal = [&](const auto& spoil) {
    compare::Request request = comparison_request();
    spoil(request);
    return compare::run(request).error().message;
  };
  EXPECT_THAT(refusal([](auto& request) { request.seeds = 0; }), HasSubstr("one seed"));
  EXPECT_THAT(refusal([](auto& request) { request.shard = {1, 0}; }), HasSubstr("1/0"));
  EXPECT_THAT(refusal([](auto& request) { request.score_points = 0; }), HasSubstr("too small"));
  EXPECT_THAT(refusal([](auto& request) { request.cycles = {{"fleet.boats", {}}}; }),
              HasSubstr("one value"));
  EXPECT_FALSE(std::filesystem::exists(dir / "out"));
}

TEST_F(Library, ChaosReturnsTheReportThatItSaves) {
  const chaos::Report report =
      chaos::run({.mission = mission, .seeds = {1, 2}, .folder = dir / "out"}, reporter).value();
  EXPECT_THAT(progress, ElementsAre(0, 1, 2));
  EXPECT_TRUE(report.failures.empty());
  EXPECT_EQ(report.map_quality.value().seeds, 2U);
  EXPECT_EQ(test::contents(dir / "out/chaos.json"), to_json(report));
}

TEST(ChaosReport, SaysHowToReplayAFailure) {
  const chaos::Failure failure{
      7, {3, 12.5, "too late"}, "again", "[[faults]]\n", {{"a.html", "less"}}};
  const chaos::Report report{.seeds = 1, .failures = {failure}};
  EXPECT_THAT(
      to_text(report),
      HasSubstr("Seed 7 broke guarantee 3 at 12.5 s, too late\n  Replay: again\n"
                "  Shrunk: less\n  Timeline: a.html\n  These faults are enough:\n[[faults]]"));
  EXPECT_THAT(to_json(report), HasSubstr(R"("replay_shrunk": "less")"));
  EXPECT_EQ(chaos::shell_quoted("it's"), R"('it'\''s')");
}

}  // namespace
}  // namespace flotilla
