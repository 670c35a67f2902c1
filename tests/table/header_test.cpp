#include <rapidcheck.h>

#include "tests/table/samples.hpp"

namespace flotilla {
namespace {

using Headers = Samples;

const std::string kRows = "10 50 17.5; 10.5 50.5 18.5; ";

TEST_F(Headers, LineUpWithTheDataHoweverTheyAreLaidOut) {
  for (const char* content :
       {// Units on a row of their own, with spaces, gaps and rules.
        ("  Lon   Lat      DO    Temp\n  deg   deg   % Sat   deg C\n\n"
         " 10.0  50.0    88.6    17.5\n 10.5  50.5    88.6    18.5\n"),
        ("  Lon   Lat     pH    Temp\n  deg   deg          deg C\n"
         " 10.0  50.0    7.9    17.5\n 10.5  50.5    7.9    18.5\n"),
        ("==========\nlon,lat,DO,DO,temp\ndeg,deg,%,mg/L,C\n---,---,--,--,--\n"
         "10,50,88,8,17.5\n10.5,50.5,88,8,18.5\n"),
        // Names with spaces.
        "Lon   Lat   Sp Cond   Temp\n10 50 300 17.5\n10.5 50.5 301 18.5\n",
        "Lon Lat Cond (uS cm-1) Temp (deg C)\n10 50 300 17.5\n10.5 50.5 301 18.5\n",
        "  Lon  Lat   Sp Cond Temp\n 10.0 50.0     300.0 17.5\n 10.5 50.5     301.0 18.5\n",
        // Comments, of which some have as many words as there are columns.
        "# made by logger\n# lon lat temp\n10 50 17.5\n10.5 50.5 18.5\n",
        "# lat and lon are in WGS84\nlon lat temp\n10 50 17.5\n10.5 50.5 18.5\n",
        "# lat, lon in WGS84, temp in C\nlon,lat,temp\n10,50,17.5\n10.5,50.5,18.5\n",
        "#lon,lat,temp\n10,50,17.5\n10.5,50.5,18.5\n",
        "Latitude,Longitude\nLake,Bled\nn,lon,lat,temp\n1,10,50,17.5\n2,10.5,50.5,18.5\n",
        // A mark after the last cell.
        "lon lat temp;\n10 50 17.5;\n10.5 50.5 18.5;\n",
        "lon,lat,temp\n10,50,17.5&\n10.5,50.5,18.5&\n",
        "lon\tlat\ttemp\n10\t50\t17.5\t&\n10.5\t50.5\t18.5\t&\n",
        // Tabs among spaces, and tabs that only pad.
        "lon\t\tlat  sal temp\n10 50 4.8\t17.5\n10.5 50.5 4.8\t18.5\n",
        "lon\t\tlat\tsal\ttemp\n10\t50\t4.8\t\t17.5\n10.5\t50.5\t4.8\t\t18.5\n",
        // One name over a date and a time.
        "when lon lat temp\n2025-06-03 10:00:00 10 50 17.5\n2025-06-03 10:01:00 10.5 50.5 18.5\n",
        "day time lon lat temp\n6/3/25 9:00:00 AM 10 50 17.5\n6/3/25 9:01:00 AM 10.5 50.5 18.5\n",
        // A remark that no row has.
        "lon,lat,temp,Marked\n10,50,17.5\n10.5,50.5,18.5\n"}) {
    EXPECT_EQ(read(content), kRows) << content;
  }
}

TEST_F(Headers, AColumnIsFoundByItsUnitOrItsField) {
  const std::string sonde =
      "Logger : test\n\n   Lon    Lat    Temp     Sal     DO%      DO\n   deg    deg   deg C     "
      "ppt   % Sat    mg/l\n\n"
      " 10.00  50.00   17.10    0.30    88.6    8.16\n";
  for (const auto& [name, value] :
       {std::pair{"ppt", "0.3"}, {"Sal", "0.3"}, {"DO mg/l", "8.16"}, {"DO%", "88.6"}}) {
    file.values = {name};
    EXPECT_EQ(read(sonde), fmt::format("10 50 {}; ", value));
  }
  file.values = {"Depth"};
  EXPECT_EQ(read("ms,SONR.Depth,SONR.Lng,SONR.Lat\n5,3.5,143000000,461000000\n"),
            "14.3 46.1 3.5; ");
}

TEST_F(Headers, OneThatDoesNotLineUpIsNamedAndNeverShifted) {
  const std::pair<const char*, const char*> cases[] = {
      {"lon lat water temp sp cond\n10 50 17.5 300\n10.5 50.5 18.5 301\n",
       "it has 6 words over 4 columns"},
      {"day  time  lon  lat  temp sp cond\n2025-06-03 10:00:00 10 50 17.5 300\n",
       "it has 7 words over 6 columns"},
      {"lon,lat,sal,temp,ph\n10,50,17.5,7\n10.5,50.5,18.5,7\n", "it has 5 names over 4 columns"},
      {"lon,lat,temp\n1,10,50,17.5\n2,10.5,50.5,18.5\n", "it has 3 names over 4 columns"}};
  for (const auto& [content, cause] : cases)
    EXPECT_THAT(read(content),
                AllOf(HasSubstr("line 1 is not used as the header"), HasSubstr(cause)));

  // Both ways out that the message gives.
  file = {.values = {"3"}, .position = {"1", "2"}};
  EXPECT_EQ(read(cases[0].first), kRows);
  file = {.values = {"temp"}, .format = {.header_line = 1}};
  EXPECT_EQ(read("lon,lat,temp\n10,50,17.5,7\n10.5,50.5,18.5,7\n"), kRows);
}

TEST_F(Headers, NotesBetweenRowsAreNoReadings) {
  EXPECT_EQ(
      read("lon lat ph temp\n10 50 7 17.5\nPower lost 12 34\n10.2 50.2 7\n10.5 50.5 7 18.5\n"),
      kRows + "line 3: it is a note; line 4: it has 3 cells where 4 are expected; ");
}

TEST_F(Headers, SayHowDatesAreWritten) {
  file.track = dir.write(
      "gps.csv", "time,lat,lon\n2010-06-24 16:00:00,50,10\n2010-06-24 16:00:04,50.004,10\n");
  for (const char* log : {"Date Time Temp\ny/m/d hh:mm:ss C\n10/06/24 16:00:01 2\n",
                          "Date Time Temp\nMMDDYY HHMMSS degC\n062410 160001 2\n",
                          "Time Temp\nHHMMSS degC\n160001 2\n"}) {
    EXPECT_EQ(read(log), "10 50.001 2; ") << log;
  }
}

/// Names and units of one or two words are set over columns of any width, to either side.
TEST(HeaderProperty, NoLayoutPutsANameOverAnotherColumn) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<std::string> names = {"Temp", "Sp Cond", "Sal", "Chl a", "Turb", "Batt"};
    const std::vector<std::string> units = {"deg C", "uS/cm", "ppt", "% Sat", "", "volts"};
    const bool is_left = *rc::gen::arbitrary<bool>();
    const bool has_units = *rc::gen::arbitrary<bool>();
    const auto count = *rc::gen::inRange<std::size_t>(3, names.size() + 1);
    std::vector<std::string> lines(5);
    for (std::size_t column = 0; column < count; ++column) {
      const int width = *rc::gen::inRange(1, 12);
      const std::string value = fmt::format("{}.5", column);
      const std::string cells[] = {names[column], has_units ? units[column] : "", value, value,
                                   value};
      for (std::size_t i = 0; i < lines.size(); ++i)
        lines[i] += is_left ? fmt::format("{:<{}} ", cells[i], width)
                            : fmt::format("{:>{}} ", cells[i], width);
    }
    std::string text;
    for (const std::string& line : lines) text += line + "\n";
    const Table table = Table::parse(text, {}).value();
    RC_LOG() << text;
    RC_ASSERT(table.names().size() == count);
    RC_ASSERT(table.has_header() || !table.header_fault().empty());
    for (std::size_t column = 0; table.has_header() && column < count; ++column) {
      const std::string& name = table.names()[column];
      RC_ASSERT(name == names[column] ||
                name == fmt::format("{} ({})", names[column], units[column]));
    }
  }));
}

}  // namespace
}  // namespace flotilla
