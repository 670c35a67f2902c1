#include <rapidcheck.h>

#include "drivers/table/cells.hpp"
#include "tests/table/samples.hpp"

namespace flotilla {
namespace {

const std::string kClean = "-70.5 44.25 20.5; -70.75 44.5 -1; ";

TEST_F(Samples, ManyWaysOfSavingGiveTheSameRows) {
  for (const char* content :
       {"lon,lat,temp\n-70.5,44.25,20.5\n-70.75,44.5,-1",
        "\uFEFF\"Latitude\", \"Longitude\", \"Temp (°C)\",\r\n44.25, -70.5, 20.5,\r\n\r\n44.5, "
        "-70.75, -1,\r\n,,,\r\n",
        "Lon;Lat;TEMP\r-70,5;44,25;20,5\r-70,75;44,5;\u22121\r",
        "lon\tlat\ttemp\n-70.5\t44.25\t20,5\n-70.75\t44.5\t-1e0\n",
        "lon,lat,temp\n－７０．５,44.25,２０．５\n-70.75,44.5,-1\n",
        "x      y   temp\n-70.5  44.25 20.5\n-70.75 44.5  -1\n",
        "sep=|\nExport|today\n\n|MEAN|9.75\nA1|B2|C3\nGpsLon|GpsLat|temp-15F102377\n-70.5|44.25|20."
        "5\n-70.75|44.5|-1\n",
        "lon,lat,temp \xB0"
        "C\n70\xB0 30' 0\" W,44\xB0 15' 0\",20.5\n-70\xB0 45',N44 30,-1\n",
        "pos.lon,pos.lat,temp\n-705000000,442500000,20.5\n-707500000,445000000,-1\n",
        "lon,E/W,lat,N/S,temp\n70.5,W,44.25,N,20.5\n70.75,W,44.5,N,-1\n",
        "lon,E/W,lat,N/S,temp\n70.5,West,44.25,North,20.5\n70.75,West,44.5,North,-1\n",
        "Lon (W),Lat (N),temp,note\n70.5,44.25,20.5,\"two\nlines\"\n70.75,44.5,-1\n"}) {
    EXPECT_EQ(read(content), kClean) << content;
  }
}

TEST_F(Samples, Utf16IsKnownByItsMark) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : std::string("lon,lat,temp\r\n-70.5,44.25,20.5\r\n-70.75,44.5,-1\r\n"))
    bytes += {letter, 0};
  EXPECT_EQ(read(bytes), kClean);
  EXPECT_THAT(read(bytes.substr(2)), HasSubstr("--encoding"));
}

TEST_F(Samples, PointFilesAndWorkbooksAreTablesToo) {
  ASSERT_EQ(read("lon,lat,temp\n-70.5,44.25,20.5\n-70.75,44.5,-1\n"), kClean);
  test::run({"ogr2ogr", "-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat", "-select",
             "temp", "-s_srs", "EPSG:4326", "-t_srs", "EPSG:32619", dir / "a.gpkg", file.path});
  test::run({"ogr2ogr", dir / "a.xlsx", file.path});
  EXPECT_EQ(read(test::contents(dir / "a.gpkg"), "b.gpkg"), kClean);
  EXPECT_EQ(read(test::contents(dir / "a.xlsx"), "b.xlsx"), kClean);
}

TEST_F(Samples, EachSkippedRowHasItsLineAndReason) {
  EXPECT_EQ(read("id,lon,lat,temp\r\na,1,2,NA\r\n\r\nb,1,2,<0.5\nc,0,0,3\nd,1,2,3,5\ne,1,2,-"
                 "9999\nf,1,2,0\ng,1,95,1\nh,1,2\nMean,1,2,3\n"),
            "1 2 0; line 2: 'temp' is missing (NA); "
            "line 4: 'temp' holds '<0.5', which is not a usable number; "
            "line 5: its position is (0, 0), which means no GPS fix; "
            "line 6: it has 5 cells where 4 are expected; "
            "line 7: 'temp' holds '-9999', which stands for no reading; "
            "line 9: its position (1, 95) is not on Earth; "
            "line 10: it has 3 cells where 4 are expected; line 11: it is a summary, 'Mean'; ");
}

TEST_F(Samples, ACensoredValueGivesItsLimitAndSide) {
  file.reads_censored = true;
  EXPECT_EQ(read("lon;lat;temp\n1;2;< 0,5\n1;2;3\n1;2;≥40\n1;2;<LOD\n"),
            "1 2 0.5; 1 2 3; 1 2 40; line 5: 'temp' holds '<LOD', which is not a usable number; ");
  const SampleRows read = read_sample_rows(file).value();
  EXPECT_EQ(read.rows[0].censoring(0), table::Censoring::kBelow);
  EXPECT_EQ(read.rows[1].censoring(0), table::Censoring::kNone);
  EXPECT_EQ(read.rows[2].censoring(0), table::Censoring::kAbove);
}

TEST_F(Samples, ThousandsAreToldFromDecimalsOrAskedAbout) {
  EXPECT_EQ(read("lon;lat;temp\n1;2;1,234\n1;2;0.5\n"), "1 2 1234; 1 2 0.5; ");
  EXPECT_EQ(read("lon;lat;temp\n1;2;1.234\n1;2;1.000,5\n"), "1 2 1234; 1 2 1000.5; ");
  EXPECT_EQ(read("lon;lat;temp\n1,5;2;1,234\n"), "1.5 2 1.234; ");
  const std::string doubtful = "lon;lat;temp\n1.5;2;1,234\n";
  EXPECT_THAT(read(doubtful), AllOf(HasSubstr("line 2"), HasSubstr("--decimal")));
  file.decimal_mark = ',';
  EXPECT_EQ(read(doubtful), "1.5 2 1.234; ");
}

TEST_F(Samples, WhatIsAmbiguousOrBrokenNamesTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "log.csv: is empty"},
      {"lon,lat,temp\n", "no rows"},
      {"1.5,2.5,3\n1.5,2.5,4\n", "--x and --y"},
      {"x,y,temp\n181072,333611,1\n", "--crs"},
      {"lon,lat,temp\n7006.365,4407.503,1\n", "--degrees"},
      {"lon,lat,temp\n35.1,139.2,1\n", "swapped"},
      {"lat a,lat b,lon,temp\n1,2,3,4\n", "--y"},
      {"lon,lat,temp C,temp F\n1,2,3,4\n", "3 'temp C', 4 'temp F'"},
      {"lon,lat,ph\n1,2,3\n", "'temp' is no column"},
      {"lon,lat,temp\n1,2,3\n1,2,\"4\n1,2,5\n", "line 3 opens a quote"},
      {"lon,lat,temp,n\n1,2,3,\"a\n1,2,4,b\n1,2,5,c\"\n", "line 2 opens a quote"},
      {"lon,lat,temp\n1,2,3\nlat,lon,temp\n2,1,3\n", "line 3 starts another table"},
      {"$SDDPT,1.85,0.20,*75\n", "NMEA log with no RMC"},
      {"id,temp,at\n1,2,\"{'lat': 1}\"\n", "several values into one cell"}};
  for (const auto& [content, cause] : cases) EXPECT_THAT(read(content), HasSubstr(cause));
}

TEST_F(Samples, ColumnsMayBeNumberedAndPositionsProjected) {
  file = {.values = {"3"}, .position = {"1", "2"}, .format = {.crs = "EPSG:32633"}};
  EXPECT_EQ(read("500000;0;2,5\n"), "15 0 2.5; ");
  file = {.values = {"temp"}, .position = {.degrees = DegreeForm::kNmea}};
  EXPECT_EQ(read("lon,lat,temp\n-7030.000,4415.000,20.5\n-7045.000,4430.000,-1\n"), kClean);
}

TEST_F(Samples, TimesAreReadInTheirUsualForms) {
  // date -u -d '2020-10-06 15:56:02' +%s
  constexpr double kExpectedS = 1'601'999'762;
  for (const char* text :
       {"2020-10-06T15:56:02Z", "2020-10-06 11:56:02.0-04", "2020/10/6 21:26:02 +05:30",
        "06.10.2020 15:56:02", "6 Oct 20 3:56:02 PM", "1601999762", "1601999762000"}) {
    EXPECT_THAT(times_s(text, text), ::testing::Each(kExpectedS)) << text;
    EXPECT_EQ(times_s(text, text).size(), 2) << text;
  }
  EXPECT_THAT(times_s("10/6/2020 15:56:02", "10/13/2020 15:56:02"),
              ElementsAre(kExpectedS, kExpectedS + 7 * 86'400));
  EXPECT_THAT(times_s("23:59:59", "00:00:01"), ElementsAre(86'399, 86'401));
  EXPECT_THAT(read("lon,lat,temp,when\n1,1,1,1/2/2024\n1,1,1,1/3/2024\n"),
              HasSubstr("--date-order"));
}

TEST_F(Samples, TimesMayBePackedSplitOrZonedByTheHeader) {
  const std::pair<std::string, std::string> cases[] = {
      {"stamp", "20201006155602"},
      {"stamp", "20201006T155602Z"},
      {"Time (GMT-04:00)", "2020-10-06 11:56:02"},
      {"date,time", "44110,15:56:02"},
      {"date,time", "44110,0.66391204"},
      {"date,time", "2020-10-06 00:00:00,15:56:02"},
      {"date,time", "20201006,3:56:02 PM"},
      {"YYMMDD,HHMMSS", "201006,155602"},
      {"DDMMYY,HHMMSS", "61020,155602.0"}};
  file.track = dir.write("gps.csv", "time,lat,lon\n1601999760,44,-70\n1601999764,44.004,-70\n");
  for (const auto& [header, cells] : cases)
    EXPECT_EQ(read(fmt::format("temp,{}\n2,{}\n", header, cells)), "-70 44.002 2; ") << cells;
  file.track.clear();
  EXPECT_THAT(times_s("20201006", "20201007"), ElementsAre(20'201'006, 20'201'007));
}

TEST_F(Samples, AWorkbookMayCountItsDaysFrom1904) {
  const auto table = dir.write("a.csv", "lon,lat,temp,when\n1,1,1,2016-10-05 15:56:02\n");
  test::run({"ogr2ogr", "-oo", "AUTODETECT_TYPE=YES", dir / "1900.xlsx", table});
  const char* const script =
      "import sys, zipfile as z; a = z.ZipFile(sys.argv[1]); b = z.ZipFile(sys.argv[2], 'w')\n"
      "for n in a.namelist():\n"
      "  b.writestr(n, a.read(n).replace(b'<sheets>', b'<workbookPr date1904=\"1\"/><sheets>'))\n"
      "b.close()";
  test::run({test::python(), "-c", script, dir / "1900.xlsx", dir / "1904.xlsx"});
  file = {.path = dir / "1904.xlsx", .values = {"temp"}, .time = "when"};
  EXPECT_NEAR(read_sample_rows(file).value().rows.at(0).sample.time_s, 1'601'999'762, 0.01);
}

TEST_F(Samples, AGpxTrackIsReadWithoutItsWaypoints) {
  file.track = dir.write("a.gpx", R"(<?xml version="1.0"?><gpx version="1.1" creator="test">
      <wpt lat="45" lon="-71"><time>2020-10-06T13:00:01Z</time></wpt><trk><trkseg>
      <trkpt lat="44" lon="-70"><time>2020-10-06T13:00:00Z</time></trkpt>
      <trkpt lat="44.004" lon="-70"><time>2020-10-06T13:00:04Z</time></trkpt></trkseg></trk></gpx>)");
  EXPECT_EQ(read("time,temp\n2020-10-06 13:00:01,2\n"), "-70 44.001 2; ");
}

TEST_F(Samples, ATrackInAnotherTimeZoneIsNoticedEvenIfSomeRowsJoin) {
  std::string log = "time,temp\n";
  std::string track = "time,lat,lon\n";
  for (int minute = 0; minute < 80; ++minute) {
    log += fmt::format("{}:{:02},1\n", 13 + minute / 60, minute % 60);
    track += fmt::format("{}:{:02},44,-70\n", 14 + minute / 60, minute % 60);
  }
  file.track = dir.write("gps.csv", track);
  file.path = dir.write("log.csv", log);
  EXPECT_THAT(read_sample_rows(file)->notes,
              ::testing::Contains(HasSubstr("20 rows join; --track-offset-s -3600 would join 80")));
  file.track = dir.write("gps.csv", "time,lat,lon\n13:00,0,0\n");
  EXPECT_THAT(read(log), HasSubstr("gps.csv: none of its rows has a position; on line 2"));
}

TEST_F(Samples, RowsMayBeChosenByNumberTextOrTime) {
  const std::string content =
      "lon;lat;temp;depth;site;day\n1;2;10;0,5;North;2024-06-01\n1;2;11;1;south;2024-06-02\n"
      "1;2;12;NA;North;2024-06-03\n";
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"depth<1"}, "1 2 10; line 3: it does not meet --where 'depth<1'"},
      {{"depth >= 0.5"}, "1 2 10; 1 2 11; line 4"},
      {{"depth=1.0"}, "1 2 11; line 2"},
      {{"site=South"}, "1 2 11; line 2"},
      {{"site!=south", "day>2024-06-01"}, "1 2 12; line 2"}};
  for (const auto& [where, expected] : cases) {
    file.where = where;
    EXPECT_THAT(read(content), ::testing::StartsWith(expected));
  }
  for (const auto& [where, cause] : {std::pair{"depth", "is not a condition"},
                                     {"depth<shallow", "neither a number nor a time"},
                                     {"deep<1", "is no column"}}) {
    file.where = {where};
    EXPECT_THAT(read(content), HasSubstr(cause));
  }
}

TEST_F(Samples, ReadingsThatAMissionFlaggedStayOut) {
  EXPECT_EQ(
      read("lon,lat,flags,temp,ph\n1,2,,3,7\n1,2,ph:stuck temp:spike,90,7\n1,2,ph:drift,4,1\n"),
      "1 2 3; 1 2 4; line 3: 'temp' is flagged as 'spike'; ");
}

TEST_F(Samples, ALogIsJoinedToATrackWithATwelveHourClock) {
  file.track =
      dir.write("gps.csv",
                "date,time,lat,lon\n6/10/20,12:59:58,44,-70\n6/10/20,1:00:02,44.004,-70\n6/10/"
                "20,1:00:03,44.005,-70\n6/10/20,1:00:04,44.006,-70\n6/10/20,1:30:00,45,-70\n");
  EXPECT_EQ(
      read("time,temp\n2020-10-06 12:59:00,1\n2020-10-06 13:00:01,2\n2020-10-06 13:10:00,3\n"),
      "-70 44.003 2; line 2: the track has no fix at its time; line 4: the track has no fix at its "
      "time; ");
  const std::string later = "time,temp\n2020-10-06 17:00:01,2\n";
  EXPECT_THAT(read(later), HasSubstr("--track-offset-s"));
  file.track_offset_s = 4 * 3600;
  EXPECT_EQ(read(later), "-70 44.003 2; ");
}

TEST_F(Samples, RowsMoveToTheMissionsFrame) {
  file.path =
      dir.write("old.csv", "lon,lat,temp,t\n10,50.001,7,12:00\n10,50,8,11:00\n50,10,9,11:00\n");
  file.time = "t";
  SampleRows read = read_sample_rows(file).value();
  EXPECT_THAT(move_to_frame(read, std::nullopt).error().message, HasSubstr("--crs local"));
  ASSERT_TRUE(move_to_frame(read, LonLat{10, 50}));
  ASSERT_EQ(read.rows.size(), 2);
  EXPECT_EQ(read.rows[1].sample.time_s - read.rows[0].sample.time_s, -3600);
  EXPECT_NEAR(read.rows[0].sample.position.y, 111.23, 0.01);
  EXPECT_THAT(read.rows[0].sample.values, ElementsAre(7));
  EXPECT_EQ(read.skipped.at(0).line, 4);
}

TEST(Cells, NumbersAndAnglesRoundTrip) {
  EXPECT_TRUE(rc::check([](double value) {
    std::string text = fmt::format("{}", value);
    RC_ASSERT(table::number_in(text, '.') == value);
    std::ranges::replace(text, '.', ',');
    RC_ASSERT(table::number_in(text, ',') == value);
  }));
  EXPECT_TRUE(rc::check([] {
    const int seconds = *rc::gen::inRange(0, 180 * 3600);
    const auto angle = table::angle_in(
        fmt::format("{}°{}'{}\"W", seconds / 3600, seconds / 60 % 60, seconds % 60));
    RC_ASSERT(std::abs(angle.value().degrees * 3600 + seconds) < 1e-6);
  }));
  for (const char* text :
       {"", "-", ".", "1.2.3", "12,34.5", "1e999", "inf", "0x10", "5 m", "--5", "1 2"}) {
    EXPECT_FALSE(table::is_number(text)) << text;
  }
}

TEST(Table, AnyTextGivesAnErrorOrAccountsForEveryRow) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<std::string> pieces = {"1",
                                             "2.5",
                                             "-",
                                             ",",
                                             ",",
                                             ";",
                                             "\n",
                                             "\n",
                                             "\r",
                                             "\"",
                                             " ",
                                             "NA",
                                             "\xB0",
                                             ":",
                                             "/",
                                             "lat",
                                             std::string(1, '\0')};
    std::string text = "lon,lat,temp\n";
    for (const auto& piece :
         *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))
      text += piece;
    const Result<Table> table = Table::parse(text, {});
    if (!table) return;
    const Result<SampleRows> rows = sample_rows(*table, {.values = {"temp"}});
    RC_ASSERT(!rows || rows->rows.size() + rows->skipped.size() == table->size());
  }));
}

}  // namespace
}  // namespace flotilla
