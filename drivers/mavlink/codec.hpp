#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/mavlink/messages.hpp"

namespace flotilla::mavlink {

struct Packet {
  std::uint8_t sequence = 0;
  std::uint8_t system = 0;
  std::uint8_t component = 0;
  Message message;
  bool is_signed = false;  ///< As it was received.
};

/// An unsigned MAVLink 2 frame, without its payload's trailing zeros.
std::string encode(Packet packet);

inline constexpr std::size_t kMaxFrameBytes = 280;

struct Frame {
  std::size_t bytes = 0;
  std::optional<Packet> packet =
      {};  ///< Nothing for a message outside `Message`, which is unchecked.
};

/// The frame that the bytes begin with, unless it is cut short or damaged.
std::optional<Frame> frame_at(std::string_view bytes);

/// Finds MAVLink 1 and 2 frames in a stream, however it is cut up and whatever noise it holds.
/// Signatures are passed over unchecked. It keeps at most one frame's bytes between calls.
class Decoder {
 public:
  /// The packets that these bytes complete. Messages outside `Message` are left out.
  std::vector<Packet> feed(std::string_view bytes);

 private:
  /// How many bytes at the front are dealt with; zero if it takes more to tell.
  std::size_t consume(std::string_view bytes, std::vector<Packet>& packets);

  std::string pending_;
  bool in_step_ = false;  ///< The pending bytes begin where a frame ended.
};

}  // namespace flotilla::mavlink
