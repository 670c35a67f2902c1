#include "app/shell/live_process.hpp"

#include <atomic>
#include <csignal>

#include "drivers/storage/files.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "messages/validate.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

std::atomic<bool> interrupt_seen = false;

void on_interrupt(int number) {
  interrupt_seen = true;
  std::signal(number, SIG_DFL);  // A second one ends the process at once, which is safe too.
}

Result<pb::MissionSpec> read_mission_spec(const std::filesystem::path& file) {
  pb::MissionSpec mission_spec;
  if (!mission_spec.ParseFromString(FLOTILLA_TRY(read_file(file))) || !validate(mission_spec)) {
    return invalid("{} is damaged; remove it to fetch it again", file.string());
  }
  return mission_spec;
}

}  // namespace

LiveProcess::LiveProcess()
    : host_(Host::Time::kReal), router_(host_), rpc_(RpcClient::attach(router_)) {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
}

LiveProcess::~LiveProcess() { host_.stop(); }

bool LiveProcess::interrupted() { return interrupt_seen; }

Result<> LiveProcess::connect(const std::string& url, const std::string& key_file) {
  std::optional<KeyFile> key;
  if (!key_file.empty()) key = FLOTILLA_TRY(read_key_file(key_file));
  url_ = url;
  const auto on_rejected = [this](const std::string& reason) {
    const std::scoped_lock lock(mutex_);
    // Boats that are out must live on, to get home by themselves.
    if (briefed_) return fmt::print(stderr, "{}\n", reason);
    if (!outcome_) outcome_ = invalid("{}", reason);
  };
  router_.add_uplink(FLOTILLA_TRY(connect_to(url, key, on_rejected)));
  return {};
}

Result<pb::MissionSpec> LiveProcess::fetch_mission_spec(const std::string& from,
                                                        const pb::SpecRequest& request,
                                                        const std::filesystem::path& cache) {
  constexpr double kRoundS = 1.5;
  std::optional<pb::MissionSpec> mission_spec;
  if (!cache.empty() && std::filesystem::exists(cache))
    mission_spec = FLOTILLA_TRY(read_mission_spec(cache));
  pb::Envelope question = envelope("", from);
  *question.mutable_spec_request() = request;
  for (int round = 0;; ++round) {
    if (auto answer = rpc_->ask(question, kRoundS)) {
      pb::MissionSpec fresh = std::move(*FLOTILLA_TRY(std::move(*answer)).mutable_mission_spec());
      if (mission_spec && mission_spec->mission_id() != fresh.mission_id()) {
        return invalid("{} holds boats of mission {}, and {} runs mission {}; use a new folder",
                       cache.parent_path().string(), mission_spec->mission_id(), url_,
                       fresh.mission_id());
      }
      if (!cache.empty()) FLOTILLA_TRY(replace_file(cache, fresh.SerializeAsString()));
      mission_spec = std::move(fresh);
    }
    if (const auto ended = outcome()) FLOTILLA_TRY(*ended);
    if (mission_spec) break;
    if (interrupted()) return failed("interrupted while waiting for {}", url_);
    if (round == 0) fmt::print("Waiting for {} at {}\n", from, url_);
  }
  const std::scoped_lock lock(mutex_);
  briefed_ = true;
  return std::move(*mission_spec);
}

void LiveProcess::end(Result<> outcome) {
  const std::scoped_lock lock(mutex_);
  if (!outcome_) outcome_ = std::move(outcome);
}

std::optional<Result<>> LiveProcess::outcome() {
  const std::scoped_lock lock(mutex_);
  return outcome_;
}

Result<> LiveProcess::run(const std::function<void()>& each_moment) {
  host_.run_until([&] {
    if (each_moment) each_moment();
    return interrupted() || outcome();
  });
  host_.stop();
  return outcome().value_or(Result<>{});
}

}  // namespace flotilla
