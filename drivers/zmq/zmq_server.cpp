#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <unordered_map>
#include <zmq_addon.hpp>

#include "drivers/zmq/socket_thread.hpp"
#include "drivers/zmq/zmq_transport.hpp"

namespace flotilla {
namespace {

/// ZeroMQ deletes whatever is at an ipc path, be it a user's file or another server's socket.
Result<> check_path_is_free(const std::string& path) {
  if (!std::filesystem::exists(path)) return {};
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM, 0);
  const bool answers = connect(probe, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  ::close(probe);
  if (!answers && std::filesystem::is_socket(path)) return {};
  return invalid("cannot listen on ipc://{}: the path is already in use", path);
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
    router_.set(zmq::sockopt::ipv6, endpoint.find('[') != std::string::npos);
    router_.set(zmq::sockopt::tcp_keepalive, 1);
    if (keys_) {
      router_.set(zmq::sockopt::curve_server, true);
      router_.set(zmq::sockopt::curve_secretkey, FLOTILLA_TRY(keys_->server_key()).secret_key);
    }
    if (zmq_bind(router_.handle(), endpoint.c_str()) != 0) {
      return invalid("cannot listen on {}: {}", endpoint, zmq_strerror(zmq_errno()));
    }
    return {};
  }

 private:
  std::vector<zmq::socket_t*> sockets() override { return {&router_, &zap_}; }

  void serve(const Receiver& receiver) override {
    constexpr int kBatch = 256;  // Then it is the outgoing queue's turn.
    if (const auto now = std::chrono::steady_clock::now(); now >= next_second_) {
      next_second_ = now + std::chrono::seconds(1);
      packets_this_second_.clear();
      reload_allow_list();
    }
    answer_handshake();
    std::vector<zmq::message_t> frames;
    for (int i = 0; i < kBatch; ++i, frames.clear()) {
      if (!zmq::recv_multipart(router_, std::back_inserter(frames), zmq::recv_flags::dontwait))
        break;
      if (frames.size() != 2) continue;
      Sender sender;
      if (keys_) {
        const char* key = zmq_msg_gets(frames[1].handle(), "User-Id");
        const auto listed = allowed_.find(key == nullptr ? "" : key);
        if (listed == allowed_.end()) continue;
        sender = listed->second;
      }
      sender.connection = frames[0].to_string();
      if (++packets_this_second_[sender.connection] > kMaxPacketsPerSecond) continue;
      receiver(std::move(sender), frames[1].to_string());
    }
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
      fmt::print(stderr, "flotilla: {}; the last good list still holds\n", problem);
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
    const std::array<std::string, 6> reply = {
        "1.0", request.at(1).to_string(), admitted ? "200" : "400", "", key.data(), ""};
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
  std::unordered_map<std::string, int> packets_this_second_;
};

}  // namespace

Result<std::shared_ptr<Transport>> listen_on(const std::string& url,
                                             const std::optional<KeyFolder>& keys) {
  const std::string endpoint = FLOTILLA_TRY(endpoint_of(url, keys.has_value(), "--keys"));
  if (endpoint.starts_with("ipc://")) FLOTILLA_TRY(check_path_is_free(endpoint.substr(6)));
  auto server =
      std::make_shared<ZmqServer>(keys, keys ? FLOTILLA_TRY(keys->allow_list()) : AllowList{});
  FLOTILLA_TRY(server->bind(endpoint));
  return server;
}

}  // namespace flotilla
