#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <random>
#include <unordered_map>
#include <zmq_addon.hpp>

#include "drivers/zmq/ingress_relay.hpp"
#include "drivers/zmq/socket_thread.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "drivers/zmq/zmtp.hpp"

namespace flotilla {
namespace {

/// Clears away a dead server's socket, but never a user's file or a live server's socket.
Result<> claim_path(const std::string& path) {
  if (!std::filesystem::exists(path)) return {};
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM, 0);
  const bool answers = connect(probe, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  ::close(probe);
  if (!answers && std::filesystem::is_socket(path) && unlink(path.c_str()) == 0) return {};
  return invalid("cannot listen on ipc://{}: the path is already in use", path);
}

/// Logs why, and tells a peer with the wrong server key so: ZeroMQ would only hang up on it.
std::string explain(const IngressRelay::FailedHandshake& failure, bool has_keys) {
  // Either end may hang up on reading the other's greeting, before it has sent all of its own.
  if (failure.bytes_sent > zmtp::kGreetingBytes ||
      std::max(failure.bytes_sent, failure.bytes_received) < zmtp::kGreetingBytes)
    return {};
  if (has_keys && failure.bytes_received == zmtp::kGreetingBytes + zmtp::kHelloBytes) {
    spdlog::warn("refused a peer at {}: its key file was made for another coordinator key",
                 failure.peer_address);
    return zmtp::error_command(zmtp::kStatusWrongServerKey);
  }
  spdlog::warn("refused a peer at {}: both ends must use keys, or neither", failure.peer_address);
  // ZeroMQ may hang up before it has named its own mechanism, and then the peer cannot tell why.
  return zmtp::greeting(has_keys ? "CURVE" : "NULL").substr(failure.bytes_sent);
}

// ZMQ_HEARTBEAT_IVL stays off: on a ROUTER with a full queue it aborts the process. The ROUTER
// picks the routing ids, so that no peer can take another's packets.
class ZmqServer final : public SocketThread {
 public:
  ZmqServer(std::optional<KeyFolder> keys, AllowList allowed)
      : keys_(std::move(keys)), allowed_(std::move(allowed)) {}
  ~ZmqServer() override { close(); }

  Result<> bind(const std::string& endpoint) {
    // Without a ZAP handler CURVE admits any key. With no keys, ZAP still shuts out the old
    // unversioned protocol, which a web page could speak to a loopback port.
    constexpr int kZapEnforceDomain = 93;
    const int enforce = 1;
    zap_.bind("inproc://zeromq.zap.01");
    router_.set(zmq::sockopt::zap_domain, "flotilla");
    zmq_setsockopt(router_.handle(), kZapEnforceDomain, &enforce, sizeof enforce);
    router_.set(zmq::sockopt::maxmsgsize, std::int64_t{kMaxPacketToServerBytes});
    const pid_t relay_process = getpid();  // Nobody else may reach the inner endpoint.
    zmq_setsockopt(router_.handle(), ZMQ_IPC_FILTER_PID, &relay_process, sizeof relay_process);
    if (keys_) {
      router_.set(zmq::sockopt::curve_server, true);
      router_.set(zmq::sockopt::curve_secretkey, FLOTILLA_TRY(keys_->server_key()).secret_key);
    }
    std::random_device entropy;
    const std::string inner = fmt::format("ipc://@flotilla-{:08x}{:08x}", entropy(), entropy());
    router_.bind(inner);
    relay_ = FLOTILLA_TRY(IngressRelay::open(
        {endpoint, inner, kWindowBytes, [has_keys = keys_.has_value()](const auto& failure) {
           return explain(failure, has_keys);
         }}));
    return {};
  }

 private:
  /// The largest packet, with room for the handshake.
  static constexpr std::size_t kWindowBytes = kMaxPacketToServerBytes + (64 << 10);

  /// What is known of a connection in the current second.
  struct Traffic {
    std::string relay_name;
    int packets = 0;
  };

  std::vector<zmq::socket_t*> sockets() override { return {&router_, &zap_}; }

  void serve(const Receiver& receiver) override {
    constexpr int kBatch = 256;  // Then it is the outgoing queue's turn.
    if (const auto now = std::chrono::steady_clock::now(); now >= next_second_) {
      next_second_ = now + std::chrono::seconds(1);
      traffic_.clear();
      reload_allow_list();
    }
    answer_handshake();
    IngressRelay::Credits credits;
    std::vector<zmq::message_t> frames;
    for (int i = 0; i < kBatch; ++i, frames.clear()) {
      if (!zmq::recv_multipart(router_, std::back_inserter(frames), zmq::recv_flags::dontwait))
        break;
      Traffic& traffic = traffic_[frames[0].to_string()];
      if (++traffic.packets == 1)
        traffic.relay_name = IngressRelay::connection_at(frames[1].get(ZMQ_SRCFD));
      for (std::size_t frame = 1; frame < frames.size(); ++frame)
        credits[traffic.relay_name] += zmtp::frame_bytes(frames[frame].size(), keys_.has_value());
      if (frames.size() == 2 && traffic.packets <= kMaxPacketsPerSecond)
        deliver(frames[0], frames[1], receiver);
    }
    if (!credits.empty()) relay_->credit(std::move(credits));
  }

  void deliver(const zmq::message_t& connection, zmq::message_t& packet, const Receiver& receiver) {
    Sender sender;
    if (keys_) {
      const char* key = zmq_msg_gets(packet.handle(), "User-Id");
      const auto listed = allowed_.find(key == nullptr ? "" : key);
      if (listed == allowed_.end()) return;
      sender = listed->second;
    }
    sender.connection = connection.to_string();
    receiver(std::move(sender), packet.to_string());
  }

  void transmit(const std::string& connection, const std::string& bytes) override {
    if (router_.send(zmq::buffer(connection),
                     zmq::send_flags::sndmore | zmq::send_flags::dontwait)) {
      std::ignore = router_.send(zmq::buffer(bytes), zmq::send_flags::dontwait);
    }
  }

  /// A list that is mid-edit or mistyped must not drop the fleet, so the last good one stands.
  void reload_allow_list() {
    if (!keys_) return;
    auto list = keys_->allow_list();
    if (list) allowed_ = std::move(*list);
    const std::string problem = list ? "" : list.error().message;
    if (std::exchange(list_problem_, problem) != problem && !list) {
      spdlog::warn("{}; the last good list still holds", problem);
    }
  }

  /// ZeroMQ RFC 27: version, request id, domain, address, identity, mechanism, client key.
  void answer_handshake() {
    std::vector<zmq::message_t> request;
    if (!zmq::recv_multipart(zap_, std::back_inserter(request), zmq::recv_flags::dontwait)) return;
    std::array<char, 41> key{};
    if (request.size() == 7 && request[6].size() == 32)
      zmq_z85_encode(key.data(), request[6].data<std::uint8_t>(), 32);
    const bool admitted = !keys_ || allowed_.contains(key.data());
    if (!admitted) spdlog::warn("refused the key {}: it is not on the allow-list", key.data());
    const std::string status = admitted ? "200" : std::to_string(zmtp::kStatusKeyNotListed);
    const std::array<std::string, 6> reply = {
        "1.0", request.at(1).to_string(), status, "", key.data(), ""};
    for (const std::string& frame : reply) {
      zap_.send(zmq::buffer(frame),
                &frame == &reply.back() ? zmq::send_flags::none : zmq::send_flags::sndmore);
    }
  }

  std::optional<KeyFolder> keys_;
  AllowList allowed_;
  std::string list_problem_;
  zmq::socket_t zap_ = make_socket(zmq::socket_type::rep);
  zmq::socket_t router_ = make_socket(zmq::socket_type::router);
  std::chrono::steady_clock::time_point next_second_;
  std::unordered_map<std::string, Traffic> traffic_;
  std::unique_ptr<IngressRelay> relay_;
};

}  // namespace

Result<std::shared_ptr<Transport>> listen_on(const std::string& url,
                                             const std::optional<KeyFolder>& keys) {
  const std::string endpoint = FLOTILLA_TRY(endpoint_of(url, keys.has_value(), "--keys"));
  if (endpoint.starts_with("ipc://")) FLOTILLA_TRY(claim_path(endpoint.substr(6)));
  auto server =
      std::make_shared<ZmqServer>(keys, keys ? FLOTILLA_TRY(keys->allow_list()) : AllowList{});
  FLOTILLA_TRY(server->bind(endpoint));
  return server;
}

}  // namespace flotilla
