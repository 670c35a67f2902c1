#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "actors/runtime/rpc_client.hpp"
#include "app/shell/interrupts.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// What every program on the wall clock has: the actors' host, their router, and a way to end.
class LiveProcess {
 public:
  explicit LiveProcess(Interrupted interrupted);
  ~LiveProcess();

  const Interrupted interrupted;

  /// `key_file` may be empty on loopback.
  Result<> connect(const std::string& url, const std::string& key_file);

  /// Asks `from` until it answers, or has been silent for `patience_s`. A `cached` spec serves if
  /// there is no answer soon, or a refusal: boats that are out must run, to get home by themselves.
  /// One that comes in parts is gathered in the file `partial`, if that is given, so that not even
  /// a restart starts it over.
  Result<pb::MissionSpec> fetch_mission_spec(const std::string& from,
                                             const pb::SpecRequest& request,
                                             const std::optional<pb::MissionSpec>& cached = {},
                                             const std::filesystem::path& partial = {},
                                             double patience_s = kNever);

  /// Any thread may call it. The first outcome counts.
  void end(Result<> outcome);
  /// The outcome, if there is one yet.
  [[nodiscard]] std::optional<Result<>> outcome();
  /// Waits for `end` or an interrupt, and then stops the actors.
  Result<> run(const std::function<void()>& each_moment = {});

  Host& host() { return host_; }
  MessageRouter& router() { return router_; }
  RpcClient& rpc() { return *rpc_; }

  /// Keeps something that actors use alive until they have stopped.
  template <class T>
  T& keep(std::shared_ptr<T> owned) {
    T& kept = *owned;
    kept_.push_back(std::move(owned));
    return kept;
  }

 private:
  std::mutex mutex_;
  std::optional<Result<>> outcome_;
  std::optional<std::string> rejection_;  ///< Of its key, which ends a process with no mission.
  std::string url_;
  bool has_mission_ = false;
  std::vector<std::shared_ptr<void>> kept_;
  Host host_;
  MessageRouter router_;
  std::shared_ptr<RpcClient> rpc_;
};

}  // namespace flotilla
