#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/process.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kBoat = R"(
name = "north"
connect = "ipc://nobody"
autopilot.port = "/dev/no-autopilot"
[[sensors]]
kind = "ezo"
port = "/dev/no-probe"
reply_s = 0.1
values = [{ parameter = "ph" }]
)";

Outcome check(const std::string& from, const std::string& to, const char* wait_s = "1") {
  const TempDir folder;
  std::string settings = kBoat;
  settings.replace(settings.find(from), from.size(), to);
  return run(
      {program("flotilla-boat"), "check", folder.write("boat.toml", settings), "--wait-s", wait_s});
}

TEST(BoatFile, EachSlipIsNamedBeforeAnythingIsOpened) {
  const std::vector<std::array<std::string, 3>> slips = {
      {"name = \"north\"", "", "give the boat a `name`"},
      {"reply_s", "replys", "boat.toml:8: unknown key"},
      {"\"ezo\"", "\"eso\"", "did you mean"},
      {"\"ezo\"", "\"nmea\"", "unknown field 'ph'"},
      {"\"ezo\"", "\"line\"", "give `reply`"},
      {"\"ezo\"", "\"mavlink\"", "takes no `port`"},
      {"kind = \"ezo\"", "", "give its `kind`"},
      {"/dev/no-probe", "COM3", "'COM3' is not a port"},
      {"/dev/no-probe", "/dev/no-autopilot", "two devices are on the port"},
      {"/dev/no-autopilot", "udpin://127.0.0.1:99999", "99999 is too large"},
      {"reply_s = 0.1", "baud = 9601", "not a standard baud rate"},
      {"\"ph\" }", "\"ph\", lowest = 14, highest = 0 }", "lowest must be below highest"},
      {"\"ph\" }", R"("ph" }, { parameter = "ph" })", "measured twice"},
      {"[[", "battery.full_v = 16.8\n[[", "battery.empty_v"}};
  for (const auto& [from, to, message] : slips) {
    const Outcome outcome = check(from, to);
    EXPECT_EQ(outcome.status, 2) << to;
    EXPECT_THAT(outcome.output, HasSubstr("boat.toml"));
    EXPECT_THAT(outcome.output, HasSubstr(message));
  }
}

TEST(Check, NamesEachThingThatIsMissing) {
  const Outcome outcome = check("/dev/no-probe", "/dev/null");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("ipc://nobody does not answer"));
  EXPECT_THAT(outcome.output, HasSubstr("/dev/no-autopilot: No such file"));
  EXPECT_THAT(outcome.output, HasSubstr("/dev/null: not a serial port"));
  EXPECT_THAT(outcome.output, HasSubstr("3 to fix"));
}

TEST(Check, TriesTheKeyAndWhetherTheBoatSuitsTheMission) {
  const TempDir shore;
  const std::string url = "tcp://127.0.0.1:" + std::to_string(free_port());
  ASSERT_EQ(run_flotilla({"keygen", "--out", shore / "keys", "--boat", "north", "--boat", "south"})
                .status,
            0);
  const Process serve({program("flotilla"), "serve", "--keys", shore / "keys", "--listen", url,
                       "--out", shore / "out", "--set", "map.shore_margin_m=10"});
  ASSERT_TRUE(eventually([&] { return serve.output().find("listening") != std::string::npos; }));
  const auto check_as = [&](const std::string& name, const std::string& key) {
    const std::string head = fmt::format("name = '{}'\nconnect = '{}'\nkey = '{}.key'", name, url,
                                         (shore / "keys" / key).string());
    return check("name = \"north\"\nconnect = \"ipc://nobody\"", head, "3").output;
  };
  EXPECT_THAT(check_as("north", "north"), HasSubstr("no sensor's `parameter` is among them"));
  EXPECT_THAT(check_as("north", "south"), HasSubstr("the key speaks only for 'south'"));
}

TEST(BoatFile, TheExamplesLackOnlyTheirKeys) {
  for (const char* example : {"boat.toml", "blueboat.toml"}) {
    const TempDir folder;
    const auto file = folder.write(example, contents(source_dir() / "examples" / example));
    EXPECT_THAT(run({program("flotilla-boat"), file}).output, HasSubstr(".key: No such file"));
  }
}

TEST(BoatProgram, LinksNeitherGdalNorSqlite) {
  const std::string libraries = run({"ldd", program("flotilla-boat")}).output;
  EXPECT_THAT(libraries, HasSubstr("libzmq"));
  EXPECT_THAT(libraries, Not(HasSubstr("gdal")));
  EXPECT_THAT(libraries, Not(HasSubstr("sqlite")));
}

}  // namespace
}  // namespace flotilla::test
