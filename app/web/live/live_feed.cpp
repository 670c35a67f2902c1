#include "app/web/live/live_feed.hpp"

#include "app/web/data/page_json.hpp"

namespace flotilla::web {
namespace {

using namespace std::chrono_literals;

/// A status, and a read of the store, both cost in proportion to the fleet.
Instant fresh_until(int boats) { return std::chrono::steady_clock::now() + 200ms + boats * 700us; }

pb::Record without_history(const pb::Record& record) {
  pb::Record light;
  *light.mutable_state() = record.state();
  *light.mutable_members() = record.members();
  return light;
}

}  // namespace

StatusFeed::Answer StatusFeed::ask(const pb::Command& command) {
  constexpr double kTimeoutS = 3;
  if (rpc_ == nullptr) return failed("the coordinator has stopped");
  pb::Status status = FLOTILLA_TRY(rpc_->command(command, kTimeoutS));
  fresh_until_ = fresh_until(status.boats_size());
  std::string json = fleet_json(status, *scenario_);
  auto snapshot = std::make_shared<const Snapshot>(Snapshot{std::move(status), std::move(json)});
  // A note is for the one who gave the command.
  if (snapshot->status.note().empty())
    latest_ = snapshot;
  else
    fresh_until_ = {};
  return snapshot;
}

StatusFeed::Answer StatusFeed::latest() {
  const std::scoped_lock lock(mutex_);
  if (std::chrono::steady_clock::now() < fresh_until_) return latest_;
  // A failure is shared too, or each caller in the queue would wait out a timeout of its own.
  latest_ = ask({});
  if (!latest_) fresh_until_ = fresh_until(0);
  return latest_;
}

StatusFeed::Answer StatusFeed::command(const pb::Command& command) {
  if (command.verb() == pb::Command::STATUS) return latest();
  const std::scoped_lock lock(mutex_);
  return ask(command);
}

void StatusFeed::close() {
  const std::scoped_lock lock(mutex_);
  rpc_ = nullptr;
  fresh_until_ = {};
}

Result<pb::Record> RecordReader::next() {
  const std::scoped_lock lock(mutex_);
  if (database_) return database_->read_after(cursor_);
  return std::exchange(rest_, without_history(rest_));
}

Result<pb::Record> RecordReader::close() {
  const std::scoped_lock lock(mutex_);
  if (const auto database = std::exchange(database_, nullptr))
    rest_ = FLOTILLA_TRY(database->read_after(cursor_));
  return without_history(rest_);
}

Result<HistoryFeed::Page> HistoryFeed::from(std::size_t first, bool read_afresh) {
  constexpr std::size_t kPageBytes = 1'000'000;
  const std::scoped_lock lock(mutex_);
  if (read_afresh || std::chrono::steady_clock::now() >= fresh_until_) {
    const pb::Record news = FLOTILLA_TRY(reader_.next());
    if (news.entries_size() + news.events_size() + news.regions_size() > 0)
      stretches_.push_back(history_json(news));
    fresh_until_ = fresh_until(news.members_size());
  }
  Page page{"[", std::min(first, stretches_.size())};
  for (; page.next < stretches_.size() && page.json.size() < kPageBytes; ++page.next) {
    if (page.next > first) page.json += ',';
    page.json += stretches_[page.next];
  }
  page.json += ']';
  page.more = page.next < stretches_.size();
  return page;
}

}  // namespace flotilla::web
