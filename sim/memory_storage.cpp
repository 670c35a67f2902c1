#include "sim/memory_storage.hpp"

namespace flotilla {

Result<pb::Record> MemoryStore::resume() {
  const std::scoped_lock lock(mutex_);
  record_.set_epoch(record_.epoch() + 1);
  return read();
}

Result<> MemoryStore::commit(const pb::Record& changes) {
  const std::scoped_lock lock(mutex_);
  if (changes.epoch() != record_.epoch()) return failed("epoch {} is over", changes.epoch());
  if (keeps_backups_) commits_.push_back(changes);
  apply(changes);
  return {};
}

void MemoryStore::restore(double time_s) {
  const std::scoped_lock lock(mutex_);
  while (commits_.size() > 1 && commits_.back().state().time_s() > time_s) commits_.pop_back();
  record_.Clear();
  members_.clear();
  keys_.clear();
  for (const pb::Record& changes : commits_) apply(changes);
}

void MemoryStore::apply(const pb::Record& changes) {
  record_.set_epoch(changes.epoch());
  if (changes.has_state()) *record_.mutable_state() = changes.state();
  if (changes.has_planner_memory()) record_.set_planner_memory(changes.planner_memory());
  for (const pb::Member& member : changes.members()) members_[member.name()] = member;
  for (const pb::StoredEntry& stored : changes.entries()) {
    if (keys_.emplace(stored.boat(), stored.journal(), stored.entry().index()).second) {
      *record_.add_entries() = stored;
    }
  }
  record_.mutable_events()->MergeFrom(changes.events());
  record_.mutable_regions()->MergeFrom(changes.regions());
}

Result<pb::Record> MemoryStore::read() {
  const std::scoped_lock lock(mutex_);
  pb::Record whole = record_;
  for (const auto& named : members_) *whole.add_members() = named.second;
  return whole;
}

double MemoryStore::last_sample_s() {
  const std::scoped_lock lock(mutex_);
  double last_s = 0;
  for (const pb::StoredEntry& stored : record_.entries()) {
    if (stored.entry().has_sample()) last_s = std::max(last_s, stored.entry().time_s());
  }
  return last_s;
}

bool MemoryStore::holds(const std::string& boat, const std::string& journal, std::uint64_t index) {
  const std::scoped_lock lock(mutex_);
  return keys_.contains({boat, journal, index});
}

}  // namespace flotilla
