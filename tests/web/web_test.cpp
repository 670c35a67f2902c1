#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "app/config/prepare_scenario.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/web/data/frames.hpp"
#include "app/web/data/overlays.hpp"
#include "app/web/live/access.hpp"
#include "app/web/report.hpp"
#include "app/web/report/outages.hpp"
#include "messages/mission/faults.hpp"
#include "sim/faults/schedule.hpp"
#include "tests/support/files.hpp"

namespace flotilla::web {
namespace {

using testing::HasSubstr;

const std::string kToken = "sixteen-letters-or-more";

TEST(HttpAddress, OnlyLoopbackIsServedWithoutAToken) {
  for (const char* local : {"127.0.0.1:80", "127.9.9.9:0", "localhost:8080", "[::1]:8080"})
    EXPECT_TRUE(parse_http_address(local, "")) << local;
  for (const char* wider : {"0.0.0.0:80", "[::]:80", "192.0.2.1:80", "127.0.0.1.example:80"}) {
    EXPECT_THAT(parse_http_address(wider, "").error().message, HasSubstr(kTokenVariable));
    EXPECT_TRUE(parse_http_address(wider, kToken)) << wider;
    EXPECT_THAT(parse_http_address(wider, "short").error().message, HasSubstr("at least 16"));
  }
  for (const char* wrong : {"", "8080", ":80", "[::1]", "localhost:65536", "http://localhost:80"})
    EXPECT_THAT(parse_http_address(wrong, kToken).error().message, HasSubstr("HOST:PORT"));
}

TEST(Access, NoOtherOriginHostOrTokenPasses) {
  EXPECT_FALSE(check_access({"localhost:80", "http://localhost:80", "same-origin"}, "", true));
  EXPECT_FALSE(check_access({"shore:80", "", "", "Bearer " + kToken}, kToken, true));
  EXPECT_TRUE(rc::check([] {
    const auto extra = *rc::gen::nonEmpty<std::string>();
    RC_ASSERT(check_access({"localhost:80", "http://localhost:80" + extra}, "", true).has_value());
    RC_ASSERT(check_access({"localhost." + extra + ":80"}, "", false).has_value());
    RC_ASSERT(
        check_access({"shore", "", "", "Bearer " + kToken + extra}, kToken, true).has_value());
  }));
}

TEST(CoarseGrid, CoversEveryWaterCellWithASourceFromItsOwnBlock) {
  EXPECT_TRUE(rc::check([] {
    const Grid fine{{5, 7}, 2, *rc::gen::inRange(1, 40), *rc::gen::inRange(1, 40)};
    const auto cells =
        *rc::gen::container<std::set<std::uint32_t>>(rc::gen::inRange<std::uint32_t>(0, 1600));
    std::vector<std::uint32_t> water(cells.begin(), cells.lower_bound(fine.size()));
    const auto coarse = coarsen(fine, water, *rc::gen::inRange<std::size_t>(1, 50));
    const auto block_of = [&grid = coarse->grid](Point place) -> std::uint32_t {
      return static_cast<int>((grid.north_west.y - place.y) / grid.cell_m) * grid.columns +
             static_cast<int>((place.x - grid.north_west.x) / grid.cell_m);
    };
    for (const std::uint32_t cell : water)
      RC_ASSERT(std::ranges::binary_search(coarse->cells, block_of(fine.centre(cell))));
    for (std::size_t i = 0; i < coarse->cells.size(); ++i) {
      RC_ASSERT(cells.contains(coarse->sources[i]));
      RC_ASSERT(block_of(coarse->places[i]) == coarse->cells[i]);
    }
  }));
}

TEST(Layers, AreScoredEvenlyOverARaggedShore) {
  // Two blocks of 3 x 3 cells: one all water, and one with a single wet corner.
  const std::vector<std::uint32_t> water{0, 1, 2, 3, 6, 7, 8, 12, 13, 14};
  const auto grid = coarsen({{0, 0}, 1, 6, 3}, water, 2);
  ASSERT_EQ(grid->cells.size(), 2);
  const Layers layers = layers_of(*grid, 5, {{1, 100}, {0.5, 9}}, {0, 0});
  EXPECT_EQ(layers.score->rmse, 1);
  EXPECT_EQ(layers.mean_sd, 0.5);
}

TEST(Overlays, AreProjectedAndBadOnesAreNamed) {
  const test::TempDir folder;
  std::filesystem::create_directory(folder / "overlays");
  folder.write("overlays/best.geojson",
               "\xef\xbb\xbf"
               R"({"type": "FeatureCollection", "features": [
    {"properties": {"value": 2.5}, "geometry": {"type": "Point", "coordinates": [10, 50.001]}},
    {"properties": null, "geometry": null},
    {"geometry": {"type": "MultiLineString", "coordinates": [[[10, 50], [10.001, 50]]]}}]})");
  folder.write("overlays/cut.geojson", R"({"type": "Poi)");
  folder.write("overlays/deep.geojson", std::string(100'000, '[') + std::string(100'000, ']'));
  folder.write("overlays/utm.geojson", R"({"type": "Point", "coordinates": [571000, 5539000]})");

  const Overlays overlays = read_overlays(folder.path(), LonLat{10, 50}, {});
  ASSERT_EQ(overlays.drawn.size(), 1);
  const auto& features = overlays.drawn[0].features;
  EXPECT_EQ(features.at(0).label, "value: 2.5\n");
  EXPECT_NEAR(features.at(0).points.at(0).y, 111.2, 0.1);
  EXPECT_NEAR(features.at(2).lines.at(0).at(1).x, 71.7, 0.1);
  EXPECT_THAT(overlays.problems,
              testing::ElementsAre(HasSubstr("cut.geojson is not drawn: it is not GeoJSON"),
                                   HasSubstr("nests"), HasSubstr("longitude and latitude")));
}

TEST(Overlays, MayBelongToOneParameterFromOneTime) {
  const test::TempDir folder;
  std::filesystem::create_directory(folder / "overlays");
  folder.write("overlays/a.geojson", R"({"parameter": "ph", "from_s": 90, "features": []})");
  folder.write("overlays/b.geojson", R"({"features": []})");
  folder.write("overlays/c.geojson", R"({"parameter": "salt", "features": []})");
  folder.write("overlays/d.geojson", R"({"from_s": "noon", "features": []})");
  const std::vector<MappedParameter> parameters{{"oxygen"}, {"ph"}};
  const Overlays overlays = read_overlays(folder.path(), {}, parameters);
  ASSERT_EQ(overlays.drawn.size(), 2);
  EXPECT_EQ(overlays.drawn[0].parameter, 1U);
  EXPECT_EQ(overlays.drawn[0].from_s, 90);
  EXPECT_FALSE(overlays.drawn[1].parameter || overlays.drawn[1].from_s);
  EXPECT_THAT(overlays.problems,
              testing::ElementsAre(HasSubstr("'salt', has no map"), HasSubstr("d.geojson")));
}

TEST(Outages, ComeFromFaultsThatStopTheCoordinatorAndFromOtherRestarts) {
  pb::Mission mission;
  const auto schedule = [&](pb::Fault::Kind kind, const char* target, double at_s) {
    pb::Fault& fault = *mission.add_faults();
    fault.set_kind(kind);
    fault.set_target(target);
    fault.set_at_s(at_s);
    if (kind != pb::Fault::CRASH) fault.set_for_s(60);
  };
  schedule(pb::Fault::POWER_CUT, "coordinator", 100);
  schedule(pb::Fault::POWER_CUT, "boat-1", 200);
  schedule(pb::Fault::LOSS, "coordinator", 300);
  schedule(pb::Fault::CRASH, "coordinator", 900);
  pb::Record record;
  advance_faults(scheduled_faults(mission), 800, *record.mutable_state());
  for (const auto& [from_s, until_s] : {std::pair{98, 161}, {500, 540}}) {
    pb::MissionState::Downtime& downtime = *record.mutable_state()->add_downtimes();
    downtime.set_from_s(from_s);
    downtime.set_until_s(until_s);
  }
  using testing::FieldsAre;
  EXPECT_THAT(outages_of(mission, record),
              testing::ElementsAre(FieldsAre(100, 160, "power-cut"),
                                   FieldsAre(500, 540, HasSubstr("started again")),
                                   FieldsAre(900, INFINITY, "crash")));
}

TEST(Summary, AlignsATableByLettersAndDropsItsEmptyColumns) {
  Summary summary;
  summary.say("The rest.\n  A detail\n");
  summary.table({{"name", "unit", "R²", "note"}, {"µ", "", "0.95", "good"}, {"oxygen", "", "-1"}});
  summary.plot("hidden", "<svg/>");
  Summary answer;
  answer.warn("The answer.");
  summary.prepend(answer);
  EXPECT_EQ(summary.text(),
            "The answer.\nThe rest.\n  A detail\n"
            "  name      R²  note\n"
            "  µ       0.95  good\n"
            "  oxygen    -1\n");
}

TEST(Quantities, KeepTheDigitsThatMatter) {
  EXPECT_EQ(r2_text(0.999987), "0.999987");
  EXPECT_EQ(r2_text(0.8907), "0.891");
  EXPECT_EQ(rounded(12345.6), "12346");
  EXPECT_EQ(rounded(0.00012345), "0.000123");
  EXPECT_EQ(rounded(9.996), "10");
  EXPECT_EQ(AreaUnit(25'000).text(800), "0.08 ha");
  EXPECT_EQ(clock_text(3725), "1:02:05");
}

TEST(Report, OfSamplesAloneHoldsItsFactsAsText) {
  const test::TempDir folder;
  const std::vector<Sample> samples{{{1, 2}, 0, {3.25}}, {{4, 5}, 0, {NAN}}};
  ASSERT_TRUE(write_map_report({.title = "</script>",
                                .samples = samples,
                                .parameters = {{"zinc", "ppm"}},
                                .facts = {{"Cross-validated R²", "0.71"}}},
                               folder / "report.html"));
  const std::string page = test::contents(folder / "report.html");
  EXPECT_THAT(page, HasSubstr(R"("title":"\u003c/script>")"));
  EXPECT_THAT(page, HasSubstr(R"(["Cross-validated R²","0.71"])"));
  EXPECT_THAT(page, HasSubstr(R"([["",0.0,1.0,2.0,3.25],["",0.0,4.0,5.0,null]])"));
}

TEST(Report, OfALongLogIsThinnedEvenly) {
  std::vector<Sample> samples(100'001, {{1, 2}, 0, {3}});
  samples[1].values = {7.125};
  samples.back().values = {9.125};
  const test::TempDir folder;
  ASSERT_TRUE(write_map_report({.samples = samples, .parameters = {{"depth"}}}, folder / "a.html"));
  const std::string page = test::contents(folder / "a.html");
  EXPECT_FALSE(page.find(",7.125]") != std::string::npos);
  EXPECT_TRUE(page.find(",9.125]") != std::string::npos);
}

TEST(Report, OfAFailureHoldsTheHeadlineAndTheScheduleEvenWithNoRecord) {
  pb::Mission asked;
  pb::Fault& fault = *asked.add_faults();
  fault.set_kind(pb::Fault::PARTITION);
  fault.set_at_s(60);
  fault.set_for_s(30);
  const Result<Scenario> scenario = prepare_scenario(asked, load_geography(asked).value());
  ASSERT_TRUE(scenario) << scenario.error().message;
  const test::TempDir folder;
  ASSERT_TRUE(write_failure_report(*scenario, {}, {"a sample was lost"}, folder / "seed-3.html"));
  const std::string page = test::contents(folder / "seed-3.html");
  EXPECT_THAT(page, HasSubstr(R"("headline":"a sample was lost")"));
  EXPECT_THAT(page, HasSubstr(R"("end_s":90.0,"target":"","text":"partition for 30 s")"));
}

}  // namespace
}  // namespace flotilla::web
