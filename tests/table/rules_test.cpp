#include <cmath>
#include <functional>

#include "tests/table/samples.hpp"

namespace flotilla {
namespace {

using Cells = std::function<std::string(int)>;

class Rules : public Samples {
 protected:
  /// 30 rows along a line, 7 m apart, and a second apart if they have times.
  static std::string line(const std::string& header, const Cells& cells, bool has_times = true) {
    std::string text = fmt::format("{},lon,lat,{}\n", has_times ? "time" : "id", header);
    for (int i = 0; i < 30; ++i)
      text += fmt::format("{}{:02},{:.4f},50,{}\n", has_times ? "2025-06-03T10:00:" : "s", i,
                          10 + i * 1e-4, cells(i));
    return text;
  }
  static std::string temperature(int i) { return fmt::format("{:.2f}", 17 + 0.01 * i); }

  /// The rows that are left out, from 0. With --keep-all there must be none.
  std::vector<int> left_out(const std::string& content, const std::string& reason = "") {
    file.path = dir.write("log.csv", content);
    std::vector<int> indices;
    for (const SkippedRow& row : rows().skipped) {
      EXPECT_THAT(row.reason, HasSubstr(reason));
      indices.push_back(row.line - 2);
    }
    EXPECT_EQ(rows().screened, indices.size());
    file.keep_all = true;
    EXPECT_EQ(rows().skipped.size(), 0);
    file.keep_all = false;
    return indices;
  }
};

TEST_F(Rules, ALoggersCodesAreLeftOutAndTrueExtremesStay) {
  for (const char* code : {"-7999", "-6999", "7999", "-99.99", "-9.99", "9999", "999.9", "65535",
                           "655.35", "-32768", "-127", "-1023", "0"}) {
    const auto cells = [&](int i) { return i % 10 == 4 ? code : temperature(i); };
    EXPECT_THAT(left_out(line("temp", cells), "logger's code"), ElementsAre(4, 14, 24)) << code;
  }
  EXPECT_THAT(left_out(line("temp", [](int i) { return i == 4 ? "150" : temperature(i); })),
              ElementsAre());
  EXPECT_THAT(left_out(line("temp", [](int i) { return std::to_string(-109 + i); })),
              ElementsAre());
  EXPECT_THAT(left_out(line("temp", [](int i) { return fmt::format("{:.1f}", 98.5 + 0.1 * i); })),
              ElementsAre());
  EXPECT_THAT(
      left_out(line("temp", [](int i) { return std::to_string(std::max(0, i * i - 200)); })),
      ElementsAre());
}

TEST_F(Rules, AQualityColumnSpeaksOfItsOwnReadings) {
  const auto with = [&](const std::string& name, const char* good, const char* bad) {
    return left_out(
        line("temp," + name, [&](int i) { return temperature(i) + "," + (i == 7 ? bad : good); }),
        "as bad");
  };
  for (const char* name : {"temp_qc", "QC_temp", "TempFlag", "TEMP_FLAG_W", "temp_qc_agg", "flag"})
    EXPECT_THAT(with(name, "1", "4"), ElementsAre(7)) << name;
  EXPECT_THAT(with("F_Temp", "<0>", "<-3> [GIM]"), ElementsAre(7));
  for (const char* sound : {"<0>", "<3>", "<4>", "<5> [SOC]"})
    EXPECT_THAT(with("F_Temp", sound, "<1> [SSD]"), ElementsAre(7)) << sound;
  EXPECT_THAT(with("Quality", "probably good", "Suspect"), ElementsAre(7));
  EXPECT_THAT(with("valid", "True", "False"), ElementsAre(7));
  for (const char* name : {"sal_qc", "air_temp_qc", "gps_quality", "quality"})
    EXPECT_THAT(with(name, "1", "4"), ElementsAre()) << name;
  EXPECT_THAT(with("temp_flag", "0", "1"), ElementsAre());
  EXPECT_THAT(rows().notes, Contains(HasSubstr("--where 'temp_flag=0'")));
}

TEST_F(Rules, ALostBottomIsToldFromAShorePoint) {
  file.values = {"depth"};
  for (const bool has_times : {true, false}) {
    for (const char* lost : {"0", "-1"}) {
      const auto cells = [&](int i) { return i % 9 == 2 ? lost : std::to_string(3 + i % 5); };
      EXPECT_THAT(left_out(line("depth_m", cells, has_times), "lost the bottom"),
                  ElementsAre(2, 11, 20, 29));
    }
  }
  std::string transects = "lon,lat,depth\n";
  for (int i = 0; i < 20; ++i) {
    const int lane = i / 5;
    const int across = lane % 2 == 0 ? i % 5 : 4 - i % 5;
    transects +=
        fmt::format("{},{},{}\n", 10 + across * 5e-4, 50 + lane * 5e-4, across * (4 - across));
  }
  EXPECT_THAT(left_out(transects), ElementsAre());
  const auto then_shore = [](int i) { return i < 20 ? std::to_string(3 + i % 5) : "0"; };
  EXPECT_THAT(left_out(line("depth", then_shore, false)), ElementsAre());
}

TEST_F(Rules, AZeroIsKeptInAColumnThatIsNotNamedAsADepth) {
  const auto patchy = [](int i) { return i % 9 == 2 ? "0" : std::to_string(3 + i % 5); };
  const auto crossing = [](int i) { return std::to_string(i % 9 - 4); };
  file.values = {"4"};
  for (const bool has_times : {true, false}) {
    EXPECT_THAT(left_out(line("z", crossing, has_times)), ElementsAre());
    EXPECT_THAT(rows().notes, Not(Contains(HasSubstr("--nodata"))));
    EXPECT_THAT(left_out(line("z", patchy, has_times)), ElementsAre());
    EXPECT_THAT(rows().notes, Contains(AllOf(HasSubstr("in 4 of"), HasSubstr("--nodata 0"))));
  }
  file.nodata = {0};
  EXPECT_EQ(rows().rows.size(), 26);
  EXPECT_THAT(rows().notes, Not(Contains(HasSubstr("--nodata"))));

  const std::string named = line("z", patchy);
  file = {.values = {"4"}, .position = {.x = "2", .y = "3"}};
  EXPECT_THAT(left_out(named.substr(named.find('\n') + 1)), ElementsAre());
  EXPECT_THAT(rows().notes, Contains(HasSubstr("--nodata 0")));
}

TEST_F(Rules, ASondeIsInAirWhileItConductsNothing) {
  const auto with = [&](const std::string& name, const char* wet, const char* dry) {
    return left_out(
        line("temp," + name,
             [&](int i) { return temperature(i) + "," + (i < 2 || i == 15 ? dry : wet); }),
        "in air");
  };
  EXPECT_THAT(with("SpCond µS/cm", "90", "0.2"), ElementsAre(0, 1, 15));
  EXPECT_THAT(with("Cond (mS/cm)", "20.6", "-0.000"), ElementsAre(0, 1, 15));
  EXPECT_THAT(with("EC", "350", "1"), ElementsAre(0, 1, 15));
  // A river beside the sea, and a very soft lake.
  EXPECT_THAT(with("Cond (mS/cm)", "52", "0.08"), ElementsAre());
  EXPECT_THAT(with("Cond (uS/cm)", "6", "4"), ElementsAre());
}

TEST_F(Rules, ReadingsThatDriftAtTheDockAreOfAirButAHotSpotThereStays) {
  const auto survey = [](const Cells& cells) {
    std::string text = "time,lon,lat,temp,ph\n";
    for (int i = 0; i < 40; ++i) {
      text += fmt::format("10:{:02}:00,{:.4f},50,{},{}\n", i, 10 + 4e-4 * std::clamp(i - 5, 0, 31),
                          cells(i), 7 + i % 3);
    }
    return text;
  };
  const auto in_air = [](int i) {
    return i < 4    ? std::to_string(24 - 2 * i)
           : i > 37 ? "21"
                    : temperature(i % 30 + 2 * (i < 6 ? 3 : 0));
  };
  EXPECT_THAT(left_out(survey(in_air), "in air"), ElementsAre(0, 1, 2, 3, 38, 39));
  file.values = {"ph"};
  EXPECT_THAT(left_out(survey(in_air), "'temp'"), ElementsAre(0, 1, 2, 3, 38, 39));
  file.values = {"temp"};
  const auto outfall = [](int i) {
    return std::to_string(17 + 7 * std::exp(-std::max(0, i - 5) / 2.0));
  };
  EXPECT_THAT(left_out(survey(outfall)), ElementsAre());
}

TEST_F(Rules, MixedUnitsAreConvertedOrRefusedWithAWayOut) {
  file.values = {"ResultMeasureValue"};
  const std::string header =
      "lon,lat,Depth/MeasureUnitCode,CharacteristicName,ResultMeasureValue,ResultMeasure/"
      "MeasureUnitCode\n";
  EXPECT_EQ(
      read(header +
           "1,2,m,SC,0.355,mS/cm\n1,2,ft,SC,365,µS/cm\n1,2,m,SC,375,µS/cm\n1,2,m,SC,385,umho/cm\n"),
      "1 2 355; 1 2 365; 1 2 375; 1 2 385; ");
  EXPECT_EQ(read(header + "1,2,m,T,50,deg F\n1,2,m,T,11,deg C\n1,2,m,T,12,deg C\n"),
            "1 2 10; 1 2 11; 1 2 12; ");
  EXPECT_THAT(read(header + "1,2,m,Nitrate,1,mg/l\n1,2,m,Oxygen,9,mg/l\n"),
              HasSubstr("--where 'CharacteristicName=Nitrate'"));
  const std::string oxygen = header + "1,2,m,DO,9,mg/l\n1,2,m,DO,95,%\n1,2,m,DO,8,mg/l\n";
  EXPECT_THAT(read(oxygen), AllOf(HasSubstr("'mg/l' and '%'"),
                                  HasSubstr("--where 'ResultMeasure/MeasureUnitCode=mg/l'")));
  file.where = {"ResultMeasure/MeasureUnitCode=mg/l"};
  EXPECT_THAT(read(oxygen), ::testing::StartsWith("1 2 9; 1 2 8; line 3"));
  file = {.values = {"zinc"}};
  EXPECT_EQ(read("lon,lat,zinc,unit\n1,2,3,clay\n1,2,4,sand\n"), "1 2 3; 1 2 4; ");
}

TEST_F(Rules, SurveysMonthsApartAreRefusedAndEachHintWorks) {
  const std::string two =
      "Date,Time,lon,lat,temp\n2025-05-03,10:00,1,2,12\n2025-08-03,10:00,1,2,24\n";
  const SampleFile plain{.values = {"temp"}, .is_one_survey = true};
  file = plain;
  EXPECT_THAT(read(two),
              AllOf(HasSubstr("2025-05-03 to 2025-08-03"), HasSubstr("--where 'Date>=2025-08-02'"),
                    HasSubstr("--time Date,Time"), HasSubstr("--keep-all")));
  file.where = {"Date>=2025-08-02"};
  EXPECT_THAT(read(two), ::testing::StartsWith("1 2 24; line 2"));
  file = plain;
  file.time = "Date,Time";
  EXPECT_EQ(read(two), "1 2 12; 1 2 24; ");
  file = plain;
  file.keep_all = true;
  EXPECT_EQ(read(two), "1 2 12; 1 2 24; ");

  // A week's work, days that may be either way round, and a clock that was not yet set.
  file = plain;
  for (const auto& [first, second] : {std::pair{"2025-05-03", "2025-05-12"},
                                      {"5/3/2025", "5/9/2025"},
                                      {"1970-01-01", "2025-05-03"}})
    EXPECT_EQ(read(fmt::format("date,lon,lat,temp\n{},1,2,12\n{},1,2,24\n", first, second)),
              "1 2 12; 1 2 24; ");
}

TEST_F(Rules, ReadingsBetweenFixesArePlacedByTime) {
  file = {.values = {"3"}, .position = {"2", "1"}};
  EXPECT_EQ(read("0,0,1,1748944799500\n50,10,2,1748944800000\n0,0,3,1748944800250\n,,4,"
                 "1748944800500\n50.004,10,5,1748944801000\n"),
            "10 50 2; 10 50.001 3; 10 50.002 4; 10 50.004 5; line 1: the log has no position "
            "fix near its time; ");
  EXPECT_THAT(
      read("50;10;2;1.748.944.800.000\n0;0;3;1.748.944.800.500\n50,004;10;5;1.748.944.801.000\n"),
      HasSubstr("10 50.002 3; "));
  file = {.values = {"3"}};
  EXPECT_THAT(read("0.0,0.0,1\n0,0,2\n50.1,10.2,3\n"), HasSubstr("line 3 has 1 '50.1', 2 '10.2'"));
  // Between stations, the boat may have been anywhere.
  file = {.values = {"temp"}};
  EXPECT_THAT(read("time,lon,lat,temp\n10:00,10,50,1\n10:04,,,2\n10:08,10.01,50,3\n10:12,10.02,50,"
                   "4\n10:16,10.03,50,5\n"),
              HasSubstr("line 3: 'lon' is empty"));
}

TEST_F(Rules, SwappedPositionsAreOfferedTheFlagsThatMendThem) {
  const std::string swapped = "lon,lat,temp\n35.1,139.2,1\n";
  EXPECT_THAT(read(swapped), HasSubstr("--x lat --y lon --degrees plain"));
  file.position = {"lat", "lon", DegreeForm::kPlain};
  EXPECT_EQ(read(swapped), "139.2 35.1 1; ");
}

}  // namespace
}  // namespace flotilla
