#include <rapidcheck.h>

#include <cstring>

#include "drivers/mavlink/codec.hpp"
#include "tests/table/samples.hpp"

namespace flotilla {
namespace {

/// date -u -d '2025-06-03 10:00:00' +%s
constexpr double kStartS = 1'748'944'800;

std::string sentence(const std::string& body) {
  unsigned sum = 0;
  for (const unsigned char letter : body) sum ^= letter;
  return fmt::format("${}*{:02X}\r\n", body, sum);
}

/// At 10°E, and a thousandth of a degree farther north of 50°N each second.
std::string rmc(int second, const char* status = "A") {
  return sentence(fmt::format("GPRMC,1000{:02},{},{:.4f},N,01000.0000,E,3.0,0.0,030625,,", second,
                              status, 5000 + 0.06 * second));
}

std::int32_t latitude_e7(int second) { return 500'000'000 + 10'000 * second; }
constexpr std::int32_t kLongitudeE7 = 100'000'000;

template <class... Fields>
std::string packed(const Fields&... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return bytes;
}

std::string padded(std::string text, std::size_t size) {
  text.resize(size);
  return text;
}

std::string bin(char type, const std::string& payload) {
  return std::string("\xA3\x95") + type + payload;
}

std::string bin_format(char type, int bytes, const char* name, const char* codes,
                       const char* labels) {
  return bin('\x80', std::string{type, static_cast<char>(bytes + 3)} + padded(name, 4) +
                         padded(codes, 16) + padded(labels, 64));
}

const std::string kBinFormats =
    bin_format('\x80', 86, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns") +
    bin_format(1, 24, "GPS", "QBBIHLL", "TimeUS,I,Status,GMS,GWk,Lat,Lng") +
    bin_format(2, 25, "DPTH", "QBLLff", "TimeUS,Inst,Lat,Lng,Depth,Temp") +
    bin_format(3, 12, "RFND", "QBCB", "TimeUS,Instance,Dist,Stat") +
    bin_format(4, 28, "NVF", "QNf", "TimeUS,Name,Value");

std::uint64_t micros(double seconds) { return static_cast<std::uint64_t>(seconds * 1e6); }

/// kStartS is 208,818 s into GPS week 2369, which counts 18 leap seconds.
std::string bin_fix(int second, char status = 3) {
  return bin(1,
             packed(micros(90 + second), '\0', status, std::uint32_t(208'818'000 + 1000 * second),
                    std::uint16_t{2369}, latitude_e7(second), kLongitudeE7));
}

std::string bin_depth(double second, float depth, std::int32_t lat = 0, char instance = 0) {
  return bin(2,
             packed(micros(90 + second), instance, lat, lat == 0 ? 0 : kLongitudeE7, depth, 14.1F));
}

std::string tlog(double second, const mavlink::Message& message, std::uint8_t system = 1) {
  std::string stamp = packed(micros(kStartS) + micros(second));
  std::ranges::reverse(stamp);
  return stamp + mavlink::encode({0, system, 1, message});
}

std::string tlog_fix(int second) {
  return tlog(second, mavlink::GlobalPositionInt{.lat = latitude_e7(second), .lon = kLongitudeE7});
}

class BoatLogs : public Samples {
 protected:
  BoatLogs() { file.values = {"depth"}; }

  double first_time_s() {
    file.time = "time";
    return rows().rows.at(0).sample.time_s;
  }
};

TEST_F(BoatLogs, NmeaSoundingsLieAtTheirFixOrOnTheWayToTheNext) {
  const std::string log = rmc(0) + sentence("SDDPT,3.1,0.0") + sentence("SDMTW,17.1,C") +
                          sentence("SDDPT,3.2,0.0") + "$SDDPT,9.9,0.0*00\r\n$SDDPT,9\r\n" + rmc(2) +
                          sentence("SDDPT,0.0,0.0") + rmc(4) + "1748944804;N;" +
                          sentence("SDDPT,3.4,0.0");
  EXPECT_EQ(read(log, "a.txt"),
            "10 50 3.1; 10 50.001 3.2; 10 50.004 3.4; line 8: the sounder had lost the bottom: "
            "'depth' is 0; ");
  EXPECT_THAT(rows().notes, Contains(HasSubstr("2 sentences are cut short or fail")));
  EXPECT_EQ(first_time_s(), kStartS);
  file.values = {"temperature"};
  EXPECT_EQ(read(log), "10 50 17.1; ");
}

TEST_F(BoatLogs, NmeaPositionsComeFromAnySentenceThatHasAValidOne) {
  const std::string feet = sentence("IIDBT,010.00,f,,M,,F");
  EXPECT_EQ(
      read(sentence("IIVHW,,T,,M,02.00,N,04.10,K") +
           sentence("GPGLL,3330.000,S,07015.000,W,235959,A") + feet + "!AIVDM,1,1,,A,0,0*00\n" +
           sentence("GNGGA,000001,3330.600,S,07015.000,W,1,8,1.0,5,M,,M,,") + feet +
           sentence("GPGGA,000002,3340.000,S,07015.000,W,0,0,,,M,,M,,") + feet),
      "-70.25 -33.5 3.048; -70.25 -33.51 3.048; line 8: the log has no position fix near its "
      "time; ");
  file.values = {"temp"};
  file.track = dir.write("gps.nmea", rmc(0) + rmc(1, "V") + rmc(2));
  EXPECT_EQ(read("time,temp\n2025-06-03T10:00:01Z,2\n"), "10 50.001 2; ");
}

TEST_F(BoatLogs, DataFlashReadingsHaveTheirOwnPositionOrTheTracks) {
  const std::string log =
      kBinFormats + bin_fix(0) + bin_depth(0.2, 3.08F, latitude_e7(7)) + bin_depth(0.5, 4.5F) +
      bin(3, packed(micros(90.5), '\0', std::uint16_t{250}, '\4')) +
      bin(3, packed(micros(90.6), '\0', std::uint16_t{9000}, '\3')) +
      bin(4, packed(micros(91)) + padded("pH", 16) + packed(7.5F)) + bin_fix(1) + bin_fix(9, 1);
  EXPECT_EQ(read(log, "1.BIN"), "10 50.007 3.08; 10 50.0005 4.5; ");
  EXPECT_NEAR(first_time_s(), kStartS + 0.2, 1e-3);
  file.values = {"RFND.Dist"};
  EXPECT_EQ(read(log), "10 50.0005 2.5; line 10: 'RFND.healthy' marks 'RFND.Dist' as bad ('0'); ");
  file.values = {"pH"};
  EXPECT_EQ(read(log), "10 50.001 7.5; ");
  file.values = {"Depth"};
  EXPECT_THAT(read(log + bin_depth(1, 9, 0, 1)),
              AllOf(HasSubstr("'DPTH.Depth'"), HasSubstr("'DPTH[1].Depth'")));
}

TEST_F(BoatLogs, DataFlashTextIsReadByItsFmtLines) {
  const std::string log =
      "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n"
      "FMT, 90, 30, DPTH, QBLLff, TimeUS,Inst,Lat,Lng,Depth,Temp\nFMT, 91, 23, ATT, Qcc, "
      "TimeUS,Roll,Yaw\n"
      "ATT, 900, 2.3, 90\nDPTH, 1000, 0, 50.001, 10, 3.08, 14.1\nATT, 1900, 20, 90\n"
      "DPTH, 2000, 0, 50.002, 10, 4.5, 14.1\nDPTH, 3000, 0, 50.003, 10, 4\n";
  EXPECT_EQ(read(log, "a.log"), "10 50.001 3.08; 10 50.002 4.5; ");
  file.where = {"Roll<10"};
  EXPECT_EQ(read(log), "10 50.001 3.08; line 7: it does not meet --where 'Roll<10'; ");
}

TEST_F(BoatLogs, ATelemetryLogPlacesEachVehiclesReadingsOnItsOwnTrack) {
  const std::string other = tlog(0, mavlink::GlobalPositionInt{.lat = 1, .lon = 1}, 2);
  const std::string log =
      tlog_fix(0) + other + tlog(0.5, mavlink::WaterDepth{.distance = 3.08F, .healthy = 1}) +
      tlog(0.6, mavlink::WaterDepth{.distance = 99}) +
      tlog(1,
           mavlink::DistanceSensor{
               .max_distance = 5000, .current_distance = 420, .orientation = 25}) +
      tlog(1.5, mavlink::NamedValueFloat{.value = 7.5, .name = mavlink::Text<10>::of("pH")}) +
      tlog_fix(2);
  EXPECT_EQ(read(log, "a.tlog"), "10 50.0005 3.08; line 4: 'healthy' marks 'depth' as bad ('0'); ");
  EXPECT_EQ(first_time_s(), kStartS + 0.5);
  file.values = {"DISTANCE_SENSOR.depth"};
  EXPECT_EQ(read(log), "10 50.001 4.2; ");
  file.values = {"pH"};
  EXPECT_EQ(read(log), "10 50.0015 7.5; ");
  file = {.values = {"temp"}, .track = file.path};
  EXPECT_EQ(read("time,temp\n2025-06-03T10:00:01Z,2\n", "sonde.csv"), "10 50.001 2; ");
}

TEST_F(BoatLogs, SeaBirdHasItsNamesBadFlagFixedWidthsAndClock) {
  const std::string header =
      "* Sea-Bird SBE 21 Data File:\n* NMEA Latitude = 33 30.00 S\n* NMEA Longitude = 070 15.00 W\n"
      "# name 0 = timeJ: Julian Days\n# name 1 = t090C: Temperature [ITS-90, deg C]\n";
  const std::string end =
      "# start_time = Jun 03 2025 10:00:00 [System UTC]\n# bad_flag = -9.990e-29\n*END*\n";
  const std::string underway =
      header + "# name 2 = latitude: Latitude [deg]\n# name 3 = longitude: Longitude [deg]\n" +
      end +
      " 154.500000    17.1000   50.00000-110.000000\n 154.500020 -9.990e-29   50.00100 -110.00000\n"
      " 154.500040    17.3000 -9.990e-29 -9.990e-29\n 154.500060    17.4000   50.00300 "
      "-110.00000\n";
  for (const char* name : {"t090C", "Temperature"}) {
    file.values = {name};
    EXPECT_THAT(read(underway), ::testing::StartsWith(
                                    "-110 50 17.1; -110 50.002 17.3; -110 50.003 17.4; line 12: "));
  }
  EXPECT_EQ(first_time_s(), kStartS + 2 * 3600);
  EXPECT_EQ(read(header + end + " 154.500000    17.1000\n"), "-70.25 -33.5 17.1; ");
  EXPECT_THAT(read(header + "# file_type = binary\n" + end), HasSubstr("binary Sea-Bird"));
}

/// A log as its head and, for each second, a fix and then a sounding there.
struct Writer {
  std::string head;
  std::string (*second)(int second, int depth_cm);
};

const std::vector<Writer> kWriters = {
    {"", [](int i, int cm) { return rmc(i) + sentence(fmt::format("SDDPT,{},0.0", cm / 100.0)); }},
    {kBinFormats,
     [](int i, int cm) { return bin_fix(i) + bin_depth(i, static_cast<float>(cm / 100.0)); }},
    {tlog_fix(0) + tlog_fix(0),
     [](int i, int cm) {
       return tlog_fix(i) + tlog(i, mavlink::WaterDepth{.distance = static_cast<float>(cm / 100.0),
                                                        .healthy = 1});
     }},
    {"FMT, 90, 30, DPTH, QLLf, TimeUS,Lat,Lng,Depth\n",
     [](int i, int cm) {
       return fmt::format("DPTH, {}, {}, 10, {}\n", micros(i), latitude_e7(i) / 1e7, cm / 100.0);
     }},
    {"# name 0 = latitude: a\n# name 1 = longitude: b\n# name 2 = depth: c\n*END*\n",
     [](int i, int cm) {
       return fmt::format("{:11.5f}{:11.5f}{:11.2f}\n", latitude_e7(i) / 1e7, 10.0, cm / 100.0);
     }}};

Result<SampleRows> soundings_in(const std::string& bytes) {
  return sample_rows(FLOTILLA_TRY(Table::parse(bytes, {.values = {"depth"}})),
                     {.values = {"depth"}, .keep_all = true});
}

/// Noise between two seconds may cost the soundings beside it, and changes no other.
TEST_F(BoatLogs, ASeaBirdCastMayBePlacedByItsOperatorAndHoldItsOverflowCode) {
  file.values = {"sal00"};
  EXPECT_THAT(read("** Latitude: 44 30.0 N\n** Longitude: w63 15.0\n# name 0 = sal00: Salinity\n"
                   "*END*\n30.1\n1999.0000\n"),
              AllOf(HasSubstr("-63.25 44.5 30.1; line 6"), HasSubstr("code for no reading, 1999")));
}

TEST(BoatLogProperty, EverySoundingSurvivesWritingAndNoise) {
  for (const Writer& writer : kWriters) {
    EXPECT_TRUE(rc::check([&] {
      const auto count = *rc::gen::inRange<std::size_t>(8, 60);
      const auto depths_cm =
          *rc::gen::container<std::vector<int>>(count, rc::gen::inRange(1, 30'000));
      const std::string noise = *rc::gen::resize(20, rc::gen::arbitrary<std::string>());
      const auto place = *rc::gen::inRange<std::size_t>(4, count);
      std::string log = writer.head;
      for (std::size_t i = 0; i < count; ++i)
        log += (i == place && !noise.empty() ? noise + "\n" : "") +
               writer.second(static_cast<int>(i), depths_cm[i]);
      const SampleRows read = soundings_in(log).value();
      RC_ASSERT(read.rows.size() + (noise.empty() ? 0 : 1) >= count);
      for (const SampleRows::Row& row : read.rows) {
        const double second = (row.sample.position.y - 50) * 1000;
        RC_ASSERT(std::abs(second - std::round(second)) < 1e-4);
        RC_ASSERT(row.sample.values[0] == depths_cm.at(std::lround(second)) / 100.0);
      }
    }));
  }
}

TEST(BoatLogProperty, ADamagedLogGivesAnErrorOrAccountsForEveryRow) {
  for (const Writer& writer : kWriters) {
    EXPECT_TRUE(rc::check([&] {
      std::string log = writer.head;
      for (int i = 0; i < 5; ++i) log += writer.second(i, 300 + i);
      for (int edits = *rc::gen::inRange(0, 6); edits > 0; --edits)
        log[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, log.size()))] =
            *rc::gen::arbitrary<char>();
      log.resize(log.size() - *rc::gen::inRange<std::size_t>(0, log.size()));
      const Result<SampleRows> read = soundings_in(log);
      RC_ASSERT(!read || read->rows.size() + read->skipped.size() == read->rows_read);
    }));
  }
}

TEST(BoatLogProperty, BlockBoundariesLoseNothing) {
  constexpr std::size_t kSeveralBlocks = 600'000;
  for (const Writer& writer : kWriters) {
    std::string log = writer.head;
    std::size_t count = 0;
    for (; log.size() < kSeveralBlocks; ++count)
      log += writer.second(static_cast<int>(count % 60), 300);
    EXPECT_EQ(soundings_in(log).value().rows.size(), count);
  }
}

}  // namespace
}  // namespace flotilla
