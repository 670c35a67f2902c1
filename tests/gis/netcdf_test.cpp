#include <gmock/gmock.h>

#include "core/water/local_frame.hpp"
#include "drivers/gis/outlines/read_water.hpp"
#include "tests/support/process.hpp"

namespace flotilla {
namespace {

using ::testing::HasSubstr;

/// 10 by 10 cells of 0.001 degrees from 10°E 50°N, with no coordinate system. `temp` is packed, and
/// is 20 + the day + 100 times the degrees north of 50 at the surface. `chl` is 3.
const char* const kScript = R"(
import sys, numpy as np
from scipy.io import netcdf_file
f = netcdf_file(sys.argv[1], 'w')
f.Conventions = 'CF-1.6'
for name, size in dict(time=2, depth=2, lat=10, lon=10).items(): f.createDimension(name, size)
def add(name, kind, dimensions, values, **attributes):
    variable = f.createVariable(name, kind, dimensions)
    variable[:] = values
    for key, value in attributes.items(): setattr(variable, key, value)
steps = (np.arange(10) + 0.5) / 1000
add('time', 'd', ('time',), [0, 2], units='days since 2025-06-03')
add('depth', 'd', ('depth',), [-5, 0], units='m')
lon, lat = np.meshgrid(10 + steps, 50 + steps)
more = {}
if sys.argv[2] == 'curvilinear':
    add('cell_lon', 'd', ('lat', 'lon'), lon, units='degrees_east')
    add('cell_lat', 'd', ('lat', 'lon'), lat, units='degrees_north')
    more = dict(coordinates='cell_lon cell_lat')
else:
    add('lon', 'd', ('lon',), 10 + steps, units='degrees_east')
    add('lat', 'd', ('lat',), 50 + steps, units='degrees_north')
temp = [[0 * lat, np.round(100 * (20 + day + 100 * (lat - 50)))] for day in (0, 2)]
add('temp', 'h', ('time', 'depth', 'lat', 'lon'), temp, scale_factor=0.01, units='degC', **more)
if sys.argv[2] != 'single': add('chl', 'f', ('lat', 'lon'), 0 * lat + 3, **more)
f.close())";

class NetCdfGrid : public ::testing::Test {
 protected:
  test::TempDir dir;

  std::filesystem::path write(const std::string& kind) {
    const test::Outcome outcome =
        test::run({test::python(), "-c", kScript, dir / (kind + ".nc"), kind});
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return dir / (kind + ".nc");
  }

  /// At 10.005°E 50.007°N.
  static double value_of(const Raster& band, const WaterSpec& water) {
    const Point place = to_local(water.origin.value(), {10.005, 50.007});
    std::size_t nearest = 0;
    for (std::size_t cell = 0; cell < band.grid.size(); ++cell) {
      if (distance_m(band.grid.centre(cell), place) < distance_m(band.grid.centre(nearest), place))
        nearest = cell;
    }
    return band.values[nearest];
  }
};

TEST_F(NetCdfGrid, EachVariableIsABandInWgs84AtTheSurface) {
  for (const std::string kind : {"single", "several", "curvilinear"}) {
    const auto file = write(kind);
    const Result<WaterSpec> water = read_water({file});
    ASSERT_TRUE(water) << water.error().message;
    EXPECT_NEAR(water->origin.value().lat, 50.005, 6e-4) << kind;
    const std::vector<Raster> bands = read_bands(file, *water).value();
    ASSERT_EQ(bands.size(), kind == "single" ? 1 : 2);
    for (const Raster& band : bands) {
      EXPECT_NEAR(value_of(band, *water), band.name == "temp" ? 20.7 : 3,
                  kind == "curvilinear" ? 0.11 : 0.03)
          << kind;
      EXPECT_EQ(band.unit, band.name == "temp" ? "degC" : "");
    }
  }
}

TEST_F(NetCdfGrid, OneVariableMayBeFollowedOverTime) {
  const auto file = write("several");
  const WaterSpec water = read_water({file}).value();
  EXPECT_THAT(read_bands(file, water, "", {.over_time = true}).error().message,
              HasSubstr("name it"));
  const std::vector<Raster> bands = read_bands(file, water, "", {true, "temp"}).value();
  ASSERT_EQ(bands.size(), 2);
  EXPECT_EQ(bands[1].name, "2025-06-05T00:00:00");
  EXPECT_NEAR(value_of(bands[1], water), 22.7, 0.03);
}

TEST_F(NetCdfGrid, AMissionFollowsTheVariableThatItsHintNames) {
  std::vector<std::string> words = {"run",
                                    "--truth",
                                    write("several"),
                                    "--out",
                                    dir / "out",
                                    "--set",
                                    "truth.over_time=true",
                                    "--max-samples",
                                    "4",
                                    "--planner",
                                    "random"};
  const std::string hint = R"(parameters=[{name="temp"}])";
  EXPECT_THAT(test::run_flotilla(words).output, HasSubstr(hint));
  words.insert(words.end(), {"--set", hint});
  const test::Outcome outcome = test::run_flotilla(words);
  ASSERT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_THAT(test::contents(dir / "out/summary.json"), HasSubstr(R"("unit": "degC")"));
}

}  // namespace
}  // namespace flotilla
