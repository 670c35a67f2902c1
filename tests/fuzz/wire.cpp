// Sources: messages/wire/wire.cpp messages/wire/validate.cpp messages/convert/convert.cpp
// Sources: core/options.cpp
#include "messages/wire/wire.hpp"

#include <google/protobuf/stubs/logging.h>

#include <cstdlib>

#include "messages/convert/convert.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace flotilla;
  google::protobuf::SetLogHandler(nullptr);
  // Another version's body is dropped unread, so the right version goes in front.
  const auto decoded = decode("\x08\x01" + std::string(data, data + size));
  if (!decoded) return 0;
  if (!decode(decoded->SerializeAsString())) std::abort();
  std::ignore = validate_boat_name(decoded->from());
  std::ignore = to_message(from_message(decoded->order().task()));
  const Point position = from_message(decoded->heartbeat().report().position());
  if (!std::isfinite(length_m(position))) std::abort();
  return 0;
}
