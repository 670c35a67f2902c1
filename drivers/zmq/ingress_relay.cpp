#include "drivers/zmq/ingress_relay.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <sys/un.h>

#include <array>
#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <chrono>
#include <thread>

namespace flotilla {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Generic = asio::generic::stream_protocol;
using Local = asio::local::stream_protocol;
using Options = IngressRelay::Options;

constexpr std::string_view kIpc = "ipc://";
constexpr std::string_view kTcp = "tcp://";
/// A full window that yields no message for so long holds one that is over the limit.
constexpr std::chrono::seconds kStallTimeout{5};
/// Accepting fails while the process is out of descriptors.
constexpr std::chrono::milliseconds kAcceptRetry{100};

/// As in ZeroMQ, a leading '@' means Linux's abstract namespace.
Local::endpoint local_endpoint(const std::string& url) {
  std::string path = url.substr(kIpc.size());
  if (path.starts_with('@')) path[0] = '\0';
  return {path};
}

Generic::endpoint resolve(asio::io_context& context, const std::string& url) {
  if (url.starts_with(kIpc)) return local_endpoint(url);
  const std::size_t colon = url.rfind(':');
  std::string host = url.substr(kTcp.size(), colon - kTcp.size());
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  return asio::ip::tcp::resolver(context)
      .resolve(host == "*" ? "0.0.0.0" : host, url.substr(colon + 1))
      .begin()
      ->endpoint();
}

/// A planner's process must not inherit the port or a connection.
void close_on_exec(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

std::string address_of(const Generic::endpoint& peer) {
  std::array<char, NI_MAXHOST> host{};
  const bool known = peer.protocol().family() != AF_UNIX &&
                     getnameinfo(peer.data(), peer.size(), host.data(), host.size(), nullptr, 0,
                                 NI_NUMERICHOST) == 0;
  return known ? host.data() : "this machine";
}

class Connection;
using Connections = std::map<std::string, std::weak_ptr<Connection>>;

/// One peer's socket, and the inner one that stands for it. It lives while a read or write is due.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Generic::socket outer, const Options& options, Connections& connections)
      : options_(options),
        connections_(connections),
        outer_(std::move(outer)),
        inner_(outer_.get_executor()),
        stall_(outer_.get_executor()) {}

  /// Throws if the peer has gone already, or there is no descriptor to spare.
  void start() {
    close_on_exec(outer_.native_handle());
    const Generic::endpoint peer = outer_.remote_endpoint();
    traffic_.peer_address = address_of(peer);
    if (peer.protocol().family() != AF_UNIX) {
      outer_.set_option(asio::ip::tcp::no_delay(true));
      outer_.set_option(asio::socket_base::keep_alive(true));
    }
    inner_.open();
    close_on_exec(inner_.native_handle());
    inner_.bind(Local::endpoint(""));  // Linux picks a unique name.
    inner_.connect(local_endpoint(options_.inner_endpoint));
    name_ = inner_.local_endpoint().path();
    connections_[name_] = weak_from_this();
    pump_in();
    pump_out();
  }

  void credit(std::size_t bytes) {
    credited_bytes_ = std::min(credited_bytes_ + bytes, traffic_.bytes_received);
    if (stall_.cancel() > 0) pump_in();
  }

 private:
  using Buffer = std::array<char, 16 << 10>;

  void pump_in() {
    auto self = shared_from_this();
    if (traffic_.bytes_received - credited_bytes_ >= options_.window_bytes) {
      stall_.expires_after(kStallTimeout);
      return stall_.async_wait([self](error_code cancelled) {
        if (!cancelled) self->close();
      });
    }
    outer_.async_read_some(asio::buffer(incoming_), [self](error_code error, std::size_t count) {
      if (error) return self->close();
      self->traffic_.bytes_received += count;
      asio::async_write(
          self->inner_, asio::buffer(self->incoming_, count),
          [self](error_code failure, std::size_t) {
            if (!failure) self->pump_in();  // Otherwise `pump_out` ends it, once all is passed on.
          });
    });
  }

  void pump_out() {
    auto self = shared_from_this();
    inner_.async_read_some(asio::buffer(outgoing_), [self](error_code error, std::size_t count) {
      if (error) return self->close();
      self->traffic_.bytes_sent += count;
      asio::async_write(
          self->outer_, asio::buffer(self->outgoing_, count),
          [self](error_code failure, std::size_t) { failure ? self->close() : self->pump_out(); });
    });
  }

  void close() {
    if (!outer_.is_open()) return;
    connections_.erase(name_);
    error_code ignored;
    if (credited_bytes_ == 0) {
      const std::string last_bytes = options_.on_failed_handshake(traffic_);
      ::send(outer_.native_handle(), last_bytes.data(), last_bytes.size(),
             MSG_DONTWAIT | MSG_NOSIGNAL);
    }
    std::ignore = outer_.close(ignored);
    std::ignore = inner_.close(ignored);
    stall_.cancel();
  }

  const Options& options_;
  Connections& connections_;
  Generic::socket outer_;
  Local::socket inner_;
  asio::steady_timer stall_;  ///< Runs while the window is full.
  std::string name_;
  IngressRelay::FailedHandshake traffic_;
  std::size_t credited_bytes_ = 0;
  Buffer incoming_;
  Buffer outgoing_;
};

class AsioRelay final : public IngressRelay {
 public:
  /// Throws if it cannot listen.
  explicit AsioRelay(Options options) : options_(std::move(options)) {
    const Generic::endpoint endpoint = resolve(context_, options_.endpoint);
    acceptor_.open(endpoint.protocol());
    close_on_exec(acceptor_.native_handle());
    acceptor_.set_option(asio::socket_base::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  ~AsioRelay() override {
    context_.stop();
    thread_.join();
    if (options_.endpoint.starts_with(kIpc))
      unlink(local_endpoint(options_.endpoint).path().c_str());
  }

  void credit(Credits credits) override {
    asio::post(context_, [this, credits = std::move(credits)] {
      for (const auto& [name, bytes] : credits) {
        const auto found = connections_.find(name);
        if (found == connections_.end()) continue;
        if (const auto connection = found->second.lock()) connection->credit(bytes);
      }
    });
  }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code error, Generic::socket peer) {
      if (!error && start(std::move(peer))) return accept();
      retry_.expires_after(kAcceptRetry);
      retry_.async_wait([this](error_code) { accept(); });
    });
  }

  /// Returns false if descriptors have run out.
  bool start(Generic::socket peer) try {
    std::make_shared<Connection>(std::move(peer), options_, connections_)->start();
    return true;
  } catch (const boost::system::system_error& error) {
    return error.code() != asio::error::no_descriptors;
  }

  Options options_;
  Connections connections_;
  asio::io_context context_{1};
  asio::basic_socket_acceptor<Generic> acceptor_{context_};
  asio::steady_timer retry_{context_};
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<IngressRelay>> IngressRelay::open(Options options) {
  const std::string endpoint = options.endpoint;
  try {
    return std::make_unique<AsioRelay>(std::move(options));
  } catch (const boost::system::system_error& error) {
    return invalid("cannot listen on {}: {}", endpoint, error.code().message());
  }
}

std::string IngressRelay::connection_at(int inner_descriptor) {
  Local::endpoint peer;
  socklen_t size = peer.capacity();
  if (getpeername(inner_descriptor, peer.data(), &size) != 0 || peer.data()->sa_family != AF_UNIX)
    return {};
  peer.resize(size);
  return peer.path();
}

}  // namespace flotilla
