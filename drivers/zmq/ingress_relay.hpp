#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/result.hpp"

namespace flotilla {

/// Accepts a server's connections, and passes their bytes to ZeroMQ under flow control.
///
/// ZeroMQ buffers a multipart message whole, and no option bounds the number of its frames. So each
/// connection may run only a window ahead of the whole messages that have come out of ZeroMQ.
class IngressRelay {
 public:
  /// A connection that ended before any message came of it.
  struct FailedHandshake {
    std::string peer_address;
    std::size_t bytes_received = 0;
    std::size_t bytes_sent = 0;
  };

  struct Options {
    std::string endpoint;        ///< tcp://HOST:PORT or ipc://PATH, where peers connect.
    std::string inner_endpoint;  ///< ipc://..., where ZeroMQ listens.
    std::size_t window_bytes = 0;
    /// Runs on the relay's thread. What it returns is sent to the peer as its last bytes.
    std::function<std::string(const FailedHandshake&)> on_failed_handshake;
  };

  /// Bytes on the wire, by the name that `connection_at` gives.
  using Credits = std::map<std::string, std::size_t>;

  static Result<std::unique_ptr<IngressRelay>> open(Options options);
  virtual ~IngressRelay() = default;

  /// Names the connection of which ZeroMQ holds that descriptor. Empty if it has closed.
  static std::string connection_at(int inner_descriptor);
  /// Opens each connection's window by what has been taken from it. Any thread may call it.
  virtual void credit(Credits credits) = 0;
};

}  // namespace flotilla
