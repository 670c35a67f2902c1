#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/rng.hpp"
#include "drivers/table/table.hpp"
#include "tests/support/process.hpp"

namespace flotilla {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

/// Over the unit square, which lies at 10 E, 50 N and is 0.01 degrees wide.
double field(double east, double north) { return 20 + 3 * std::sin(4 * east) + 2 * north; }

std::string degrees(double east, double north) {
  return fmt::format("{},{}", 10 + east / 100, 50 + north / 100);
}

/// A header, and a row for each of `count` random places.
template <class Row>
std::string scattered(std::string header, int count, const Row& row) {
  Rng rng(1);
  for (int i = 0; i < count; ++i) {
    const double east = rng.uniform();
    const double north = rng.uniform();
    header += "\n" + row(east, north, rng.uniform());
  }
  return header + "\n";
}

std::string plain_log() {
  return scattered("lon,lat,temp", 60, [](double east, double north, double) {
    return fmt::format("{},{}", degrees(east, north), field(east, north));
  });
}

class Map : public ::testing::Test {
 protected:
  test::TempDir dir;
  std::filesystem::path out = dir / "out";
  std::string output;

  int map(Words words) {
    words.insert(words.begin(), "map");
    words.insert(words.end(), {"--out", out});
    const test::Outcome outcome = test::run_flotilla(words);
    output = outcome.output;
    return outcome.status;
  }
  [[nodiscard]] nlohmann::json summary() const {
    return nlohmann::json::parse(test::contents(out / "summary.json"));
  }

  /// The mean as GDAL's own tool finds it; NaN off the map.
  [[nodiscard]] double mapped(const std::string& name, double x, double y,
                              const std::string& system = "-wgs84") const {
    const std::string text =
        test::run({"gdallocationinfo", "-valonly", "-b", "1", system,
                   out / "maps" / (name + ".tif"), fmt::format("{}", x), fmt::format("{}", y)})
            .output;
    return text.size() < 2 || text == "-9999\n" ? NAN : std::stod(text);
  }
};

TEST_F(Map, MapsTheNeighbourhoodAndAccountsForEveryRow) {
  const auto log = dir.write("log.csv", plain_log() + "10.005,50.005,NA\n12,51,20\n");
  ASSERT_EQ(map({log, "--value", "temp", "--cv", "4x2"}), 0) << output;
  EXPECT_THAT(output, HasSubstr("60 rows used, 2 skipped"));
  EXPECT_THAT(test::contents(out / "rows_skipped.csv"), HasSubstr("63,row,\"it is a stray fix"));
  EXPECT_THAT(test::contents(out / "report.html"), HasSubstr("60 of 62"));
  EXPECT_EQ(summary()["samples"], 60);
  EXPECT_LT(summary()["area_m2"], 1.2e6);
  EXPECT_GT(summary()["parameters"]["temp"]["cv_r2"], 0.98);
  EXPECT_EQ(summary()["parameters"]["temp"]["cv_kind"], "random");
  EXPECT_NEAR(mapped("temp", 10.003, 50.007), field(0.3, 0.7), 0.1);
}

TEST_F(Map, AnAreaIsMappedToItsShoreAndNoFurther) {
  const auto area =
      dir.write("area.geojson",
                R"({"type":"Polygon","coordinates":[[[10,50],[10.01,50],[10,50.01],[10,50]]]})");
  ASSERT_EQ(map({dir.write("log.csv", plain_log()), "--value", "temp", "--area", area, "--cell-m",
                 "10", "--cv", "none"}),
            0)
      << output;
  EXPECT_THAT(output, HasSubstr("outside --area"));
  EXPECT_NEAR(mapped("temp", 10.005, 50.00499), field(0.5, 0.5), 0.2);
  EXPECT_TRUE(std::isnan(mapped("temp", 10.007, 50.007)));
}

TEST_F(Map, PositionsThatMissTheAreaAreToldWhy) {
  // Near the diagonal and the prime meridian, where either slip moves a sample only a little.
  const auto area = dir.write(
      "area.geojson", R"({"type":"Polygon","coordinates":[[[1,2],[1.01,2],[1,2.01],[1,2]]]})");
  const std::pair<std::string, std::string> cases[] = {
      {"2.001,1.001", "latitude and longitude are swapped"},
      {"-1.001,2.001", "longitudes have the wrong sign"},
      {"30,40", "40.0000°N 30.0000°E and the map near 2.0050°N 1.0050°E: is it the right map"}};
  for (const auto& [position, cause] : cases) {
    const auto log = dir.write("log.csv", "lon,lat,temp\n" + position + ",7\n");
    EXPECT_EQ(map({log, "--value", "temp", "--area", area}), 2);
    EXPECT_THAT(output, HasSubstr(cause));
  }
}

TEST_F(Map, AnAreaMayBeInAnotherSystemThanTheSamples) {
  const auto area = dir.write("area.geojson", R"({"type":"Polygon","coordinates":
      [[[571600,5539100],[572400,5539100],[572400,5540200],[571600,5540200],[571600,5539100]]]})");
  Words command = {dir.write("log.csv", plain_log()),
                   "--value",
                   "temp",
                   "--area",
                   area,
                   "--cell-m",
                   "20",
                   "--cv",
                   "none"};
  EXPECT_EQ(map(command), 2);
  EXPECT_THAT(output, HasSubstr("--area-crs"));
  command.insert(command.end(), {"--area-crs", "EPSG:32632"});
  ASSERT_EQ(map(command), 0) << output;
  EXPECT_NEAR(mapped("temp", 10.003, 50.007), field(0.3, 0.7), 0.2);
}

TEST_F(Map, BlocksDoNotFlatterADriftingSensorAsRandomFoldsDo) {
  std::string text = "lon,lat,drift\n";
  Rng rng(2);
  double drift = 0;
  for (int i = 0; i < 400; ++i) {
    drift = 0.85 * drift + rng.normal();
    text += fmt::format("{},{}\n", degrees(i / 400.0, std::sin(i / 60.0)), drift);
  }
  const Words command = {
      dir.write("log.csv", text), "--value", "drift", "--cv", "5x1", "--cell-m", "20"};
  ASSERT_EQ(map(command), 0) << output;
  EXPECT_EQ(summary()["parameters"]["drift"]["cv_kind"], "blocks");
  EXPECT_LT(summary()["parameters"]["drift"]["cv_r2"], 0.35);
  Words random = command;
  random.insert(random.end(), {"--folds", "random"});
  ASSERT_EQ(map(random), 0) << output;
  EXPECT_GT(summary()["parameters"]["drift"]["cv_r2"], 0.6);
}

class Covariates : public Map {
 protected:
  Words command = {dir.write("soil.csv", scattered("x,y,clay,zinc", 60,
                                                   [](double east, double north, double clay) {
                                                     return fmt::format(
                                                         "{},{},{},{}", 500'000 + 100 * east,
                                                         5e6 + 100 * north, clay, 100 * clay);
                                                   })),
                   "--value",
                   "zinc",
                   "--covariates",
                   "clay",
                   "--cv",
                   "none"};

  int map_with(Words more) {
    more.insert(more.begin(), command.begin(), command.end());
    return map(more);
  }
};

TEST_F(Covariates, WithNoGridGivePredictionsAloneForEveryRow) {
  const auto points =
      dir.write("points.csv", "name,x,y,clay\n=1+1,500050,5000050,0.3\nb,500050,5000050,NA\n");
  ASSERT_EQ(map_with({"--crs", "EPSG:32633", "--predict", points}), 0) << output;
  EXPECT_FALSE(std::filesystem::exists(out / "maps"));
  const Table table = Table::read(out / "predictions.csv", {}).value();
  EXPECT_EQ(table.names(), (Words{"name", "x", "y", "clay", "zinc_mean", "zinc_sd"}));
  EXPECT_EQ(table.cell(0, 0), "'=1+1");
  EXPECT_NEAR(std::stod(std::string(table.cell(0, 4))), 30, 1);
  EXPECT_EQ(table.cell(1, 0), "b");
  EXPECT_EQ(table.cell(1, 4), "");
}

TEST_F(Covariates, AreMappedFromAGridOrARaster) {
  std::string grid = "x,y,clay\n";
  for (int north = 95; north > 0; north -= 10) {
    for (int east = 5; east < 100; east += 10)
      grid += fmt::format("{},{},{}\n", 500'000 + east, 5'000'000 + north, east < 50 ? 0.2 : 0.8);
  }
  const auto file = dir.write("grid.xyz", grid);
  ASSERT_EQ(map_with({"--crs", "local", "--grid", file}), 0) << output;
  EXPECT_NEAR(mapped("zinc", 500'025, 5'000'055, "-geoloc"), 20, 1);
  EXPECT_NEAR(mapped("zinc", 500'075, 5'000'055, "-geoloc"), 80, 1);
  ASSERT_EQ(map_with({"--crs", "EPSG:32633", "--raster", "clay=" + file.string()}), 0) << output;
  EXPECT_NEAR(mapped("zinc", 15.0003, 45.1539), 20, 1);
  EXPECT_NEAR(mapped("zinc", 15.001, 45.1539), 80, 1);
}

TEST_F(Map, TimeAndDepthAreInputsWhenAskedFor) {
  const auto log = dir.write(
      "log.csv",
      scattered("lon,lat,when,z,warming,cooling", 80, [](double east, double north, double share) {
        const int minute = static_cast<int>(60 * share);
        return fmt::format("{},2024-06-01T10:{:02},{},{},{}", degrees(east, north), minute,
                           10 * share, minute, 20 - 10 * share);
      }));
  ASSERT_EQ(map({log, "--value", "warming", "--time", "when", "--at-time", "2024-06-01T10:15",
                 "--cv", "none", "--cell-m", "20"}),
            0)
      << output;
  EXPECT_NEAR(mapped("warming", 10.005, 50.005), 15, 1);
  ASSERT_EQ(map({log, "--value", "cooling", "--depth", "z", "--at-depth", "8", "--cv", "none",
                 "--cell-m", "20"}),
            0)
      << output;
  EXPECT_NEAR(mapped("cooling", 10.005, 50.005), 12, 0.3);
}

TEST_F(Map, WhatWouldSpoilTheMapIsPointedOut) {
  Words command = {dir.write("log.csv", plain_log() + "10.005,50.005,-7123\n"),
                   "--value",
                   "temp",
                   "--cv",
                   "none",
                   "--cell-m",
                   "20"};
  ASSERT_EQ(map(command), 0) << output;
  EXPECT_THAT(output, HasSubstr("one is far outside, such as -7123 on line 62"));
  command.insert(command.end(), {"--where", "temp>0"});
  ASSERT_EQ(map(command), 0) << output;
  EXPECT_THAT(output, ::testing::Not(HasSubstr("check")));
  EXPECT_NEAR(mapped("temp", 10.005, 50.005), field(0.5, 0.5), 0.1);

  const auto profile = dir.write("profile.csv", "lon,lat,z,temp\n10,50,0,20\n10,50,9,8\n");
  ASSERT_EQ(map({profile, "--value", "temp"}), 0) << output;
  EXPECT_THAT(output, HasSubstr("2 rows share 1"));
}

TEST_F(Map, ReadingsThatDoNotBelongAreListedAndOneFlagKeepsThem) {
  Words command = {dir.write("log.csv", plain_log() + "10.005,50.005,-7999\n"),
                   "--value",
                   "temp",
                   "--cv",
                   "none",
                   "--cell-m",
                   "20"};
  ASSERT_EQ(map(command), 0) << output;
  EXPECT_THAT(output, HasSubstr("--keep-all"));
  EXPECT_THAT(test::contents(out / "rows_skipped.csv"), HasSubstr("logger's code"));
  EXPECT_NEAR(mapped("temp", 10.005, 50.005), field(0.5, 0.5), 0.1);
  command.emplace_back("--keep-all");
  ASSERT_EQ(map(command), 0) << output;
  EXPECT_EQ(summary()["samples"], 61);
}

TEST_F(Map, ListsTheColumnsWithNoOtherFlag) {
  const auto log = dir.write("log.csv", plain_log());
  EXPECT_THAT(test::run_flotilla({"map", log}).output, HasSubstr("1 'lon', 2 'lat', 3 'temp'"));
  EXPECT_THAT(test::run_flotilla({"map", log, "--value", "temp"}).output, HasSubstr("needs --out"));
}

TEST_F(Map, SaysHowItReadADateThatCouldGoEitherWay) {
  const auto log = dir.write(
      "log.csv", "lon,lat,temp,when\n10,50,1,6/7/2024 10:00\n10.01,50,2,6/7/2024 10:05\n");
  ASSERT_EQ(map({log, "--value", "temp", "--time", "when"}), 0) << output;
  EXPECT_THAT(output, HasSubstr("read day first"));
  EXPECT_THAT(output, HasSubstr("2024-07-06"));
}

TEST_F(Map, OneSampleIsEnough) {
  ASSERT_EQ(map({dir.write("log.csv", "lon,lat,temp\n10,50,7\n"), "--value", "temp"}), 0) << output;
  EXPECT_NEAR(mapped("temp", 10, 50), 7, 1e-6);
}

TEST_F(Map, BadInputExitsWithTwoAndWritesNothing) {
  const std::string log = dir.write("log.csv", plain_log());
  const std::string plot = dir.write("plot.csv", "x,y,v\n1,1,1\n20,30,2\n40,10,3\n5,50,4\n");
  const std::pair<Words, std::string> cases[] = {
      {{log, "--value", "ph"}, "3 'temp'"},
      {{log}, "--value; the columns are 1 'lon'"},
      {{dir.write("maine.csv", "x,y,v\n44.1,-70.2,1\n"), "--value", "v"}, "--x y --y x to swap"},
      {{dir.write("dates.csv", "day,x,y,v\n2025-05-03,1,2,1\n2025-08-03,1,2,9\n"), "--value", "v"},
       "months apart"},
      {{plot, "--value", "v"}, "--crs local"},
      {{log, "--value", "temp", "--cv", "1"}, "--cv"},
      {{log, "--value", "temp", "--cell-m", "0.01"}, "larger cells"},
      {{log, "--value", "temp", "--crs", "EPSG:32633"}, "look like degrees"},
      {{log, "--value", "temp", "--x", "lat", "--y", "lon"}, "swapped"},
      {{log, "--value", "temp", "--at-depth", "1"}, "needs --depth"},
      {{log, "--value", "temp", "--set", "model.tim=true"}, "model.time"}};
  for (const auto& [words, cause] : cases) {
    EXPECT_EQ(map(words), 2) << cause;
    EXPECT_THAT(output, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(out));
  }
  std::filesystem::create_directory(out);
  dir.write("out/mission.db", "");
  EXPECT_EQ(map({log, "--value", "temp"}), 2);
  EXPECT_THAT(output, HasSubstr("holds a mission"));
}

class RealLogs : public Map {
 protected:
  void SetUp() override { SKIP_WITHOUT_DATA(); }
  static std::string log(const std::string& name) { return test::data_dir() / "logs" / name; }

  /// One row of the file, as its position and reading, must be found again on the map.
  void expect_map(Words words, int rows, double lon, double lat, double reading, double tolerance) {
    words.insert(words.end(), {"--cv", "none"});
    ASSERT_EQ(map(words), 0) << output;
    EXPECT_EQ(summary()["samples"], rows);
    const std::string file = summary()["parameters"].front()["map"];
    EXPECT_NEAR(mapped(std::filesystem::path(file).stem(), lon, lat), reading, tolerance);
  }
};

TEST_F(RealLogs, SonTekInLatin1WithSeconds) {
  expect_map({log("caputh_sontek_m9.sum"), "--value", "Depth"}, 2394, 12.995508, 52.339236, 4.60,
             0.15);
}

TEST_F(RealLogs, CatabotWithUnitsInItsHeader) {
  expect_map({log("catabot_auburn.csv"), "--value", "Temp °C"}, 1964, -70.274304, 44.1743504, 20.31,
             0.05);
}

TEST_F(RealLogs, HandheldWithSerialNumbers) {
  expect_map({log("missisquoi_exo_handheld.csv"), "--value", "DO mg/L"}, 143, -73.16212, 45.00574,
             10.31, 0.1);
}

TEST_F(RealLogs, KorExoJoinedToItsBoatsTrack) {
  expect_map({log("sabattus_korexo_utf16.csv"), "--track", log("sabattus_boat_track.csv"),
              "--value", "ODO mg/L"},
             2829, -70.1060857, 44.1250489, 8.06, 0.1);
}

TEST_F(RealLogs, SonarWithNoHeaderAndDecimalCommas) {
  expect_map({log("sonar_semicolon.csv"), "--x", "1", "--y", "2", "--value", "3"}, 98, 38.2867353,
             63.8272546, 2.5, 0.2);
}

TEST_F(RealLogs, PackedCellsAreNamedAsTheCause) {
  for (const char* name : {"platypus_20160519_013623.txt", "ypacarai_asv_salida.csv"}) {
    EXPECT_EQ(map({log(name), "--value", "3"}), 2);
    EXPECT_THAT(output, HasSubstr("packs several values into one cell"));
  }
}

TEST_F(RealLogs, TheSoilPapersModelGivesItsTableForZinc) {
  ASSERT_EQ(map({test::data_dir() / "soil/meuse.csv", "--crs", "EPSG:28992", "--value", "zinc",
                 "--covariates", "x,y", "--model", "thesis", "--set", "model.position=false",
                 "--set", "model.kernel=rational-quadratic", "--set", "model.noise_variance=0.2"}),
            0)
      << output;
  const nlohmann::json zinc = summary()["parameters"]["zinc"];
  EXPECT_NEAR(zinc["cv_training_r2_mean"], 0.87, 0.01);
  EXPECT_NEAR(zinc["cv_training_mae_mean"], 90.19, 6.52);
  EXPECT_NEAR(zinc["cv_fold_r2_mean"], 0.57, 0.17);
  EXPECT_NEAR(zinc["cv_fold_mae_mean"], 152.98, 31.75);
  EXPECT_NEAR(zinc["cv_fold_mae_sd"], 31.75, 8);
}

TEST_F(RealLogs, MeuseMatchesThePublishedScores) {
  const Words metals = {"cadmium", "copper", "lead", "zinc"};
  const std::pair<Words, std::vector<double>> tables[] = {
      {{}, {0.44, 0.52, 0.47, 0.57}},
      {{"--covariates", "dist,ffreq,elev,om", "--set", "model.position=false"},
       {0.77, 0.77, 0.59, 0.74}},
      {{"--covariates", "dist,ffreq,elev,om"}, {0.78, 0.76, 0.67, 0.75}}};
  double lead = 0;
  for (auto [words, published] : tables) {
    words.insert(words.begin(), {test::data_dir() / "soil/meuse.csv", "--crs", "EPSG:28992",
                                 "--value", "cadmium,copper,lead,zinc"});
    ASSERT_EQ(map(words), 0) << output;
    for (std::size_t i = 0; i < metals.size(); ++i) {
      const double r2 = summary()["parameters"][metals[i]]["cv_fold_r2_mean"];
      EXPECT_GE(r2, published[i] - 0.02) << metals[i];
      lead += r2 - published[i];
    }
  }
  EXPECT_GT(lead, 0);
}

}  // namespace
}  // namespace flotilla
