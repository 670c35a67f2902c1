// Decodes the MAVLink on standard input. For each packet it prints one line of JSON: the header,
// the fields by name, and the frame as we would send it.
#include <fmt/format.h>

#include <iostream>
#include <iterator>

#include "drivers/mavlink/codec.hpp"

namespace {

using namespace flotilla::mavlink;

std::string json_of(auto number) { return fmt::format("{}", static_cast<double>(number)); }

template <std::size_t kSize>
std::string json_of(const Text<kSize>& text) {
  return '"' + text.str() + '"';
}

void print(const Packet& packet, auto message) {
  const auto values =
      std::apply([](auto&... field) { return std::vector{json_of(field)...}; }, message.fields());
  const std::string frame = encode(packet);
  const std::vector<unsigned char> bytes(frame.begin(), frame.end());
  fmt::print(R"({{"id": {}, "names": "{}", "values": [{}], "frame": "{:02x}"}})"
             "\n",
             message.kShape.id, message.kFieldNames, fmt::join(values, ", "), fmt::join(bytes, ""));
}

}  // namespace

int main() {
  const std::string input(std::istreambuf_iterator<char>(std::cin), {});
  for (const Packet& packet : Decoder().feed(input))
    std::visit([&](const auto& message) { print(packet, message); }, packet.message);
}
