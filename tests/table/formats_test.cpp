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

TEST_F(Formats, KmlPointsHaveTheirFieldsFolderAndHeight) {
  const std::string kml = R"(<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>All</name>
      <Folder><name>North bay</name>
        <Placemark><name>A</name><Point><coordinates>
          10, 50, -3.5</coordinates></Point><LookAt><TimeStamp><when>1999</when></TimeStamp></LookAt>
          <TimeStamp><when>2025-06-03T10:00:00Z</when></TimeStamp><ExtendedData>
          <Data name="temp"><displayName>T</displayName><value>17.5</value></Data></ExtendedData>
        </Placemark></Folder>
      <Placemark><LineString><coordinates>1,2 3,4</coordinates></LineString></Placemark>
      <Placemark><ExtendedData><SchemaData><SimpleData name="temp">18</SimpleData></SchemaData>
        </ExtendedData><MultiGeometry><Point><coordinates>11,51,0</coordinates></Point>
        <Point><coordinates>12,52</coordinates></Point></MultiGeometry></Placemark>
      </Document></kml>)";
  EXPECT_EQ(read(kml, "a.kml"), "10 50 17.5; 11 51 18; 12 52 18; ");
  EXPECT_THAT(rows().notes,
              AllOf(Contains(HasSubstr("no point")), Contains(HasSubstr("'folder=North bay'"))));
  file.values = {"z"};
  EXPECT_EQ(read(kml, "a.xml"), "10 50 -3.5; 11 51 0; line 3: 'z' is empty; ");
  file.where = {"folder=North bay"};
  file.time = "timestamp";
  EXPECT_EQ(rows().rows.size(), 1);
  EXPECT_EQ(rows().rows.at(0).sample.time_s, 1'748'944'800);
  EXPECT_THAT(read(kml.substr(0, 300), "a.kml"), HasSubstr("cut short"));
}

TEST_F(Formats, AMalformedKmlPositionIsNeverHalfRead) {
  const auto point = [](const char* position) {
    return fmt::format("<Placemark><Point><coordinates>{}</coordinates></Point></Placemark>",
                       position);
  };
  file.values = {"z"};
  for (const char* position : {"10,5,50,3", "10,50 11,51", "10 50 3", "10,,3", ""}) {
    EXPECT_THAT(read("<kml>" + point("1,2,3") + point(position) + "</kml>", "a.kml"),
                ::testing::StartsWith("1 2 3; line 2: "));
  }
}

TEST_F(Formats, AKmlTrackHasARowForEachPosition) {
  const auto kml = [](const char* values) {
    return fmt::format(R"(<kml xmlns:gx="urn:x"><Placemark><gx:Track>
        <when>2025-06-03T10:00:00Z</when><when>2025-06-03T10:00:02Z</when>
        <gx:coord>10 50 0</gx:coord><gx:coord>10 50.002 0</gx:coord><ExtendedData><SchemaData>
        <gx:SimpleArrayData name="temp">{}</gx:SimpleArrayData></SchemaData></ExtendedData>
        </gx:Track></Placemark></kml>)",
                       values);
  };
  EXPECT_THAT(read(kml("<gx:value>7</gx:value>"), "a.kml"),
              HasSubstr("placemark 1 has 2 positions, but 1 of 'temp'"));
  EXPECT_EQ(read(kml("<gx:value>7</gx:value><gx:value>8</gx:value>"), "a.kml"),
            "10 50 7; 10 50.002 8; ");
  file.track = file.path;
  EXPECT_EQ(read("time,temp\n2025-06-03T10:00:01Z,2\n"), "10 50.001 2; ");
}

TEST_F(Formats, WhatGdalWritesAsKmlOrOpenDocumentIsReadBack) {
  const auto table = dir.write("a.csv", "lon,lat,temp\n10,50,17.5\n11,51,18\n");
  for (const auto& [driver, name] :
       {std::pair{"KML", "a.kml"}, {"LIBKML", "b.kml"}, {"LIBKML", "c.kmz"}, {"ODS", "d.ods"}}) {
    ASSERT_EQ(test::run({"ogr2ogr", "-f", driver, "-a_srs", "EPSG:4326", "-oo",
                         "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat", dir / name, table})
                  .status,
              0);
    EXPECT_EQ(read(test::contents(dir / name), name), "10 50 17.5; 11 51 18; ");
  }
  EXPECT_THAT(read(test::contents(dir / "c.kmz").substr(0, 200), "d.kmz"),
              HasSubstr("not a readable zip archive"));
}

class OpenDocument : public Samples {
 protected:
  std::string read_sheets(const std::string& tables) {
    const auto content = dir.write("content.xml", "<document>" + tables + "</document>");
    EXPECT_EQ(test::run({test::python(), "-m", "zipfile", "-c", dir / "a.zip", content}).status, 0);
    return read(test::contents(dir / "a.zip"), "a.ods");
  }
  static std::string cell(const std::string& attributes, const std::string& shown = "") {
    return fmt::format("<table:table-cell {}><text:p>{}</text:p></table:table-cell>", attributes,
                       shown);
  }
  static std::string number(double value, const std::string& shown = "") {
    return cell(fmt::format("office:value='{}'", value), shown);
  }
  static std::string row(const std::string& cells, int repeats = 1) {
    return fmt::format("<table:table-row table:number-rows-repeated='{}'>{}</table:table-row>",
                       repeats, cells);
  }
  const std::string header = cell("", "lon") + cell("", "lat") + cell("", "temp");
};

TEST_F(OpenDocument, CellsHaveTheirStoredValuesAndRepeats) {
  const std::string date = cell("office:date-value='2025-06-03'", "3. Juni");
  const auto at = [&](const char* time) {
    return date + cell(fmt::format("office:time-value='{}'", time));
  };
  const std::string comment = "<office:annotation><text:p>99</text:p></office:annotation>";
  const std::string rest = cell("table:number-columns-repeated='16000'");
  const std::string data =
      row(cell("", "date") + cell("", "time") + header + cell("", "note") + rest) +
      row(at("PT10H00M00S") + number(10) + number(50) + number(17.25, "17,3") + rest) +
      row(rest, 3) +
      row(at("PT10H00M01S") + cell("office:value='11' table:number-columns-repeated='2'") +
              cell("", comment + "18") + cell("", "weed"),
          2) +
      row(at("PT10H00M02S") + number(12) + number(52) + number(0, "#DIV/0!")) +
      row(rest, 1'048'000);
  file.time = "date,time";
  EXPECT_THAT(
      read_sheets("<table:table table:name='Notes'>" + row(cell("", "Calm")) +
                  "</table:table><table:table table:name='Data'>" + data + "</table:table>"),
      AllOf(::testing::StartsWith("10 50 17.25; 11 11 18; 11 11 18; line 8: "),
            HasSubstr("#DIV/0!")));
  EXPECT_EQ(rows().rows.at(1).sample.time_s, 1'748'944'801);
  EXPECT_THAT(rows().notes, Contains("only the largest sheet, 'Data', is read"));
}

TEST_F(OpenDocument, RepeatsCannotPassTheLimits) {
  const auto sheet = [&](const std::string& more) {
    return read_sheets("<table:table>" + row(header) + more + "</table:table>");
  };
  EXPECT_THAT(sheet(row(number(1), 2'000'000'000)), HasSubstr("over 10 million rows"));
  EXPECT_THAT(sheet(row(cell("office:value='1' table:number-columns-repeated='1e99'"))),
              HasSubstr("over 10000 columns"));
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
