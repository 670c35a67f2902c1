// A ground station's telemetry log (.tlog): MAVLink frames, each after the time when it came, as
// eight big-endian bytes of microseconds since 1970.
#include <array>
#include <cmath>
#include <utility>

#include "drivers/mavlink/codec.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/formats/message_log.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kStampBytes = 8;
/// The year 2100. A computer with no clock starts in 1970, so there is no earliest time.
constexpr double kLatestTimeS = 4.1e9;

struct Entry {
  double time_s = 0;
  mavlink::Frame frame;
};

std::optional<Entry> entry_at(std::string_view bytes) {
  if (bytes.size() <= kStampBytes) return std::nullopt;
  double time_us = 0;
  for (const unsigned char byte : bytes.substr(0, kStampBytes)) time_us = 256 * time_us + byte;
  if (time_us / 1e6 > kLatestTimeS) return std::nullopt;
  const std::optional<mavlink::Frame> frame = mavlink::frame_at(bytes.substr(kStampBytes));
  return frame ? std::optional(Entry{time_us / 1e6, *frame}) : std::nullopt;
}

Point position_of(std::int32_t lon, std::int32_t lat) {
  return {lon / mavlink::kUnitsPerDegree, lat / mavlink::kUnitsPerDegree};
}

/// A second sensor's columns are DISTANCE_SENSOR[1].depth and so on.
std::string group(std::string_view name, int id) {
  return id == 0 ? fmt::format("{}.", name) : fmt::format("{}[{}].", name, id);
}

/// Adds what each kind of message holds to the log.
struct Visitor {
  MessageLog& log;
  MessageLog::Origin origin;

  void operator()(const mavlink::GlobalPositionInt& fix) const {
    log.add_fix(MessageLog::FixSource::kEstimator, origin, position_of(fix.lon, fix.lat));
  }

  void operator()(const mavlink::GpsRawInt& fix) const {
    if (fix.fix_type >= mavlink::GpsRawInt::kFix3d)
      log.add_fix(MessageLog::FixSource::kReceiver, origin, position_of(fix.lon, fix.lat));
  }

  void operator()(const mavlink::WaterDepth& sounding) const {
    const std::string prefix = sounding.id == 0 ? "" : group("WATER_DEPTH", sounding.id);
    // A sounder with no thermometer is reported as exactly 0.
    const std::array values{as_written(sounding.distance),
                            sounding.temperature != 0 ? as_written(sounding.temperature) : NAN,
                            static_cast<double>(sounding.healthy)};
    const Point position = position_of(sounding.lng, sounding.lat);
    log.add(log.channel(std::array{prefix + "depth", prefix + "temperature", prefix + "healthy"}),
            origin, values, position);
    log.add_fix(MessageLog::FixSource::kSensor, origin, position);
  }

  void operator()(const mavlink::DistanceSensor& range) const {
    const bool is_down = range.orientation == mavlink::DistanceSensor::kFacingDown;
    const std::string prefix = group("DISTANCE_SENSOR", range.id);
    const bool in_range = range.current_distance >= range.min_distance &&
                          (range.current_distance <= range.max_distance || range.max_distance == 0);
    log.add(log.channel(std::array{prefix + (is_down ? "depth" : "distance"), prefix + "healthy"}),
            origin, std::array{range.current_distance / 100.0, in_range ? 1.0 : 0.0});
  }

  void operator()(const mavlink::Rangefinder& range) const {
    log.add(log.channel("RANGEFINDER.distance"), origin, std::array{as_written(range.distance)});
  }

  void operator()(const mavlink::NamedValueFloat& named) const {
    log.add(log.channel("NAMED_VALUE_FLOAT." + named.name.str()), origin,
            std::array{as_written(named.value)});
  }

  void operator()(const auto& /*other*/) const {}
};

/// Two entries in a row are no accident.
bool is_tlog(const Source& source) {
  const std::optional<Entry> first = entry_at(source.head());
  return source.has_extension({".tlog"}) ||
         (first && entry_at(source.head().substr(kStampBytes + first->frame.bytes)));
}

Result<Sheet> read_tlog(Source& source, const TableFormat& options) {
  constexpr std::size_t kLookAheadBytes = 2 * (kStampBytes + mavlink::kMaxFrameBytes);
  MessageLog log(options);
  int count = 0;
  std::size_t damaged = 0;
  bool in_step = true;
  FLOTILLA_TRY(source.read_bytes([&](std::string_view bytes, bool at_end) -> Result<std::size_t> {
    std::string_view rest = bytes;
    while (rest.size() > (at_end ? 0 : kLookAheadBytes)) {
      const std::optional<Entry> entry = entry_at(rest);
      const std::size_t size = entry ? kStampBytes + entry->frame.bytes : 0;
      // Other messages have no checksum that we know, so another entry must follow them.
      if (!entry || (!entry->frame.packet && !entry_at(rest.substr(size)))) {
        in_step = false;
        rest.remove_prefix(1);
        continue;
      }
      if (!std::exchange(in_step, true)) ++damaged;
      ++count;
      if (const auto& packet = entry->frame.packet)
        std::visit(Visitor{log, {count, packet->system, entry->time_s}}, packet->message);
      rest.remove_prefix(size);
    }
    FLOTILLA_TRY(log.check_size());
    return bytes.size() - rest.size();
  }));
  if (count == 0) return invalid("is named as a telemetry log, but holds no timed MAVLink frames");
  Sheet sheet = FLOTILLA_TRY(log.sheet("a MAVLink telemetry log"));
  if (damaged > 0) sheet.notes.push_back(fmt::format("{} damaged stretches are not read", damaged));
  return sheet;
}

}  // namespace

const Format kTelemetryLog{.max_mb = 4096, .recognises = is_tlog, .read = read_tlog};

}  // namespace flotilla::table
