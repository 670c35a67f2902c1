#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/clock.hpp"
#include "core/result.hpp"

namespace flotilla {

struct Chunk {
  std::string bytes;
  int source = 0;  ///< Tells the senders to a UDP port apart. Below `Port::kMaxSources`.
};

/// A line to a device that may be unplugged at any time. No call blocks.
class Port {
 public:
  static constexpr int kMaxSources = 8;

  virtual ~Port() = default;

  /// What has arrived. An error says why the line is down; later calls try to bring it back.
  virtual Result<std::vector<Chunk>> read() = 0;
  /// What cannot go at once is dropped.
  virtual void write(std::string_view bytes) = 0;
};

/// `address` is a serial device's path, used at `baud` and 8N1, or one of `tcp://HOST:PORT`,
/// `udpout://HOST:PORT` and `udpin://HOST:PORT`, which listens and answers whoever has spoken
/// lately. Only a bad address is an error: the device need not be there yet.
Result<std::unique_ptr<Port>> open_port(const std::string& address, unsigned baud,
                                        const Clock& clock);

/// A device's bytes, made safe to print.
std::string printable(std::string_view bytes);

}  // namespace flotilla
