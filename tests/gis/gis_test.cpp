#include <gmock/gmock.h>

#include <array>
#include <numbers>

#include "core/rng.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/gis/outlines/read_water.hpp"
#include "drivers/gis/write_map.hpp"
#include "drivers/gis/write_route.hpp"
#include "tests/support/process.hpp"

namespace flotilla {
namespace {

using ::testing::HasSubstr;

/// 0.01 degrees square at 50 N.
constexpr double kSquareM2 = 716.9 * 1112.3;
const std::string kSquare = "[[10,50],[10.01,50],[10.01,50.01],[10,50.01],[10,50]]";
const std::string kIsland =
    "[[10.004,50.004],[10.006,50.004],[10.006,50.006],[10.004,50.006],[10.004,50.004]]";

std::string geojson(const std::string& type, const std::string& coordinates) {
  return fmt::format(R"({{"type":"{}","coordinates":[{}]}})", type, coordinates);
}

std::string refusal(const WaterFiles& files) {
  const Result<WaterSpec> spec = read_water(files);
  return spec ? "accepted" : spec.error().message;
}

class Gis : public ::testing::Test {
 protected:
  test::TempDir dir;
  std::filesystem::path lake =
      dir.write("lake.geojson", geojson("Polygon", kSquare + "," + kIsland));

  static void tool(std::vector<std::string> command) {
    const test::Outcome outcome = test::run(std::move(command));
    ASSERT_EQ(outcome.status, 0) << outcome.output;
  }
  std::string refusal_of(const std::string& name, const std::string& content) {
    return refusal({dir.write(name, content)});
  }
};

TEST_F(Gis, FormatsAndSystemsGiveTheSameLake) {
  for (const std::string name : {"a.gpkg", "a.kml", "a.shp.zip"}) {
    tool({"ogr2ogr", "-t_srs", name == "a.kml" ? "EPSG:4326" : "EPSG:25832", dir / name, lake});
    const WaterSpec spec = read_water({dir / name}).value();
    EXPECT_NEAR(area_m2(spec.water), 0.96 * kSquareM2, 200) << name;
    EXPECT_NEAR(spec.origin->lon, 10.005, 1e-9);
    EXPECT_NEAR(spec.origin->lat, 50.005, 1e-9);
  }
}

TEST_F(Gis, AZippedFolderIsLookedInto) {
  tool({"ogr2ogr", "-f", "ESRI Shapefile", dir / "shore", lake});
  tool({test::python(), "-m", "zipfile", "-c", dir / "a.zip", dir / "shore"});
  EXPECT_NEAR(area_m2(read_water({dir / "a.zip"}).value().water), 0.96 * kSquareM2, 200);
}

TEST_F(Gis, LinesThatCloseAreAShore) {
  const std::string halves =
      "[[10,50,7],[10.01,50,7],[10.01,50.01,7]],[[10,50,7],[10,50.01,7],[10.01,50.01,7]]";
  const auto file = dir.write("lines.geojson", geojson("MultiLineString", halves + "," + kIsland));
  EXPECT_NEAR(area_m2(read_water({file})->water), 0.96 * kSquareM2, 200);
}

TEST_F(Gis, ALakeMayStraddleTheAntimeridian) {
  const auto file = dir.write(
      "a.geojson",
      geojson("Polygon",
              "[[179.995,50],[-179.995,50],[-179.995,50.01],[179.995,50.01],[179.995,50]]"));
  EXPECT_NEAR(area_m2(read_water({file})->water), kSquareM2, 200);
}

TEST_F(Gis, MetresNeedTheirSystemNamed) {
  const auto file =
      dir.write("utm.geojson",
                geojson("Polygon", "[[500000,5e6],[500100,5e6],[500100,5000100],[500000,5e6]]"));
  EXPECT_THAT(refusal({file}), HasSubstr("map.crs"));
  EXPECT_THAT(refusal({.map = file, .crs = "EPSG:0"}), HasSubstr("not a known coordinate system"));
  EXPECT_NEAR(read_water({.map = file, .crs = "EPSG:32633"})->origin->lon, 15, 0.001);
}

TEST_F(Gis, BadMapsAreRefusedWithFileAndCause) {
  EXPECT_THAT(refusal({dir / "absent.kml"}), HasSubstr("absent.kml: no such file"));
  EXPECT_THAT(refusal_of("empty.kml", ""), HasSubstr("is empty"));
  EXPECT_THAT(refusal_of("notes.txt", "a lake"), HasSubstr("format"));
  EXPECT_THAT(refusal_of("cut.geojson", test::contents(lake).substr(0, 60)),
              HasSubstr("cannot be read"));
  EXPECT_THAT(refusal_of("cut.plan", "{\"geoFence\":"), HasSubstr("line 1"));
  EXPECT_THAT(refusal_of("point.geojson", geojson("Point", "10,50")), HasSubstr("no water"));
  for (const char* ring : {"[[35,139],[35.1,139],[35,139.1],[35,139]]",
                           "[[-25,-57],[-25.1,-57],[-25,-57.1],[-25,-57]]"}) {
    EXPECT_THAT(refusal_of("a.geojson", geojson("Polygon", ring)), HasSubstr("swapped"));
  }
  EXPECT_THAT(refusal({.map = lake, .cell_m = 0.01}), HasSubstr("larger cells"));
}

TEST_F(Gis, ABadVertexNeverCostsAnIslandOrAZone) {
  const auto island_with = [](const std::string& vertex) {
    return "[[10.004,50.004]," + vertex + ",[10.006,50.006],[10.004,50.004]]";
  };
  for (const std::string vertex : {"[null,50.004]", "null", "[10.006]", R"(["10.006",50.004])",
                                   "[10.006,50.004,null]", "[NaN,50.004]", "10.006,50.004"}) {
    const auto zones = dir.write(
        "zones.geojson",
        fmt::format(R"({{"type":"FeatureCollection","features":[{{"type":"Feature",)"
                    R"("geometry":null}},{{"type":"Feature","geometry":{}}}]}})",
                    geojson("MultiPolygon", "[" + kIsland + "],[" + island_with(vertex) + "]")));
    EXPECT_THAT(refusal({lake, {zones}}),
                HasSubstr("zones.geojson: feature 2: polygon 2: ring 1: vertex 2: "))
        << vertex;
  }
  EXPECT_THAT(
      refusal_of("a.geojson", geojson("Polygon", kSquare + "," + island_with("[null,50.004]"))),
      HasSubstr("a.geojson: ring 2: vertex 2: [null,50.004] is not a position"));
  EXPECT_THAT(refusal_of("a.geojson", geojson("Polygon", kSquare + "," + island_with("[0,0]"))),
              HasSubstr("vertex at (0, 0)"));
  EXPECT_THAT(refusal_of("a.plan", R"({"geoFence":{"polygons":[{"polygon":[[null,1]]}]}})"),
              HasSubstr("fence polygon 1"));
}

TEST_F(Gis, AKmlRingIsNeverCutShort) {
  const auto kml = [](const std::string& vertex) {
    return "<kml xmlns='http://www.opengis.net/kml/2.2'><Placemark><name>Bay</name><Polygon>"
           "<outerBoundaryIs><LinearRing><coordinates>10,50 10.01,50 10.01,50.01,0\n" +
           vertex +
           " 10,50</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark></kml>";
  };
  EXPECT_NEAR(area_m2(read_water({dir.write("a.kml", kml("10, +50.01"))})->water), kSquareM2, 200);
  for (const char* vertex : {",50.01", "10", "ten,50.01", "10,0,50,01"})
    EXPECT_THAT(refusal_of("a.kml", kml(vertex)), HasSubstr("placemark 1 'Bay': vertex 4"));
  tool({test::python(), "-m", "zipfile", "-c", dir / "a.kmz", dir / "a.kml"});
  EXPECT_THAT(refusal({dir / "a.kmz"}), HasSubstr("vertex 4"));
}

TEST_F(Gis, AnIslandDrawnAsItsOwnPolygonIsNotTakenForWater) {
  const auto both = [&](const std::string& first, const std::string& second) {
    return refusal_of("a.geojson", geojson("MultiPolygon", "[" + first + "],[" + second + "]"));
  };
  EXPECT_THAT(both(kSquare, kIsland), HasSubstr("(10.004000, 50.004000) lies inside another"));
  EXPECT_THAT(both(kSquare + "," + kIsland, kIsland), HasSubstr("lies inside another"));
  EXPECT_EQ(both(kSquare, kSquare), "accepted");
  const std::string pond = "[[10.005,50.005],[10.0055,50.005],[10.005,50.0055],[10.005,50.005]]";
  EXPECT_EQ(both(kSquare + "," + kIsland, pond), "accepted");
}

TEST_F(Gis, APlotMayBeInPlainMetres) {
  const auto file = dir.write("plot.geojson", geojson("Polygon", "[[0,0],[40,0],[0,30],[0,0]]"));
  const WaterSpec spec = read_water({.map = file, .crs = "local"}).value();
  EXPECT_FALSE(spec.origin);
  EXPECT_DOUBLE_EQ(area_m2(spec.water), 600);
  EXPECT_TRUE(read_water({.map = lake, .crs = "local"})->origin);
}

TEST_F(Gis, KeepOutZonesMustMeetTheWater) {
  const auto zone =
      dir.write("zone.geojson", geojson("Polygon", "[[10,50],[10.01,50],[10,50.001],[10,50]]"));
  EXPECT_NEAR(area_m2(read_water({lake, {zone}})->keep_out), kSquareM2 / 20, 20);
  const auto swapped =
      dir.write("swapped.geojson", geojson("Polygon", "[[50,10],[50,10.01],[50.001,10],[50,10]]"));
  EXPECT_THAT(refusal({lake, {swapped}}), HasSubstr("swapped.geojson: lies nowhere on the water"));
}

TEST_F(Gis, AFenceIsWhatItsInclusionsShareLessItsExclusions) {
  const auto file = dir.write("a.plan", R"({"geoFence":{
      "polygons":[{"inclusion":true,"polygon":[[50,10],[50.01,10],[50.01,10.01],[50,10.01]]}],
      "circles":[{"inclusion":true,"circle":{"center":[50,10],"radius":300}},
                 {"inclusion":false,"circle":{"center":[50.001,10.001],"radius":20}}]}})");
  const WaterSpec spec = read_water({file}).value();
  EXPECT_NEAR(area_m2(spec.water), std::numbers::pi * 300 * 300 / 4, 200);
  const double depth_m =
      -WaterMap::build(spec).value()->clearance_m(to_local(*spec.origin, {10.001, 50.001}));
  EXPECT_NEAR(depth_m, 20, 1e-3);
}

TEST_F(Gis, APlanWithNoInclusionFenceGivesAllOfItsSurveys) {
  const auto file = dir.write("a.plan", R"({"geoFence":{"polygons":[]},"mission":{"items":[
      {"type":"SimpleItem"},
      {"complexItemType":"survey","polygon":[[50,10],[50.01,10],[50.01,10.006],[50,10.006]]},
      {"complexItemType":"survey","polygon":[[50,10.004],[50.01,10.004],[50.01,10.01],[50,10.01]]},
      {"complexItemType":"StructureScan","polygon":[[50.02,10],[50.03,10],[50.03,10.01]]}]}})");
  EXPECT_NEAR(area_m2(read_water({file}).value().water), kSquareM2, 200);
}

TEST_F(Gis, AnImageKeepsItsPixelGridWithNorthUp) {
  const std::string pixels{0, 0, 0, 0, -1, -1, 0, -1, -1};
  tool(
      {"gdal_translate", "-q", dir.write("mask.pgm", "P5\n3 3\n255\n" + pixels), dir / "mask.png"});
  EXPECT_THAT(refusal({dir / "mask.png"}), HasSubstr("map.cell_m"));
  const auto map =
      WaterMap::build(read_water({.map = dir / "mask.png", .cell_m = 10}).value()).value();
  EXPECT_FALSE(map->spec().origin);
  EXPECT_THAT(map->water_cells(), ::testing::ElementsAre(0, 1, 2, 3, 6));
  EXPECT_TRUE(map->is_water({25, 25}));
}

TEST_F(Gis, AWrittenMapLiesWhereGdalLooksAndReadsBack) {
  const WaterSpec water = read_water({lake}).value();
  Raster east{"east", "m", {{-400, 600}, 10, 80, 120}, {}};
  for (std::size_t cell = 0; cell < east.grid.size(); ++cell) {
    const Point centre = east.grid.centre(cell);
    east.values.push_back(centre.y < -500 ? NAN : static_cast<float>(centre.x));
  }
  ASSERT_TRUE(write_geotiff(dir / "east.tif", {&east, 1}, water.origin));
  EXPECT_EQ(
      test::run({"gdallocationinfo", "-valonly", "-wgs84", dir / "east.tif", "10.007", "50.005"})
          .output,
      "145\n");

  tool({"gdalwarp", "-q", "-r", "bilinear", "-t_srs", "EPSG:4326", dir / "east.tif",
        dir / "degrees.tif"});
  const Raster back = read_bands(dir / "degrees.tif", water).value().at(0);
  EXPECT_EQ(back.name, "east");
  for (std::size_t cell = 0; cell < back.grid.size(); cell += 37) {
    ASSERT_NEAR(back.values[cell], back.grid.centre(cell).x,
                back.grid.centre(cell).y > -480 ? 0.5 : 30);
  }
  EXPECT_NEAR(area_m2(read_water({dir / "east.tif"})->water), 800 * 1100, 1);
  EXPECT_THAT(read_bands(dir / "east.tif", builtin_lake()).error().message,
              HasSubstr("does not cover"));
  EXPECT_FALSE(write_geotiff(dir / "absent" / "a.tif", {&east, 1}, {}));
}

TEST_F(Gis, RoutesAreWrittenLatitudeFirstAfterHome) {
  const std::array<AutopilotWaypoint, 2> waypoints{{{{10.5, 50.25}, 14.2}, {{10.75, 50.125}}}};
  const AutopilotRoute route{{10, 50}, waypoints};
  EXPECT_EQ(qgc_wpl_text(route),
            "QGC WPL 110\n"
            "0\t1\t0\t16\t0\t0\t0\t0\t50.00000000\t10.00000000\t0\t1\n"
            "1\t0\t2\t178\t1\t1.5\t-1\t0\t0\t0\t0\t1\n"
            "2\t0\t2\t178\t1\t1.5\t-1\t0\t0\t0\t0\t1\n"
            "3\t0\t3\t16\t15\t0\t0\t0\t50.25000000\t10.50000000\t0\t1\n"
            "4\t0\t3\t16\t0\t0\t0\t0\t50.12500000\t10.75000000\t0\t1\n");
  const char* const script =
      "import json, sys; m = json.load(open(sys.argv[1]))['mission'];"
      "print(m['plannedHomePosition'], m['cruiseSpeed'], m['hoverSpeed'],"
      "*(item['params'] for item in m['items'][1:3]), m['items'][2]['doJumpId'])";
  EXPECT_EQ(
      test::run({test::python(), "-c", script, dir.write("a.plan", qgc_plan_text(route))}).output,
      "[50.0, 10.0, 0] 2 2 [1, 1.5, -1, 0, 0, 0, 0] [15, 0, 0, 0, 50.25, 10.5, 0] 3\n");
}

void expect_navigable(const WaterMap& map) {
  Rng rng(1);
  std::size_t reached = 0;
  for (int trip = 0; trip < 50; ++trip) {
    const auto route = map.route(map.nodes()[rng.below(map.nodes().size())], map.shore_point(trip));
    if (!route) continue;
    ++reached;
    for (std::size_t i = 1; i < route->size(); ++i)
      EXPECT_TRUE(map.is_clear((*route)[i - 1], (*route)[i]));
  }
  EXPECT_GE(reached, 47);
}

TEST(RealLakes, AllAreNavigableByDefaultAndHaveTheirKnownArea) {
  SKIP_WITHOUT_DATA();
  const std::pair<std::string, double> areas_km2[] = {
      {"lakes/ypacarai.geojson", 60.5},           {"lakes/ypacarai_thesis_map.png", 56.4625},
      {"lakes/mar_menor_utm30n.geojson", 123.5},  {"lakes/trout_lake.geojson", 15.7},
      {"lakes/trout_bog_pond.kml", 0.01},         {"lakes/harsha_utm16n.gpkg", 8.5},
      {"lakes/caputh_utm33n_shp.zip", 0.5},       {"lakes/meuse_river_reach.geojson", 2.1},
      {"lakes/qgc_geofence.plan", 0.0225},        {"fields/geneva_depth.tif", 15'148 * 0.04},
      {"fields/harsha_ndci.tif", 21'345 * 0.0004}};
  for (const auto& [name, area_km2] : areas_km2) {
    SCOPED_TRACE(name);
    const WaterFiles files{.map = test::data_dir() / name,
                           .cell_m = name.ends_with("png") ? 10.0 : 0};
    const auto map = WaterMap::build(read_water(files).value()).value();
    EXPECT_NEAR(map->area_m2() / 1e6, area_km2, 0.02 * area_km2);
    expect_navigable(*map);
  }
}

}  // namespace
}  // namespace flotilla
