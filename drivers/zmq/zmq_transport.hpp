#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/transport.hpp"
#include "drivers/zmq/keys.hpp"

namespace flotilla {

/// A server drops the connection that sends a larger packet, in one frame or in many.
inline constexpr int kMaxPacketToServerBytes = 1 << 20;
inline constexpr int kMaxPacketToClientBytes = 1 << 30;  ///< A mission spec may hold rasters.
/// For each connection. Packets beyond it are dropped.
inline constexpr int kMaxPacketsPerSecond = 100'000;

/// A ROUTER on `tcp://HOST:PORT` or `ipc://PATH`. With no keys it serves only this machine.
Result<std::shared_ptr<Transport>> listen_on(const std::string& url,
                                             const std::optional<KeyFolder>& keys);

/// A DEALER that keeps trying, whether or not the server is there yet.
/// `on_rejected` is told, on the transport's thread, when the server turns the key down.
Result<std::shared_ptr<Transport>> connect_to(
    const std::string& url, const std::optional<KeyFile>& key,
    std::function<void(const std::string&)> on_rejected = {});

/// The same, for one URL or for several with commas between: a coordinator and its standbys.
Result<std::shared_ptr<Transport>> connect_to_any(
    const std::string& urls, const std::optional<KeyFile>& key,
    const std::function<void(const std::string&)>& on_rejected);

}  // namespace flotilla
