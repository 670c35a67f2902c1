#include "drivers/serial/port.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <map>
#include <system_error>

#include "core/options.hpp"

namespace flotilla {
namespace {

constexpr double kLongAgoS = -std::numeric_limits<double>::infinity();

tl::unexpected<Error> last_error() { return failed("{}", std::generic_category().message(errno)); }

/// Owns a descriptor, and opens it anew after any failure.
class ReopeningPort : public Port {
 public:
  ReopeningPort(std::string address, const Clock& clock)
      : clock_(clock), address_(std::move(address)) {}
  ~ReopeningPort() override { close_descriptor(); }

  Result<std::vector<Chunk>> read() final {
    constexpr double kRetryS = 0.5;
    if (!up_ && clock_.monotonic_s() < retry_s_) return tl::unexpected(up_.error());
    if (!up_) up_ = open();
    auto chunks = in_context(address_, up_.and_then([this] { return drain(); }));
    if (!chunks) {
      close_descriptor();
      up_ = tl::unexpected(chunks.error());
      retry_s_ = clock_.monotonic_s() + kRetryS;
    }
    return chunks;
  }

  void write(std::string_view bytes) final {
    if (up_) transmit(bytes);
  }

 protected:
  /// Sets `descriptor`.
  virtual Result<> open() = 0;
  /// As read(2).
  virtual ssize_t receive(std::span<char> buffer, int& /*source*/) {
    return ::read(descriptor, buffer.data(), buffer.size());
  }
  virtual void transmit(std::string_view bytes) = 0;
  [[nodiscard]] virtual bool is_stream() const { return true; }
  [[nodiscard]] double now_s() const { return clock_.monotonic_s(); }

  int descriptor = -1;

 private:
  Result<std::vector<Chunk>> drain() {
    constexpr int kMaxReads = 512;  // A flood must not keep the caller from its other work.
    std::vector<Chunk> chunks;
    std::array<char, 4096> buffer{};
    for (int reads = 0; reads < kMaxReads; ++reads) {
      int source = 0;
      const ssize_t size = receive(buffer, source);
      if (size < 0 && (errno == EAGAIN || errno == EINTR)) break;
      if (size < 0) return last_error();
      if (size == 0 && is_stream()) return failed("the other end has gone");
      if (source >= 0) chunks.push_back({std::string(buffer.data(), size), source});
    }
    return chunks;
  }

  void close_descriptor() {
    if (descriptor >= 0) close(std::exchange(descriptor, -1));
  }

  const Clock& clock_;
  std::string address_;
  Result<> up_ = failed("not yet opened");
  double retry_s_ = kLongAgoS;
};

class SerialPort final : public ReopeningPort {
 public:
  SerialPort(const std::string& path, speed_t speed, const Clock& clock)
      : ReopeningPort(path, clock), path_(path), speed_(speed) {}

 private:
  Result<> open() override {
    descriptor = ::open(path_.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0 && errno == EACCES)
      return failed("permission denied; add this user to the group 'dialout'");
    if (descriptor < 0) return last_error();
    termios line{};
    if (tcgetattr(descriptor, &line) != 0) return failed("not a serial port");
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) return failed("already in use");
    cfmakeraw(&line);
    cfsetspeed(&line, speed_);
    line.c_cflag = (line.c_cflag | CLOCAL | CREAD) & ~(CSTOPB | CRTSCTS);
    line.c_iflag &= ~IXOFF;
    if (tcsetattr(descriptor, TCSANOW, &line) != 0) return last_error();
    return {};
  }

  void transmit(std::string_view bytes) override {
    std::ignore = ::write(descriptor, bytes.data(), bytes.size());
  }

  std::string path_;
  speed_t speed_;
};

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  bool operator==(const SocketAddress& other) const {
    return size == other.size && std::memcmp(&storage, &other.storage, size) == 0;
  }
};

class ClientPort final : public ReopeningPort {
 public:
  ClientPort(const std::string& address, const SocketAddress& server, int type, const Clock& clock)
      : ReopeningPort(address, clock), server_(server), type_(type) {}

 private:
  Result<> open() override {
    descriptor = socket(server_.storage.ss_family, type_ | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) return last_error();
    if (is_stream()) {
      // A goal that is stuck in a dead connection must be lost with it, not delivered late.
      constexpr int kGiveUpMs = 5000;
      constexpr int kOn = 1;
      setsockopt(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, &kGiveUpMs, sizeof kGiveUpMs);
      setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof kOn);
      setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &kOn, sizeof kOn);
      setsockopt(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, &kOn, sizeof kOn);
      setsockopt(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, &kOn, sizeof kOn);
    }
    if (connect(descriptor, server_.get(), server_.size) != 0 && errno != EINPROGRESS)
      return last_error();
    return {};
  }

  void transmit(std::string_view bytes) override {
    send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  [[nodiscard]] bool is_stream() const override { return type_ == SOCK_STREAM; }

  SocketAddress server_;
  int type_;
};

class ListeningPort final : public ReopeningPort {
 public:
  ListeningPort(const std::string& address, const SocketAddress& own, const Clock& clock)
      : ReopeningPort(address, clock), own_(own) {}

 private:
  struct Sender {
    SocketAddress address;
    double heard_s = kLongAgoS;
  };

  Result<> open() override {
    descriptor = socket(own_.storage.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0 || bind(descriptor, own_.get(), own_.size) != 0) return last_error();
    return {};
  }

  /// With every place taken by a recent sender, a further one is ignored.
  ssize_t receive(std::span<char> buffer, int& source) override {
    SocketAddress from;
    const ssize_t size =
        recvfrom(descriptor, buffer.data(), buffer.size(), 0, from.get(), &from.size);
    if (size < 0) return size;
    auto* place = std::ranges::find(senders_, from, &Sender::address);
    if (place == senders_.end())
      place = std::ranges::find_if(senders_, [this](const Sender& old) { return !is_recent(old); });
    source = place == senders_.end() ? -1 : static_cast<int>(place - senders_.begin());
    if (source >= 0) *place = {from, now_s()};
    return size;
  }

  void transmit(std::string_view bytes) override {
    for (Sender& sender : senders_) {
      if (!is_recent(sender)) continue;
      sendto(descriptor, bytes.data(), bytes.size(), 0, sender.address.get(), sender.address.size);
    }
  }

  [[nodiscard]] bool is_stream() const override { return false; }
  [[nodiscard]] bool is_recent(const Sender& sender) const {
    constexpr double kRememberedS = 10;
    return now_s() < sender.heard_s + kRememberedS;
  }

  SocketAddress own_;
  std::array<Sender, kMaxSources> senders_;
};

Result<speed_t> speed_of(unsigned baud) {
  static const std::map<unsigned, speed_t> kSpeeds = {
      {300, B300},       {1200, B1200},      {2400, B2400},     {4800, B4800},
      {9600, B9600},     {19200, B19200},    {38400, B38400},   {57600, B57600},
      {115200, B115200}, {230400, B230400},  {460800, B460800}, {500000, B500000},
      {921600, B921600}, {1500000, B1500000}};
  if (const auto found = kSpeeds.find(baud); found != kSpeeds.end()) return found->second;
  return invalid("{} is not a standard baud rate, such as 9600, 57600 or 115200", baud);
}

Result<SocketAddress> resolve(const std::string& host_and_port) {
  const std::size_t colon = host_and_port.rfind(':');
  if (colon == std::string::npos) return invalid("'{}' needs a :PORT", host_and_port);
  const std::string port = host_and_port.substr(colon + 1);
  FLOTILLA_TRY(check_value({.type = OptionSpec::Type::kInteger, .min = 1, .max = 65535}, port));
  std::string host = host_and_port.substr(0, colon);
  const bool is_ipv6 = host.starts_with('[') && host.ends_with(']');
  if (is_ipv6) host = host.substr(1, host.size() - 2);

  const addrinfo wanted{.ai_family = is_ipv6 ? AF_INET6 : AF_INET};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found); error != 0)
    return invalid("cannot find the host '{}': {}", host, gai_strerror(error));
  SocketAddress address{.size = found->ai_addrlen};
  std::memcpy(&address.storage, found->ai_addr, found->ai_addrlen);
  freeaddrinfo(found);
  return address;
}

}  // namespace

Result<std::unique_ptr<Port>> open_port(const std::string& address, unsigned baud,
                                        const Clock& clock) {
  if (address.starts_with('/'))
    return std::make_unique<SerialPort>(address, FLOTILLA_TRY(speed_of(baud)), clock);
  const std::size_t mark = address.find("://");
  const std::string scheme = mark == std::string::npos ? "" : address.substr(0, mark);
  if (scheme != "tcp" && scheme != "udpout" && scheme != "udpin") {
    return invalid(
        "'{}' is not a port; give a device such as /dev/ttyUSB0, tcp://HOST:PORT, "
        "udpin://HOST:PORT to listen, or udpout://HOST:PORT to send",
        address);
  }
  const SocketAddress place = FLOTILLA_TRY(resolve(address.substr(mark + 3)));
  if (scheme == "udpin") return std::make_unique<ListeningPort>(address, place, clock);
  return std::make_unique<ClientPort>(address, place, scheme == "tcp" ? SOCK_STREAM : SOCK_DGRAM,
                                      clock);
}

std::string printable(std::string_view bytes) {
  constexpr std::size_t kMaxBytes = 80;
  std::string text(bytes.substr(0, kMaxBytes));
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text;
}

}  // namespace flotilla
