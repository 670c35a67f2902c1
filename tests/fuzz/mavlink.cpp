// Sources: drivers/mavlink/codec.cpp
#include <cstdlib>

#include "drivers/mavlink/codec.hpp"

namespace {

using namespace flotilla::mavlink;

std::string encoded(const std::vector<Packet>& packets) {
  std::string frames;
  for (const Packet& packet : packets) frames += encode(packet);
  return frames;
}

/// How a stream is cut makes no difference, and what is decoded survives being sent on.
void check(std::string_view stream, std::size_t piece) {
  const std::string whole = encoded(Decoder().feed(stream));
  Decoder decoder;
  std::string pieced;
  for (std::size_t at = 0; at < stream.size(); at += piece)
    pieced += encoded(decoder.feed(stream.substr(at, piece)));
  if (pieced != whole || encoded(Decoder().feed(whole)) != whole) std::abort();
}

/// A frame of each message with `bytes` as its payload, since a fuzzer seldom guesses a checksum.
template <class... Types>
std::string frames_holding(std::string_view bytes, const std::variant<Types...>& /*kinds*/) {
  const auto frame = [&](auto message) {
    std::string_view rest = bytes;
    const auto fill = [&](auto&... field) {
      (rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&field), sizeof field)), ...);
    };
    std::apply(fill, message.fields());
    return encode({0, 1, 1, message});
  };
  return (frame(Types{}) + ...);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
  const bool framed = data[0] >= 128;
  check(framed ? bytes + frames_holding(bytes, Message{}) + bytes : bytes, 1 + data[0] % 128);
  return 0;
}
