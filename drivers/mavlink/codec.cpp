// The framing is that of https://mavlink.io/en/guide/serialization.html.
#include "drivers/mavlink/codec.hpp"

#include <bit>
#include <boost/crc.hpp>
#include <cstring>
#include <optional>

namespace flotilla::mavlink {
namespace {

static_assert(std::endian::native == std::endian::little, "Fields are copied as they lie.");

constexpr char kStartV1 = '\xFE';
constexpr char kStartV2 = '\xFD';
constexpr std::size_t kHeaderBytesV1 = 6;
constexpr std::size_t kHeaderBytesV2 = 10;
constexpr std::size_t kChecksumBytes = 2;
constexpr std::size_t kSignatureBytes = 13;
constexpr std::uint8_t kSignedFlag = 1;
/// Room for extensions to come. A tighter bound shortens the wait behind a false start.
constexpr std::size_t kMaxExtensionBytes = 64;

struct Header {
  bool is_v2 = false;
  std::size_t bytes = 0;
  std::size_t payload_bytes = 0;
  std::uint8_t incompatible = 0;
  std::uint8_t sequence = 0;
  std::uint8_t system = 0;
  std::uint8_t component = 0;
  std::uint32_t id = 0;

  [[nodiscard]] bool is_signed() const { return (incompatible & kSignedFlag) != 0; }
  [[nodiscard]] std::size_t frame_bytes() const {
    return bytes + payload_bytes + kChecksumBytes + (is_signed() ? kSignatureBytes : 0);
  }
  [[nodiscard]] bool suits(const Shape& shape) const {
    return (incompatible & ~kSignedFlag) == 0 && system != 0 &&
           (is_v2 || payload_bytes >= shape.base_bytes) &&
           payload_bytes <= shape.base_bytes + kMaxExtensionBytes;
  }
};

bool is_start(char byte) { return byte == kStartV1 || byte == kStartV2; }

std::optional<Header> read_header(std::string_view bytes) {
  const auto at = [&](std::size_t place) { return static_cast<std::uint8_t>(bytes[place]); };
  const bool is_v2 = bytes[0] == kStartV2;
  if (bytes.size() < (is_v2 ? kHeaderBytesV2 : kHeaderBytesV1)) return {};
  if (!is_v2) return Header{false, kHeaderBytesV1, at(1), 0, at(2), at(3), at(4), at(5)};
  const std::uint32_t id = at(7) | at(8) << 8 | at(9) << 16;
  return Header{true, kHeaderBytesV2, at(1), at(2), at(4), at(5), at(6), id};
}

/// CRC-16/MCRF4XX of all but the start byte.
std::string checksum(std::string_view header_and_payload, const Shape& shape) {
  boost::crc_optimal<16, 0x1021, 0xFFFF, 0, true, true> crc;
  crc.process_bytes(header_and_payload.data() + 1, header_and_payload.size() - 1);
  crc.process_byte(shape.crc_extra);
  return {static_cast<char>(crc.checksum()), static_cast<char>(crc.checksum() >> 8)};
}

template <std::size_t kIndex = 0>
std::optional<Message> blank_message(std::uint32_t id) {
  if constexpr (kIndex == std::variant_size_v<Message>) {
    return {};
  } else {
    using Type = std::variant_alternative_t<kIndex, Message>;
    return Type::kShape.id == id ? Type{} : blank_message<kIndex + 1>(id);
  }
}

Shape shape_of(const Message& message) {
  return std::visit([](const auto& held) { return held.kShape; }, message);
}

/// Calls `use(address, size)` for each field, in wire order.
void each_field(Message& message, const auto& use) {
  const auto use_all = [&](auto&... field) {
    (use(static_cast<void*>(&field), sizeof field), ...);
  };
  std::visit([&](auto& held) { std::apply(use_all, held.fields()); }, message);
}

void read_payload(std::string_view payload, Message& message) {
  each_field(message, [&](void* field, std::size_t size) {
    std::memset(field, 0, size);
    payload.remove_prefix(payload.copy(static_cast<char*>(field), size));
  });
}

}  // namespace

std::string encode(Packet packet) {
  std::string payload;
  each_field(packet.message, [&](const void* field, std::size_t size) {
    payload.append(static_cast<const char*>(field), size);
  });
  while (payload.size() > 1 && payload.back() == '\0') payload.pop_back();

  const Shape shape = shape_of(packet.message);
  const auto byte = [](std::size_t value) { return static_cast<char>(value); };
  std::string frame = {kStartV2,
                       byte(payload.size()),
                       0,
                       0,
                       byte(packet.sequence),
                       byte(packet.system),
                       byte(packet.component),
                       byte(shape.id),
                       byte(shape.id >> 8),
                       byte(shape.id >> 16)};
  frame += payload;
  return frame + checksum(frame, shape);
}

std::optional<Frame> frame_at(std::string_view bytes) {
  if (bytes.empty() || !is_start(bytes[0])) return {};
  const std::optional<Header> header = read_header(bytes);
  if (!header || bytes.size() < header->frame_bytes()) return {};
  std::optional<Message> message = blank_message(header->id);
  if (!message) return Frame{header->frame_bytes()};
  const Shape shape = shape_of(*message);
  const std::string_view summed = bytes.substr(0, header->bytes + header->payload_bytes);
  if (!header->suits(shape) ||
      bytes.substr(summed.size(), kChecksumBytes) != checksum(summed, shape))
    return {};
  read_payload(summed.substr(header->bytes), *message);
  return Frame{header->frame_bytes(), Packet{header->sequence, header->system, header->component,
                                             *message, header->is_signed()}};
}

std::vector<Packet> Decoder::feed(std::string_view bytes) {
  pending_ += bytes;
  std::vector<Packet> packets;
  std::string_view rest = pending_;
  while (!rest.empty()) {
    const std::size_t used = consume(rest, packets);
    if (used == 0) break;
    in_step_ = used > 1;
    rest.remove_prefix(used);
  }
  pending_.erase(0, pending_.size() - rest.size());
  return packets;
}

std::size_t Decoder::consume(std::string_view bytes, std::vector<Packet>& packets) {
  if (!is_start(bytes[0])) return 1;
  const std::optional<Header> header = read_header(bytes);
  if (!header) return 0;
  const std::size_t frame_bytes = header->frame_bytes();
  const std::optional<Message> message = blank_message(header->id);
  if (!message) {
    // Its checksum cannot be checked, so its length is believed only between two other frames.
    // Searching inside it instead would take a log download's contents for news.
    if (!in_step_) return 1;
    if (bytes.size() <= frame_bytes) return 0;
    return is_start(bytes[frame_bytes]) ? frame_bytes : 1;
  }

  if (!header->suits(shape_of(*message))) return 1;
  if (bytes.size() < frame_bytes) return 0;
  const std::optional<Frame> frame = frame_at(bytes);
  if (!frame || !frame->packet) return 1;
  packets.push_back(*frame->packet);
  return frame_bytes;
}

}  // namespace flotilla::mavlink
