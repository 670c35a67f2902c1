#include "drivers/sensors/nmea.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/text.hpp"
#include "drivers/sensors/reply_text.hpp"

namespace flotilla::nmea {
namespace {

double number(const Sentence& sentence, std::size_t field) {
  return reply::number_in(sentence.field(field)).value_or(NAN);
}

/// DBT and DBS give feet, metres and fathoms, and real sounders leave some of them empty.
double metres_in_any_unit(const Sentence& sentence) {
  struct Unit {
    std::size_t field;
    std::string_view letter;
    double metres;
  };
  for (const Unit& unit : {Unit{3, "M", 1}, Unit{1, "f", 0.3048}, Unit{5, "F", 1.8288}}) {
    const double value = number(sentence, unit.field);
    if (!std::isnan(value) && sentence.field(unit.field + 1) == unit.letter)
      return value * unit.metres;
  }
  return NAN;
}

std::vector<Reading> depth_with_offset(const Sentence& sentence) {
  const double depth_m = number(sentence, 1);
  const double offset_m = number(sentence, 2);
  // A negative offset is to the keel, and says nothing of the surface.
  if (!(offset_m >= 0)) return {{"depth", depth_m}};
  return {{"depth", depth_m}, {"water_depth", depth_m > 0 ? depth_m + offset_m : depth_m}};
}

/// XDR repeats four fields: a kind, a value, a unit and a name.
std::vector<Reading> transducers(const Sentence& sentence) {
  std::vector<Reading> readings;
  for (std::size_t name = 4; name <= sentence.field_count(); name += 4) {
    if (!sentence.field(name).empty())
      readings.push_back({std::string(sentence.field(name)), number(sentence, name - 2)});
  }
  return readings;
}

/// From DDDMM.MMM and a letter in the next field.
double degrees(const Sentence& sentence, std::size_t field, std::string_view positive,
               std::string_view negative) {
  const double packed = number(sentence, field);
  const double minutes = std::fmod(packed, 100);
  const std::string_view side = sentence.field(field + 1);
  if (!(packed >= 0 && minutes < 60) || (side != positive && side != negative)) return NAN;
  return (side == positive ? 1 : -1) * (std::floor(packed / 100) + minutes / 60);
}

/// From HHMMSS.SS.
std::optional<double> clock_s(const Sentence& sentence, std::size_t field) {
  const double packed = number(sentence, field);
  const double minutes = std::fmod(std::floor(packed / 100), 100);
  const double seconds = std::fmod(packed, 100);
  if (!(packed >= 0 && packed < 240'000 && minutes < 60 && seconds < 61)) return {};
  return std::round((std::floor(packed / 10'000) * 3600 + minutes * 60 + seconds) * 1e3) / 1e3;
}

std::optional<int> day_number(double year, double month, double day) {
  constexpr int kFirstGpsYear = 80;
  if (year < 100) year += year < kFirstGpsYear ? 2000 : 1900;
  if (!(year > 1900 && year < 2200 && month >= 1 && month <= 12 && day >= 1 && day <= 31))
    return {};
  const auto date =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return {};
  return static_cast<int>(std::chrono::sys_days(date).time_since_epoch().count());
}

Navigation fix_report(const Sentence& sentence, std::size_t clock_field, std::size_t latitude_field,
                      bool is_valid) {
  const Point position{degrees(sentence, latitude_field + 2, "E", "W"),
                       degrees(sentence, latitude_field, "N", "S")};
  Navigation result{.is_fix_report = true, .clock_s = clock_s(sentence, clock_field)};
  if (is_valid && std::isfinite(position.x + position.y)) result.position = position;
  return result;
}

}  // namespace

Result<Sentence> Sentence::parse(std::string_view text) {
  if (!text.starts_with('$')) return failed("it is not a whole NMEA sentence");
  const std::size_t star = std::min(text.rfind('*'), text.size());
  const std::string_view body = text.substr(1, star - 1);
  Sentence sentence;
  sentence.has_checksum_ = star < text.size();
  if (sentence.has_checksum_) {
    unsigned sum = 0;
    for (const unsigned char letter : body) sum ^= letter;
    if (lower_case(text.substr(star + 1)) != fmt::format("{:02x}", sum))
      return failed("its checksum is wrong");
  }
  sentence.fields_ = split(body, ',');
  return sentence;
}

std::string_view Sentence::type() const {
  constexpr std::size_t kTalkerBytes = 2;
  constexpr std::size_t kTypeBytes = 3;
  const bool is_standard =
      address().size() == kTalkerBytes + kTypeBytes && !address().starts_with('P');
  return is_standard ? address().substr(kTalkerBytes) : "";
}

std::string_view Sentence::field(std::size_t number) const {
  return number < fields_.size() ? fields_[number] : "";
}

std::vector<Reading> readings_in(const Sentence& sentence) {
  const std::string_view type = sentence.type();
  if (type == "DPT") return depth_with_offset(sentence);
  if (type == "DBT") return {{"depth", metres_in_any_unit(sentence)}};
  if (type == "DBS") return {{"water_depth", metres_in_any_unit(sentence)}};
  if (type == "MTW") return {{"temperature", sentence.field(2) == "C" ? number(sentence, 1) : NAN}};
  if (type == "RMC") return {{"speed", number(sentence, 7)}};
  if (type == "XDR") return transducers(sentence);
  return {};
}

Navigation navigation_in(const Sentence& sentence) {
  const std::string_view type = sentence.type();
  if (type == "GGA") return fix_report(sentence, 1, 2, number(sentence, 6) > 0);
  if (type == "GLL") return fix_report(sentence, 5, 1, sentence.field(6) != "V");
  if (type == "GNS")
    return fix_report(sentence, 1, 2,
                      sentence.field(6).find_first_not_of('N') != std::string_view::npos);
  if (type == "ZDA") {
    return {.clock_s = clock_s(sentence, 1),
            .day = day_number(number(sentence, 4), number(sentence, 3), number(sentence, 2))};
  }
  if (type != "RMC") return {};
  Navigation result = fix_report(sentence, 1, 3, sentence.field(2) == "A");
  // With no fix, a receiver may send its firmware's date.
  if (const double date = number(sentence, 9); result.position) {
    result.day = day_number(std::fmod(date, 100), std::fmod(std::floor(date / 100), 100),
                            std::floor(date / 10'000));
  }
  return result;
}

}  // namespace flotilla::nmea
