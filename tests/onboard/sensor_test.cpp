#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "drivers/mavlink/autopilot.hpp"
#include "drivers/sensors/compensation.hpp"
#include "drivers/sensors/real_sensor.hpp"
#include "sim/world/simulated_sensor.hpp"
#include "tests/onboard/bench.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

/// Polls as the sensor's actor does, for at most a minute.
std::optional<Result<Readings>> await(
    Sensor& sensor, ManualClock& clock, const std::function<void()>& each_step = [] {}) {
  for (int step = 0; step < 600; ++step, clock.now_s += 0.1) {
    each_step();
    if (auto outcome = sensor.poll()) return outcome;
  }
  return {};
}

struct SimulatedSensorRig {
  ManualClock clock;
  SimulatedPond pond{clock};
  std::shared_ptr<FaultInjector> injector = pond.injector();
  SimulatedSensor sensor{1, injector, Rng(1)};

  void start_at(Point place) { sensor.start({place}); }
  double truth(Point place) const { return injector->world.field.value(0, place, 0); }
  double tolerance() const { return 0.05 * injector->world.field.sd(0); }
  void silence(double seconds) {
    pb::Fault fault;
    fault.set_kind(pb::Fault::SENSOR_SILENT);
    fault.set_for_s(seconds);
    injector->inject(fault);
  }
};

pb::SensorSettings ph_settings() {
  pb::SensorSettings settings;
  pb::SensorSettings::Value& value = *settings.add_values();
  value.set_parameter("ph");
  value.set_field("ph");
  return settings;
}

RealSensor ezo_on(Wire& wire, const pb::SensorSettings& settings, const Clock& clock) {
  return {settings,
          std::make_shared<LineInstrument>(std::make_unique<WirePort>(wire),
                                           *ezo_dialect("R\r", {"{ph}"}), 2, clock),
          clock};
}

struct RealRig {
  ManualClock clock;
  Wire wire;
  RealSensor sensor = ezo_on(wire, ph_settings(), clock);
  double silent_until_s = 0;

  void start_at(Point place) {
    wire.device = [this, place](std::string_view request) {
      if (request == "R\r" && clock.now_s >= silent_until_s)
        wire.say(fmt::format("{:.3f}\r*OK\r", truth(place)));
    };
    sensor.start({});
  }
  static double truth(Point place) { return 7 + place.x / 100; }
  static double tolerance() { return 1e-9; }
  void silence(double seconds) { silent_until_s = clock.now_s + seconds; }
};

template <class Rig>
class SensorContract : public testing::Test {
 protected:
  void expect_reading_of(Point place) {
    const auto outcome = await(rig.sensor, rig.clock);
    ASSERT_TRUE(outcome && *outcome);
    ASSERT_EQ((*outcome)->size(), 1U);
    EXPECT_NEAR((*outcome)->at("ph"), rig.truth(place), rig.tolerance());
  }

  Rig rig;
};
using SensorRigs = testing::Types<SimulatedSensorRig, RealRig>;
TYPED_TEST_SUITE(SensorContract, SensorRigs);

TYPED_TEST(SensorContract, MeasuresTheWaterWhereItIsEachTime) {
  for (const Point place : {Point{-200, 0}, Point{50, 80}, Point{250, -90}}) {
    this->rig.start_at(place);
    this->expect_reading_of(place);
  }
}

TYPED_TEST(SensorContract, ANewStartAbandonsTheMeasurementUnderWay) {
  this->rig.start_at({-200, 0});
  for (int step = 0; step < 7; ++step, this->rig.clock.now_s += 0.1) this->rig.sensor.poll();
  this->rig.start_at({200, 0});
  this->expect_reading_of({200, 0});
}

TYPED_TEST(SensorContract, GivesNoReadingWhileSilentAndWorksAfterwards) {
  this->rig.silence(100);
  this->rig.start_at({});
  const auto outcome = await(this->rig.sensor, this->rig.clock);
  EXPECT_FALSE(outcome && *outcome);
  this->rig.clock.now_s += 100;
  this->rig.start_at({});
  this->expect_reading_of({});
}

class RealSensorTest : public testing::Test {
 protected:
  /// Each request gets the next of `replies`.
  Result<Readings> measure(std::deque<std::string> replies) {
    wire.device = [&](std::string_view request) {
      if (request != "R\r" || replies.empty()) return;
      wire.say(replies.front());
      replies.pop_front();
    };
    RealSensor sensor = ezo_on(wire, settings, clock);
    sensor.start({});
    return *await(sensor, clock);
  }

  ManualClock clock;
  Wire wire;
  pb::SensorSettings settings = ph_settings();
};

TEST_F(RealSensorTest, CalibratesAndAveragesWithoutTheOutlier) {
  settings.set_average(4);
  settings.mutable_values(0)->set_scale(2);
  settings.mutable_values(0)->set_offset(-1);
  EXPECT_DOUBLE_EQ(measure({"7.0\r", "701\r", "7.2\r", "6.9\r"})->at("ph"), 2 * 7.1 - 1);
}

TEST_F(RealSensorTest, NoStatusLineOrGarbleBecomesAReading) {
  const auto outcome =
      measure({"*ER\r", "*RS\r*RE\r*WA\r7e01\r", "7.0.1\r", "nan\r", "7,0\r", "\r*UV\r"});
  EXPECT_THAT(outcome.error().message, HasSubstr("supply voltage is too low"));
}

TEST_F(RealSensorTest, LeavesOutWhatIsOutOfRange) {
  settings.mutable_values(0)->set_highest(14);
  EXPECT_EQ(measure({"99\r", "8\r", "99\r"})->at("ph"), 8);
  EXPECT_THAT(measure({"99\r", "99\r", "99\r"}).error().message, HasSubstr("ph is 99, outside"));
}

TEST_F(RealSensorTest, UsesNothingThatWasSaidBeforeItSettled) {
  settings.set_settle_s(5);
  settings.set_average(1);
  RealSensor sensor = ezo_on(wire, settings, clock);
  wire.say("1.0\r1.0\r");
  sensor.start({});
  const auto stream = [&] { wire.say(clock.now_s < 5 ? "2.0\r" : "7.0\r"); };
  EXPECT_EQ((*await(sensor, clock, stream))->at("ph"), 7);
}

TEST_F(RealSensorTest, DoesNotWaitForAMissingPortToSettle) {
  settings.set_kind(pb::SensorSettings::EZO);
  settings.set_port("/dev/no-probe");
  settings.set_settle_s(30);
  const auto sensor = open_sensor(settings, clock, {}).value();
  sensor->start({});
  EXPECT_THAT(await(*sensor, clock)->error().message, HasSubstr("/dev/no-probe: No such file"));
  EXPECT_LT(clock.now_s, 3);
}

TEST_F(RealSensorTest, ATemperatureCircuitWithNoProbeGivesNoReading) {
  EXPECT_THAT(measure({"-1023.000\r", "-1023.000\r", "-1023.000\r"}).error().message,
              HasSubstr("no probe"));
}

/// An oxygen circuit, which assumes 20 °C until it is told, beside a slower thermometer.
class Compensation : public testing::Test {
 protected:
  Compensation() {
    pb::SensorSettings settings = ph_settings();
    settings.set_kind(pb::SensorSettings::EZO);
    oxygen = std::make_shared<RealSensor>(ezo_on(oxygen_wire, settings, clock));
    settings.mutable_values(0)->set_parameter("temperature");
    settings.set_settle_s(20);
    thermometer = std::make_shared<RealSensor>(ezo_on(thermometer_wire, settings, clock));
    oxygen_wire.device = [this](std::string_view request) {
      if (request.starts_with("T,")) assumed_c = std::stod(std::string(request.substr(2)));
      oxygen_wire.say(request == "R\r" ? fmt::format("{}\r*OK\r", 13 - assumed_c / 5) : "*OK\r");
    };
    thermometer_wire.device = [this](std::string_view request) {
      EXPECT_FALSE(request.starts_with("T,"));
      if (request == "R\r") thermometer_wire.say(fmt::format("{}\r", water_c));
    };
  }

  Result<Readings> measure() {
    oxygen->start({});
    thermometer->start({});
    const auto outcome = await(*oxygen, clock, [this] { thermometer->poll(); });
    await(*thermometer, clock);
    return *outcome;
  }

  ManualClock clock;
  Wire oxygen_wire;
  Wire thermometer_wire;
  std::shared_ptr<RealSensor> oxygen;
  std::shared_ptr<RealSensor> thermometer;
  double water_c = 10;
  double assumed_c = 20;
};

TEST_F(Compensation, TheFirstReadingWaitsForATemperatureAndAResetCircuitIsToldAgain) {
  ASSERT_EQ(*connect_thermometer(std::array{oxygen, thermometer}, ""), thermometer);
  EXPECT_DOUBLE_EQ(measure()->at("ph"), 11);
  assumed_c = 20;
  water_c = 5;
  EXPECT_DOUBLE_EQ(measure()->at("ph"), 11);
  EXPECT_DOUBLE_EQ(measure()->at("ph"), 12);
}

TEST_F(Compensation, NoUncompensatedReadingPassesForACompensatedOne) {
  EXPECT_FALSE(connect_thermometer(std::array{oxygen, thermometer}, "heat"));
  ASSERT_TRUE(connect_thermometer(std::array{oxygen, thermometer}, "temperature"));
  water_c = -1023;
  EXPECT_THAT(measure().error().message, HasSubstr("no water temperature"));
}

TEST(RelayedSensor, TakesNamedValuesAndHealthySoundingsFromItsOwnVehicle) {
  using namespace mavlink;
  ManualClock clock;
  Wire wire;
  Autopilot autopilot({}, std::make_unique<WirePort>(wire), clock);
  pb::SensorSettings settings = ph_settings();
  settings.set_kind(pb::SensorSettings::MAVLINK);
  settings.add_values()->set_parameter("depth");
  settings.add_values()->set_parameter("temperature");
  settings.add_values()->set_parameter("depth_2");
  const auto sensor =
      *open_sensor(settings, clock, [&](auto relay) { autopilot.on_readings(std::move(relay)); });
  sensor->start({});
  const auto outcome = await(*sensor, clock, [&] {
    wire.say(encode({0, 1, 1, Heartbeat{0, Heartbeat::kBoat, Heartbeat::kArduPilot}}));
    wire.say(encode({0, 2, 1, NamedValueFloat{0, 1, Text<10>::of("ph")}}));
    wire.say(encode({0, 1, 25, NamedValueFloat{0, 7.5, Text<10>::of("ph")}}));
    wire.say(encode({0, 1, 1, WaterDepth{.distance = 90, .healthy = 0}}));
    wire.say(encode({0, 1, 1, WaterDepth{.distance = 2.5, .healthy = 1}}));
    wire.say(encode({0, 1, 1, WaterDepth{.distance = 4, .id = 1, .healthy = 1}}));
    autopilot.listen();
  });
  EXPECT_EQ(**outcome, (Readings{{"depth", 2.5}, {"depth_2", 4}, {"ph", 7.5}}));
  EXPECT_THAT(sensor->why_missing(2), HasSubstr("no field 'temperature'"));
}

/// Empty unless the line is a good reply.
Readings values(Dialect& dialect, const std::string& line) {
  return dialect.parse(line).value_or(Readings{}).value_or(Readings{});
}

std::string sentence(const std::string& body) {
  int sum = 0;
  for (const char letter : body) sum ^= letter;
  return fmt::format("${}*{:02X}", body, sum);
}

TEST(Nmea, ReadsDepthAndTemperature) {
  const auto nmea = nmea_dialect();
  EXPECT_EQ(values(*nmea, "$YXMTW,24.6,C*12"), (Readings{{"temperature", 24.6}}));
  EXPECT_EQ(values(*nmea, sentence("SDDPT,1.5,0.25,100")),
            (Readings{{"depth", 1.5}, {"water_depth", 1.75}}));
  EXPECT_EQ(values(*nmea, sentence("SDDPT,1.5,-0.4")), (Readings{{"depth", 1.5}}));
  EXPECT_EQ(values(*nmea, sentence("SDDBT,7.8,f,2.4,M,1.3,F")), (Readings{{"depth", 2.4}}));
  EXPECT_DOUBLE_EQ(values(*nmea, sentence("SDDBT,10,f,,M,,F")).at("depth"), 3.048);
}

TEST(Nmea, FollowsOneOfTwoSounders) {
  const auto nmea = nmea_dialect();
  EXPECT_EQ(values(*nmea, sentence("SDDPT,1.5,")), (Readings{{"depth", 1.5}}));
  EXPECT_EQ(values(*nmea, sentence("IIDPT,4.0,")), Readings{});
}

TEST(Nmea, TakesNothingFromADamagedOrEmptySentence) {
  for (const std::string& line :
       {std::string("$YXMTW,34.6,C*12"), std::string("$YXMTW,24.6,C"), sentence("YXMTW,76,F"),
        sentence("SDDPT,,0.2"), sentence("SDDPT,0.0,0.2"), sentence("SDDBT,,f,,M,,F"),
        sentence("PXDPT,3,0"), sentence("GPGGA,1,2,3"), sentence("")}) {
    EXPECT_EQ(values(*nmea_dialect(), line), Readings{}) << line;
  }
}

TEST(Exo, LearnsTheOrderAndNeverTakesItForData) {
  const auto exo = exo_dialect();
  EXPECT_EQ(values(*exo, "21.5 7.9"), Readings{});
  EXPECT_EQ(exo->request(), "para\r");
  for (const char* line : {"# para", "1 18", "1 18", "1 19", "?Command", "21.5", "21.5 7.#"})
    EXPECT_EQ(values(*exo, line), Readings{}) << line;
  EXPECT_EQ(exo->request(), "data\r");
  const Readings readings = values(*exo, "# 21.50  7.90 ");
  EXPECT_EQ(readings.at(*exo->find_field("temperature")), 21.5);
  EXPECT_EQ(readings.at(*exo->find_field("18")), 7.9);
  exo->greet();
  EXPECT_EQ(exo->request(), "para\r");
}

TEST(LineProtocol, MatchesWholeLinesAgainstEachPattern) {
  const auto line = *line_dialect("go\n", {"{}#WT:{wt}#PH:{ph}#{}", "{ec} {tds} ppm"});
  EXPECT_EQ(values(*line, "<=>\x80#4F#WT:+21.5#PH: 7.1#BAT:90#"),
            (Readings{{"wt", 21.5}, {"ph", 7.1}}));
  EXPECT_EQ(values(*line, "1.5E+03   750 ppm"), (Readings{{"ec", 1500}, {"tds", 750}}));
  EXPECT_FALSE(line->parse("go"));
  for (const char* bad : {"#WT:21.5#PH:7.1", "#WT:#PH:7#", "#WT:1x#PH:7#", "1 2 ppm!", "1 2 3 ppm"})
    EXPECT_FALSE(*line->parse(bad)) << bad;
}

TEST(LineProtocol, RefusesAPatternThatCannotBeRead) {
  for (const char* pattern : {"{a}{b}", "{a", "{a}}", "no fields", "{}", ""})
    EXPECT_FALSE(line_dialect("", {pattern})) << pattern;
}

RC_GTEST_PROP(Nmea, AnyOneChangedByteGivesTheSameReadingOrNone, (char byte)) {
  const std::string good = "$SDDPT,1.85,0.20,*75";
  std::string line = good;
  line[*rc::gen::inRange<std::size_t>(0, line.size())] = byte;
  const Readings readings = values(*nmea_dialect(), line);
  RC_ASSERT(readings.empty() || readings == values(*nmea_dialect(), good));
}

RC_GTEST_PROP(LineSplitter, GivesOnlyWholeLinesWhereverItJoinsAStream, ()) {
  const std::string stream = "7.01\r\n7.01\r" + std::string(2000, '9') + "\n7.01\r7.01\r";
  const auto piece = *rc::gen::inRange<std::size_t>(1, 50);
  LineSplitter splitter;
  std::vector<std::string> lines;
  for (auto at = *rc::gen::inRange<std::size_t>(0, 20); at < stream.size(); at += piece)
    std::ranges::copy(splitter.feed(stream.substr(at, piece)), std::back_inserter(lines));
  RC_ASSERT(lines.size() >= 2U);
  RC_ASSERT(lines == std::vector<std::string>(lines.size(), "7.01"));
}

}  // namespace
}  // namespace flotilla::test
