#include <chrono>
#include <mutex>
#include <vector>

#include "core/text.hpp"
#include "drivers/zmq/zmq_transport.hpp"

namespace flotilla {
namespace {

using std::chrono::steady_clock;

/// Stays connected to every server. It sends to the one that answered last, or to all of them
/// while that one is silent: only the coordinator that leads answers.
class FailoverTransport final : public Transport {
 public:
  explicit FailoverTransport(std::vector<std::shared_ptr<Transport>> servers)
      : servers_(std::move(servers)) {}
  ~FailoverTransport() override { close(); }

  void listen(Receiver receiver) override {
    for (const auto& server : servers_) {
      server->listen([this, receiver, from = server.get()](Sender sender, std::string bytes) {
        note_answer(from);
        receiver(std::move(sender), std::move(bytes));
      });
    }
  }

  void send(const std::string& connection, std::string bytes) override {
    if (Transport* leader = leader_if_answering())
      return leader->send(connection, std::move(bytes));
    for (const auto& server : servers_) server->send(connection, bytes);
  }

  void close() override {
    for (const auto& server : servers_) server->close();
  }

 private:
  static constexpr std::chrono::seconds kPatience{1};

  void note_answer(Transport* server) {
    const std::scoped_lock lock(mutex_);
    leader_ = server;
    unanswered_since_.reset();
  }

  Transport* leader_if_answering() {
    const steady_clock::time_point now = steady_clock::now();
    const std::scoped_lock lock(mutex_);
    if (!unanswered_since_) unanswered_since_ = now;
    return now < *unanswered_since_ + kPatience ? leader_ : nullptr;
  }

  std::vector<std::shared_ptr<Transport>> servers_;
  std::mutex mutex_;
  Transport* leader_ = nullptr;
  std::optional<steady_clock::time_point> unanswered_since_;
};

}  // namespace

Result<std::shared_ptr<Transport>> connect_to_any(
    const std::string& urls, const std::optional<KeyFile>& key,
    const std::function<void(const std::string&)>& on_rejected) {
  constexpr std::size_t kMaxServers = 8;
  std::vector<std::shared_ptr<Transport>> servers;
  for (const std::string_view url : split(urls, ',')) {
    if (servers.size() == kMaxServers) return invalid("give at most {} addresses", kMaxServers);
    servers.push_back(FLOTILLA_TRY(connect_to(std::string(url), key, on_rejected)));
  }
  if (servers.size() == 1) return servers.front();
  return std::make_shared<FailoverTransport>(std::move(servers));
}

}  // namespace flotilla
