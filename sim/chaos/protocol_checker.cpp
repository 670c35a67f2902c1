#include "sim/chaos/protocol_checker.hpp"

#include <algorithm>

#include "messages/mission/faults.hpp"
#include "messages/wire/brief_heartbeat.hpp"

namespace flotilla {
namespace {

constexpr std::size_t kMaxNewcomers = 40'000;
constexpr const char* kLeaseRule = "lease";
constexpr const char* kJournalRule = "journal";
constexpr const char* kSequenceRule = "sequence";

}  // namespace

void ProtocolChecker::to_boat(const Message& message, double time_s) {
  if (!message.envelope.has_order()) return;
  const pb::Order& order = message.envelope.order();
  const std::scoped_lock lock(mutex_);
  Boat& boat = boats_[message.envelope.to()];
  if (order.incarnation() != boat.incarnation) {
    const auto newcomer = newcomers_.find({message.envelope.to(), order.incarnation()});
    if (newcomer == newcomers_.end()) return;
    begin_incarnation(message.envelope.to(), boat, newcomer->second, time_s);
    newcomers_.erase(newcomer);
  }
  if (order.has_revision()) {
    double& ends_s = boat.lease_ends_s.try_emplace(order.revision(), -HUGE_VAL).first->second;
    ends_s = std::max(ends_s, order.heartbeat_sent_s() + order.lease_s());
  }
  Stream& stream = boat.streams[boat.journal];
  stream.acknowledged = std::max(stream.acknowledged.value_or(0), order.stored_index());
  stream.unstored.erase(stream.unstored.begin(), stream.unstored.upper_bound(order.stored_index()));
}

void ProtocolChecker::from_boat(const Message& message, double time_s) {
  const std::string& name = message.envelope.from();
  const pb::Heartbeat& beat = message.envelope.heartbeat();
  const std::scoped_lock lock(mutex_);
  // A program is watched from its first order on, so that a twin is not held against a boat.
  const auto found = boats_.find(name);
  if (found == boats_.end() || beat.incarnation() != found->second.incarnation) {
    if (newcomers_.size() >= kMaxNewcomers) newcomers_.clear();
    const bool is_past =
        found != boats_.end() &&
        std::ranges::count(found->second.earlier_incarnations, beat.incarnation()) > 0;
    if (is_brief(beat) || is_past) return;
    const Newcomer newcomer{beat.incarnation(), beat.journal(), beat.sent_s(),
                            beat.report().revision() == 0, beat.report().simulated()};
    const bool is_first = newcomers_.try_emplace({name, beat.incarnation()}, newcomer).second;
    // One that has lost count may be refused, and so never get an order.
    if (is_first && found != boats_.end() && beat.journal() == found->second.journal &&
        !beat.report().native() && !beat.report().real())
      check_journal(name, found->second.streams[beat.journal()], beat, time_s);
    return;
  }
  Boat& boat = found->second;
  // Links reorder, and a boat may send twice in one instant.
  const std::uint64_t announced = boat.streams[boat.journal].announced;
  if (std::pair(beat.sent_s(), beat.last_index()) < std::pair(boat.sent_s, announced)) return;
  boat.sent_s = beat.sent_s();
  check_lease(name, boat, beat, time_s);
  if (boat.seen_from_start) check_journal(name, boat.streams[boat.journal], beat, time_s);
}

void ProtocolChecker::begin_incarnation(const std::string& name, Boat& boat, const Newcomer& first,
                                        double time_s) {
  if (const Stream& old = boat.streams[boat.journal];
      first.journal != boat.journal && old.last_sample_index > old.acknowledged.value_or(0) &&
      first.simulated)
    abandoned_.push_back({name, boat.journal, old.last_sample_index, time_s});
  boat.earlier_incarnations.push_back(std::exchange(boat.incarnation, first.incarnation));
  boat.journal = first.journal;
  boat.sent_s = first.sent_s;
  boat.seen_from_start = first.is_fresh;
  boat.lease_ends_s.clear();
}

void ProtocolChecker::check_lease(const std::string& name, Boat& boat, const pb::Heartbeat& beat,
                                  double time_s) {
  constexpr double kReactionS = 0.1;
  const std::uint64_t revision = beat.report().revision();
  if (beat.report().phase() != pb::Report::WORKING || !boat.seen_from_start) return;
  const auto lease = boat.lease_ends_s.find(revision);
  if (lease != boat.lease_ends_s.end() && beat.sent_s() <= lease->second + kReactionS) return;
  fail({2, time_s,
        lease == boat.lease_ends_s.end()
            ? fmt::format("{} works on a task for which it has had no lease", name)
            : fmt::format("{} is still at work {:.1f} s after its lease ended", name,
                          beat.sent_s() - lease->second),
        kLeaseRule});
}

void ProtocolChecker::check_journal(const std::string& name, Stream& stream,
                                    const pb::Heartbeat& beat, double time_s) {
  const std::uint64_t acknowledged = stream.acknowledged.value_or(0);
  if (beat.last_index() < acknowledged) {
    return fail({1, time_s,
                 fmt::format("{} counts its entries from {} again, though {} are stored", name,
                             beat.last_index() + 1, acknowledged),
                 kSequenceRule});
  }
  const std::uint64_t resent_from =
      beat.entries().empty() ? beat.last_index() + 1 : beat.entries(0).index();
  // Beyond the radio's reach a boat only probes, and sends no entries.
  const bool is_probe = beat.entries().empty() && has_radio_range_;
  if (beat.last_index() < stream.announced ||
      (stream.acknowledged && !is_probe && resent_from > acknowledged + 1)) {
    return fail({1, time_s,
                 fmt::format("{} has forgotten entries after {}, which were never acknowledged",
                             name, acknowledged),
                 kJournalRule});
  }
  stream.announced = beat.last_index();
  stream.last_sample_index = beat.last_sample_index();
  for (const pb::Entry& entry : beat.entries()) check_entry(name, stream, entry, time_s);
}

void ProtocolChecker::check_entry(const std::string& name, Stream& stream, const pb::Entry& entry,
                                  double time_s) {
  if (entry.index() <= stream.acknowledged.value_or(0)) return;
  const std::size_t hash = std::hash<std::string>()(entry.SerializeAsString());
  if (stream.unstored.try_emplace(entry.index(), hash).first->second != hash) {
    fail({1, time_s, fmt::format("{} sent two different entries as number {}", name, entry.index()),
          kSequenceRule});
  }
  if (entry.index() <= stream.sent) return;
  stream.sent = entry.index();
  if (!entry.has_sample()) return;
  if (const std::uint64_t seq = entry.sample().seq(); seq <= std::exchange(stream.last_seq, seq))
    fail({1, time_s, fmt::format("{} used the sample number {} again", name, seq), kSequenceRule});
}

void ProtocolChecker::fail(Violation violation) {
  if (std::ranges::count(violations_, violation.rule, &Violation::rule) == 0)
    violations_.push_back(std::move(violation));
}

std::vector<Violation> ProtocolChecker::violations(const pb::Record& record) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Violation> found = violations_;
  for (const Abandoned& old : abandoned_) {
    const bool was_wiped =
        std::ranges::any_of(record.state().faults(), [&](const pb::Fault& fault) {
          return fault.kind() == pb::Fault::DISK_WIPE && aims_at(fault, old.boat);
        });
    const bool is_stored =
        std::ranges::any_of(record.entries(), [&](const pb::StoredEntry& stored) {
          return stored.entry().index() == old.last_sample_index && stored.journal() == old.journal;
        });
    if (was_wiped || is_stored || std::ranges::count(found, kJournalRule, &Violation::rule) > 0)
      continue;
    found.push_back(
        {1, old.time_s,
         fmt::format("{} restarted with a new journal, and its old one held samples that "
                     "were never acknowledged",
                     old.boat),
         kJournalRule});
  }
  return found;
}

}  // namespace flotilla
