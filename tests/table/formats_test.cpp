#include "tests/table/samples.hpp"

namespace flotilla {
namespace {

using Formats = Samples;

TEST_F(Formats, GpxExtensionsAreColumns) {
  const std::string gpx = R"(
      <?xml version="1.0" encoding="ISO-8859-1"?><gpx xmlns:gpxx="urn:x">
      <wpt lat="45" lon="-71"><extensions><sal>3</sal></extensions></wpt><trk><name>a</name><trkseg>
      <trkpt lat="44" lon="-70"><ele>300</ele><extensions><gpxx:TrackPointExtension>
        <gpxx:Temperature>17.1</gpxx:Temperature><gpxx:Depth> 3.5 </gpxx:Depth>
      </gpxx:TrackPointExtension></extensions></trkpt>
      <trkpt lon="-70" lat="44.5"><extensions><other:Depth>4</other:Depth></extensions></trkpt>
      </trkseg></trk></gpx>)";
  file.values = {"depth"};
  EXPECT_EQ(read(gpx, "a.gpx"), "-70 44 3.5; -70 44.5 4; ");
  file.values = {"sal"};
  EXPECT_EQ(read(gpx, "a.xml"), "-71 45 3; ");
  EXPECT_THAT(read(gpx.substr(0, 300), "a.gpx"), HasSubstr("cut short"));
}

TEST_F(Formats, GpxExpandsNoEntityOfItsOwn) {
  const auto secret = dir.write("secret.txt", "7");
  const std::string text = read(
      fmt::format(
          R"(<!DOCTYPE gpx [<!ENTITY e SYSTEM "{}">]><gpx><wpt lat="1" lon="2"><temp>&e;</temp></wpt></gpx>)",
          secret.string()),
      "a.gpx");
  EXPECT_THAT(text, Not(HasSubstr("2 1 7")));
}

TEST_F(Formats, APointsHeightIsTheColumnZ) {
  file.values = {"z"};
  EXPECT_EQ(read(R"({"type":"FeatureCollection","features":[
      {"type":"Feature","properties":{},"geometry":{"type":"Point","coordinates":[10,50,-3.5]}},
      {"type":"Feature","properties":{},"geometry":{"type":"MultiPoint","coordinates":[[10,51,-4],[10,52,-5]]}}]})",
                 "a.geojson"),
            "10 50 -3.5; 10 51 -4; 10 52 -5; ");
}

TEST_F(Formats, TheLargestHtmlTableIsReadWithItsSpans) {
  const std::string page =
      "<!DOCTYPE html><html><head><script>let a = '<td>1</td>';</script></head><body>"
      "<table><tr><td>Logo</td></tr></table><table><tr><td colspan=4>Device = Test</td></tr>"
      "<tr><th>Site<th>Temp (&deg;C) (7904)<th>Latitude (°)<th>Longitude (°)"
      "<tr><td rowspan=2>North<td><b>17.5</b>&nbsp;<td>50<td>10<tr><td>\n18.5\n<td>50.5<td>10.5"
      "<tr><td>South<td>19<sup>1</sup><td>51<td>11</table></body></html>";
  for (const char* name : {"a.htm", "a.xls"})
    EXPECT_THAT(
        read(page, name),
        ::testing::StartsWith("10 50 17.5; 10.5 50.5 18.5; line 5: 'Temp (°C) (7904)' holds"));
  EXPECT_THAT(read("<html><body>Not found</body></html>"), HasSubstr("HTML page with no table"));
}

TEST_F(Formats, NetCdfTrajectoriesAndProfilesAreUnpacked) {
  const char* const script = R"(
import sys
from scipy.io import netcdf_file
f = netcdf_file(sys.argv[1], 'w')
f.createDimension('obs', 3); f.createDimension('level', 2)
def add(name, kind, dimensions, values, **attributes):
    variable = f.createVariable(name, kind, dimensions)
    variable[:] = values
    for key, value in attributes.items(): setattr(variable, key, value)
add('t', 'd', ('obs',), [0, 0.5, 1], units='hours since 2025-6-3 12:00:00 +02:00')
add('a', 'd', ('obs',), [10, 11, 12], units='degrees_east')
add('b', 'f', ('obs',), [50.1, 51, 52], standard_name='latitude')
add('temp', 'h', ('obs',), [750, -32767, 850], scale_factor=0.01, add_offset=10.0, missing_value=-32767)
add('sal', 'f', ('obs', 'level'), [[1, 2], [3, 4], [5, 6]])
add('sal_qc', 'b', ('obs', 'level'), [[1, 1], [4, 1], [1, 1]])
f.close())";
  ASSERT_EQ(test::run({test::python(), "-c", script, dir / "a.nc"}).status, 0);
  const std::string bytes = test::contents(dir / "a.nc");
  file.time = "t";
  EXPECT_EQ(read(bytes, "b.nc"), "10 50.1 17.5; 12 52 18.5; line 2: 'temp' is empty; ");
  EXPECT_EQ(rows().rows[1].sample.time_s, 1'748'944'800 + 3600);  // From 10:00 UTC.
  file.values = {"sal"};
  EXPECT_THAT(
      read(bytes, "b.nc"),
      ::testing::StartsWith("10 50.1 1; 10 50.1 2; 11 51 4; 12 52 5; 12 52 6; line 3: 'sal_qc'"));
  file.values = {};
  EXPECT_THAT(columns(), AllOf(HasSubstr("'temp'"), HasSubstr("'sal'")));
  EXPECT_THAT(read(bytes.substr(0, 40), "b.nc"), HasSubstr("cut short"));
}

TEST_F(Formats, WhatIsNotReadIsNamedAsWhatItIs) {
  const std::string noise("\2\0\0\0\1\7\3\0\x80\x0C\0\0", 12);
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {noise, "a.sl2", "a Lowrance or Simrad sonar log"},
      {"#ROSBAG V2.0\n" + noise, "a.bag", "a ROS bag"},
      {"ULog\1" + noise, "a.ulg", "a PX4 ULog"},
      {"\x1F\x8B" + noise, "a.csv.gz", "a gzip archive"},
      {"QGC WPL 110\n0\t1\t0\t16\t0\t0\t0\t0\t50\t10\t0\t1\n", "a.waypoints",
       "a list of waypoints"},
      {"{\"lat\": 50, \"lon\": 10}\n", "a.jsonl", "is JSON"},
      {"<?xml version=\"1.0\"?><log/>", "a.xml", "is XML"},
      {noise, "a.dat", "a binary file"}};
  for (const auto& [content, name, kind] : cases)
    EXPECT_THAT(read(content, name), AllOf(HasSubstr(kind), Not(HasSubstr("--encoding"))));
}

TEST_F(Formats, AFilePastItsFormatsLimitIsRefusedAtOnce) {
  std::string content = "lon,lat,temp\n";
  while (content.size() < 300'000) content += "1,2,3\n";
  file.path = dir.write("large.csv", content);
  std::filesystem::resize_file(file.path, std::uintmax_t{513} << 20);
  EXPECT_THAT(read_table(file).error().message, HasSubstr("limit of 512 MB"));
}

}  // namespace
}  // namespace flotilla
