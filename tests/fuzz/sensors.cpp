// Sources: drivers/sensors/dialect.cpp drivers/sensors/nmea.cpp core/options.cpp
#include <cstdint>
#include <cstdlib>

#include "drivers/sensors/dialect.hpp"
#include "drivers/sensors/line_splitter.hpp"

namespace {

using namespace flotilla;

void check(Dialect& dialect, const std::string& line) {
  for (const auto& [field, value] : dialect.parse(line).value_or(Readings{}).value_or(Readings{})) {
    if (!std::isfinite(value) || !dialect.find_field(field)) std::abort();
  }
}

/// A fuzzer seldom guesses a checksum.
std::string as_sentence(const std::string& body) {
  unsigned sum = 0;
  for (const unsigned char letter : body) sum ^= letter;
  return fmt::format("${}*{:02X}", body, sum);
}

}  // namespace

/// The first line is also tried as a pattern for the rest.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  LineSplitter splitter;
  splitter.regain_step();
  const auto lines = splitter.feed({reinterpret_cast<const char*>(data), size});
  if (lines.empty()) return 0;
  const auto ezo = *ezo_dialect("R\r", {"{ec},{tds}", "{ph}"});
  const auto exo = exo_dialect();
  const auto nmea = nmea_dialect();
  const auto own = line_dialect("", {lines.front()});
  for (const std::string& line : lines) {
    if (line.size() > LineSplitter::kMaxLineBytes) std::abort();
    for (Dialect* dialect : {ezo.get(), exo.get(), nmea.get()}) check(*dialect, line);
    check(*nmea, as_sentence(line));
    if (own) check(**own, line);
  }
  return 0;
}
