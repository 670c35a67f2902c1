#include "drivers/zmq/socket_thread.hpp"

#include <arpa/inet.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/options.hpp"

namespace flotilla {

SocketThread::SocketThread() : wakeup_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {}

SocketThread::~SocketThread() { ::close(wakeup_); }

void SocketThread::listen(Receiver receiver) {
  thread_ = std::thread([this, receiver = std::move(receiver)] { run(receiver); });
}

void SocketThread::send(const std::string& connection, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  if (queue_.size() >= kMaxQueuedPackets) return;
  queue_.emplace_back(connection, std::move(bytes));
  if (queue_.size() == 1) signal();
}

void SocketThread::close() {
  closing_ = true;
  signal();
  if (thread_.joinable()) thread_.join();
}

void SocketThread::signal() const { eventfd_write(wakeup_, 1); }

zmq::socket_t SocketThread::make_socket(zmq::socket_type type) {
  constexpr int kLingerMs = 200;
  zmq::socket_t socket(context_, type);
  socket.set(zmq::sockopt::linger, kLingerMs);
  socket.set(zmq::sockopt::sndhwm, kMaxQueuedPackets / 5);
  socket.set(zmq::sockopt::rcvhwm, kMaxQueuedPackets / 50);
  return socket;
}

void SocketThread::run(const Receiver& receiver) {
  constexpr long kPollMs = 250;
  std::vector<std::pair<std::string, std::string>> outgoing;
  std::vector<zmq_pollitem_t> items;
  for (bool last = false; !last;) {
    items = {{nullptr, wakeup_, ZMQ_POLLIN, 0}};
    for (zmq::socket_t* socket : sockets()) items.push_back({socket->handle(), 0, ZMQ_POLLIN, 0});
    zmq_poll(items.data(), static_cast<int>(items.size()), kPollMs);
    eventfd_t signals = 0;
    if (items[0].revents != 0) eventfd_read(wakeup_, &signals);
    last = closing_;
    {
      const std::scoped_lock lock(mutex_);
      outgoing.swap(queue_);
    }
    try {
      for (const auto& [connection, bytes] : outgoing) transmit(connection, bytes);
      if (!last) serve(receiver);
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
    outgoing.clear();
  }
}

Result<std::string> endpoint_of(const std::string& url, bool has_keys, const char* key_flag) {
  if (url.starts_with("ipc://")) return url;
  const std::string_view scheme = "tcp://";
  const std::size_t colon = url.rfind(':');
  const auto port = parse_number(std::string_view(url).substr(colon + 1));
  if (!url.starts_with(scheme) || colon <= scheme.size() || !port || *port < 1 || *port > 65535) {
    return invalid("'{}' is not an address; write tcp://HOST:PORT or ipc://PATH", url);
  }
  std::string host = url.substr(scheme.size(), colon - scheme.size());
  if (host == "localhost") host = "127.0.0.1";
  in_addr address{};
  const bool loopback = host == "[::1]" || (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
                                            ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
  if (!loopback && !has_keys) {
    return invalid(
        "{} is not a loopback address, so it needs CURVE keys: see `flotilla keygen` and {}", url,
        key_flag);
  }
  return fmt::format("tcp://{}:{}", host, *port);
}

}  // namespace flotilla
