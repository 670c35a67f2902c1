#include <chrono>
#include <cstring>
#include <zmq_addon.hpp>

#include "drivers/zmq/socket_thread.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "drivers/zmq/zmtp.hpp"

namespace flotilla {
namespace {

using std::chrono::seconds;
using std::chrono::steady_clock;

class ZmqClient final : public SocketThread {
 public:
  ZmqClient(std::string endpoint, std::optional<KeyFile> key,
            std::function<void(const std::string&)> on_rejected)
      : endpoint_(std::move(endpoint)),
        key_(std::move(key)),
        on_rejected_(std::move(on_rejected)) {}
  ~ZmqClient() override { close(); }

  Result<> connect() {
    dealer_ = make_socket(zmq::socket_type::dealer);
    dealer_.set(zmq::sockopt::immediate, true);  // Stale packets must not pile up for a reconnect.
    dealer_.set(zmq::sockopt::maxmsgsize, std::int64_t{kMaxPacketToClientBytes});
    dealer_.set(zmq::sockopt::ipv6, endpoint_.find('[') != std::string::npos);
    if (key_) {
      dealer_.set(zmq::sockopt::curve_serverkey, key_->server_key);
      dealer_.set(zmq::sockopt::curve_publickey, key_->public_key);
      dealer_.set(zmq::sockopt::curve_secretkey, key_->secret_key);
    }
    const std::string events = fmt::format("inproc://events-{}", ++generation_);
    zmq_socket_monitor(dealer_.handle(), events.c_str(),
                       ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL);
    monitor_ = make_socket(zmq::socket_type::pair);
    monitor_.connect(events);
    unanswered_since_.reset();
    if (zmq_connect(dealer_.handle(), endpoint_.c_str()) != 0) {
      return invalid("cannot connect to {}: {}", endpoint_, zmq_strerror(zmq_errno()));
    }
    return {};
  }

 private:
  static constexpr seconds kFirstPatience{8};
  static constexpr seconds kLongestPatience{64};

  std::vector<zmq::socket_t*> sockets() override { return {&dealer_, &monitor_}; }

  void serve(const Receiver& receiver) override {
    constexpr int kBatch = 256;
    zmq::message_t packet;
    for (int i = 0; i < kBatch && dealer_.recv(packet, zmq::recv_flags::dontwait); ++i) {
      unanswered_since_.reset();
      patience_ = kFirstPatience;
      receiver({}, packet.to_string());
    }
    report_rejection();
    // A dead TCP connection can look healthy for minutes, and a DEALER that was once turned down
    // never tries again. The patience grows, as a large packet may be slow to come.
    if (unanswered_since_ && steady_clock::now() > *unanswered_since_ + patience_) {
      patience_ = std::min(2 * patience_, kLongestPatience);
      dealer_.set(zmq::sockopt::linger, 0);
      zmq_socket_monitor(dealer_.handle(), nullptr, 0);
      std::ignore = connect();  // The same endpoint was accepted before.
    }
  }

  void report_rejection() {
    std::vector<zmq::message_t> frames;
    if (!zmq::recv_multipart(monitor_, std::back_inserter(frames), zmq::recv_flags::dontwait))
      return;
    std::uint16_t event = 0;
    std::uint32_t status = 0;
    std::memcpy(&event, frames[0].data(), sizeof event);
    std::memcpy(&status, frames[0].data<char>() + sizeof event, sizeof status);
    const char* cause = "the handshake: both ends must use keys, or neither";
    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
      cause = status == zmtp::kStatusWrongServerKey
                  ? "the handshake: the key file was made for another coordinator key; use one "
                    "from that coordinator's --keys folder"
                  : "the key: it is not on the allow-list";
    }
    if (on_rejected_) on_rejected_(fmt::format("{} refused {}", endpoint_, cause));
  }

  void transmit(const std::string& /*connection*/, const std::string& bytes) override {
    if (!unanswered_since_) unanswered_since_ = steady_clock::now();
    std::ignore = dealer_.send(zmq::buffer(bytes), zmq::send_flags::dontwait);
  }

  std::string endpoint_;
  std::optional<KeyFile> key_;
  std::function<void(const std::string&)> on_rejected_;
  zmq::socket_t monitor_;
  zmq::socket_t dealer_;
  int generation_ = 0;
  std::optional<steady_clock::time_point> unanswered_since_;
  seconds patience_ = kFirstPatience;
};

}  // namespace

Result<std::shared_ptr<Transport>> connect_to(const std::string& url,
                                              const std::optional<KeyFile>& key,
                                              std::function<void(const std::string&)> on_rejected) {
  const std::string endpoint = FLOTILLA_TRY(endpoint_of(url, key.has_value(), "--key"));
  auto client = std::make_shared<ZmqClient>(endpoint, key, std::move(on_rejected));
  FLOTILLA_TRY(client->connect());
  return client;
}

}  // namespace flotilla
