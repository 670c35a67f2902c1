// Sources: actors/boat/reporting/journal.cpp messages/record/journal_format.cpp
// Sources: messages/wire/validate.cpp messages/convert/convert.cpp
// Sources: core/checksum.cpp core/options.cpp
#include "actors/boat/reporting/journal.hpp"

#include <google/protobuf/stubs/logging.h>

#include <boost/crc.hpp>
#include <cstdlib>

namespace {

/// The input as frames with true checksums, which a fuzzer would never guess: each piece is a
/// length byte and that many bytes.
std::string framed(std::string_view input) {
  std::string bytes;
  while (!input.empty()) {
    const std::string_view payload = input.substr(1, static_cast<unsigned char>(input[0]));
    boost::crc_32_type crc;
    crc.process_bytes(payload.data(), payload.size());
    for (const std::uint32_t word : {static_cast<std::uint32_t>(payload.size()), crc.checksum()}) {
      for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
    }
    bytes += payload;
    input.remove_prefix(1 + payload.size());
  }
  return bytes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  google::protobuf::SetLogHandler(nullptr);
  const std::string input(data, data + size);
  for (const std::string& bytes : {input, framed(input), framed(input) + input}) {
    const auto contents = flotilla::parse_journal(bytes);
    if (!contents) continue;
    const auto again = flotilla::parse_journal(bytes.substr(0, contents->whole_bytes));
    if (!again || again->entries.size() != contents->entries.size()) std::abort();
  }
  return 0;
}
