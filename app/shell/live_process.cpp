#include "app/shell/live_process.hpp"

#include <sys/resource.h>

#include "app/shell/log.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "messages/wire/spec_parts.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {

LiveProcess::LiveProcess(Interrupted interrupted)
    : interrupted(std::move(interrupted)),
      host_(Host::Time::kReal),
      router_(host_),
      rpc_(RpcClient::attach(router_)) {
  // A server holds three descriptors for each connection, and the usual soft limit is 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    constexpr rlim_t kEnough = 1 << 17;
    files.rlim_cur = std::max(files.rlim_cur, std::min(files.rlim_max, kEnough));
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

LiveProcess::~LiveProcess() { host_.stop(); }

Result<> LiveProcess::connect(const std::string& url, const std::string& key_file) {
  std::optional<KeyFile> key;
  if (!key_file.empty()) key = FLOTILLA_TRY(read_key_file(key_file));
  url_ = url;
  const auto on_rejected = [this](const std::string& reason) {
    const std::scoped_lock lock(mutex_);
    // Boats that are out must live on, to get home by themselves.
    if (has_mission_) return log_warning(reason);
    rejection_ = reason;
  };
  router_.add_uplink(FLOTILLA_TRY(connect_to_any(url, key, on_rejected)));
  return {};
}

Result<pb::MissionSpec> LiveProcess::fetch_mission_spec(
    const std::string& from, const pb::SpecRequest& request,
    const std::optional<pb::MissionSpec>& cached, const std::filesystem::path& partial,
    double patience_s) {
  constexpr double kRoundS = 1.5;
  constexpr double kPartRoundS = 5;
  const auto set_has_mission = [this] {
    const std::scoped_lock lock(mutex_);
    has_mission_ = true;
    if (const auto rejection = std::exchange(rejection_, std::nullopt)) log_warning(*rejection);
  };
  if (cached) set_has_mission();
  pb::Envelope question = envelope("", from);
  *question.mutable_spec_request() = request;
  if (cached) question.mutable_spec_request()->set_mission(cached->mission_id());
  pb::SpecPart gathered;
  if (!gathered.ParseFromString(read_file(partial).value_or(""))) gathered.Clear();
  bool has_had_part = false;
  double answered_s = host_.clock().monotonic_s();
  for (int round = 0;; ++round) {
    question.mutable_spec_request()->clear_offset();
    if (!gathered.data().empty())
      question.mutable_spec_request()->set_offset(gathered.data().size());
    auto answer =
        has_had_part ? rpc_->ask(question, kPartRoundS, kPartRoundS) : rpc_->ask(question, kRoundS);
    if (answer && *answer && (*answer)->has_spec_part()) {
      answered_s = host_.clock().monotonic_s();
      auto whole = FLOTILLA_TRY(gather((*answer)->spec_part(), gathered));
      if (!partial.empty()) FLOTILLA_TRY(replace_file(partial, gathered.SerializeAsString()));
      if (!whole && !std::exchange(has_had_part, true))
        log_info(fmt::format("Receiving the mission: {} of {} bytes", gathered.data().size(),
                             gathered.size()));
      if (!whole && !interrupted()) continue;
      if (!whole) return failed("interrupted while receiving the mission");
      *(*answer)->mutable_mission_spec() = std::move(*whole);
    }
    if (answer && *answer) {
      set_has_mission();
      return std::move(*(*answer)->mutable_mission_spec());
    }
    if (answer && !cached) return tl::unexpected(answer->error());
    if (answer) log_warning(answer->error().message);
    if (cached) return *cached;
    if (const auto ended = outcome()) FLOTILLA_TRY(*ended);
    if (interrupted()) return failed("interrupted while waiting for {}", url_);
    if (host_.clock().monotonic_s() > answered_s + patience_s)
      return failed("{} does not answer; start `flotilla serve`, and check the radio and the key",
                    url_);
    if (round == 0 && patience_s == kNever)
      log_info(fmt::format("Waiting for {} at {}", from, url_));
  }
}

void LiveProcess::end(Result<> outcome) {
  const std::scoped_lock lock(mutex_);
  if (!outcome_) outcome_ = std::move(outcome);
}

std::optional<Result<>> LiveProcess::outcome() {
  const std::scoped_lock lock(mutex_);
  if (rejection_) return invalid("{}", *rejection_);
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
