#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>
#include <zmq.hpp>

#include "core/result.hpp"
#include "core/transport.hpp"

namespace flotilla {

/// The one thread that may touch a transport's sockets, and the queue of packets for it to send.
/// A subclass must `close` in its destructor.
class SocketThread : public Transport {
 public:
  SocketThread();
  ~SocketThread() override;

  void listen(Receiver receiver) final;
  void send(const std::string& connection, std::string bytes) final;
  void close() final;

 protected:
  static constexpr int kMaxQueuedPackets = 100'000;

  /// A socket with bounded queues, that never holds up an exit.
  zmq::socket_t make_socket(zmq::socket_type type);

  virtual std::vector<zmq::socket_t*> sockets() = 0;
  /// Takes in what is waiting, without blocking. Called at least a few times a second.
  virtual void serve(const Receiver& receiver) = 0;
  virtual void transmit(const std::string& connection, const std::string& bytes) = 0;

 private:
  void run(const Receiver& receiver);
  void signal() const;

  zmq::context_t context_;
  int wakeup_;
  std::mutex mutex_;
  std::vector<std::pair<std::string, std::string>> queue_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

/// The URL as ZeroMQ wants it. Without keys it must be on this machine.
Result<std::string> endpoint_of(const std::string& url, bool has_keys, const char* key_flag);

}  // namespace flotilla
