// Sources: drivers/table/formats/dataflash.cpp drivers/table/formats/delimited.cpp
// Sources: drivers/table/formats/message_log.cpp drivers/table/formats/nmea.cpp
// Sources: drivers/table/formats/seabird.cpp drivers/table/formats/source.cpp
// Sources: drivers/table/formats/split_text.cpp drivers/table/formats/tlog.cpp
// Sources: drivers/table/header/align_words.cpp drivers/table/header/data_shape.cpp
// Sources: drivers/table/header/find_header.cpp drivers/table/time/track.cpp
// Sources: drivers/table/cells.cpp drivers/table/names.cpp drivers/table/records.cpp
// Sources: drivers/table/table.cpp drivers/table/text.cpp drivers/table/units.cpp
// Sources: drivers/mavlink/codec.cpp drivers/sensors/nmea.cpp core/options.cpp
// Sources: drivers/table/setting_names.cpp core/quantile.cpp -licuuc -lcsv
//
// FUZZ_FORMAT picks one parser: text, nmea, tlog, dataflash or seabird. Without it, all are run.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "drivers/mavlink/codec.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/table.hpp"

namespace {

using namespace flotilla;
using namespace flotilla::table;

/// A sheet that is read has rows, and every column that it points to.
void check(const Format& format, const std::string& bytes) {
  const TableFormat options{.values = {"depth,4"}, .others = {"temp", "6"}};
  std::istringstream stream(bytes);
  Result<Source> source = Source::open(stream, {}, "");
  if (!source || !source->limit_size(format.max_mb)) return;
  format.recognises(*source);
  Result<Sheet> sheet = format.read(*source, options);
  if (!sheet) return;
  const Table table(std::move(*sheet), options);
  const std::size_t width = table.names().size();
  if (table.size() == 0 || width == 0 || table.time_column().value_or(0) >= width) std::abort();
  for (const std::size_t column : table.position_columns().value_or(std::array<std::size_t, 2>{})) {
    if (column >= width) std::abort();
  }
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table.fault(row) == "" || table.line(row) < 1) std::abort();
  }
}

/// Random bytes almost never pass a checksum, so this spends them on the fields of sound frames.
std::string as_telemetry(const std::uint8_t* data, std::size_t size) {
  using namespace mavlink;
  const Message kinds[] = {GlobalPositionInt{}, GpsRawInt{},   WaterDepth{},
                           DistanceSensor{},    Rangefinder{}, NamedValueFloat{}};
  FuzzedDataProvider input(data, size);
  std::string log;
  while (input.remaining_bytes() > 0) {
    Message message = input.PickValueInArray(kinds);
    std::visit([&](auto& fields) { input.ConsumeData(&fields, sizeof fields); }, message);
    log += std::string(4, '\0') + input.ConsumeBytesAsString(4);  // The time.
    log += encode({0, input.ConsumeIntegral<std::uint8_t>(), 1, message});
  }
  return log;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const chosen = std::getenv("FUZZ_FORMAT");
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const std::pair<std::string_view, const Format*> formats[] = {
      {"text", &kDelimitedText},      {"nmea", &kNmea},
      {"tlog", &kTelemetryLog},       {"dataflash", &kDataFlashBinary},
      {"dataflash", &kDataFlashText}, {"seabird", &kSeaBird}};
  for (const auto& [name, format] : formats) {
    if (chosen != nullptr && name != chosen) continue;
    check(*format, bytes);
    if (format == &kTelemetryLog) check(*format, as_telemetry(data, size));
  }
  return 0;
}
