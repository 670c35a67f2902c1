#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/result.hpp"

/// Facts of ZeroMQ's wire protocol, from RFC 37 (ZMTP 3.1) and RFC 26 (CurveZMQ).
namespace flotilla::zmtp {

inline constexpr std::size_t kGreetingBytes = 64;
/// A CURVE client's first command, with its frame's head. Only the right server key opens it.
inline constexpr std::size_t kHelloBytes = 202;

/// ZeroMQ shows a client the status in an ERROR command if it is 300, 400 or 500.
inline constexpr int kStatusKeyNotListed = 400;
inline constexpr int kStatusWrongServerKey = 500;

/// What a frame with that payload takes on the wire.
constexpr std::size_t frame_bytes(std::size_t payload_bytes, bool encrypted) {
  constexpr std::size_t kCurveBytes = 33;  // The command's name, a nonce, a MAC and the flags.
  const std::size_t body_bytes = payload_bytes + (encrypted ? kCurveBytes : 0);
  return body_bytes + (body_bytes > 255 ? 9 : 2);
}

/// That of version 3.1, for the mechanism NULL or CURVE.
inline std::string greeting(std::string_view mechanism) {
  std::string bytes = std::string("\xFF\0\0\0\0\0\0\0\0\x7F\3\1", 12).append(mechanism);
  bytes.resize(kGreetingBytes);
  return bytes;
}

inline std::string error_command(int status) { return fmt::format("\4\12\5ERROR\3{}", status); }

}  // namespace flotilla::zmtp
