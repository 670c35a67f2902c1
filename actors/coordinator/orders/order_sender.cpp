#include "actors/coordinator/orders/order_sender.hpp"

#include "messages/convert/zones.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

/// No store is further behind than this, so a boat that claims more is wrong.
constexpr std::uint64_t kMaxLostEpochs = 1'000'000;

}  // namespace

OrderSender::OrderSender(const Scenario& scenario, MissionRecord& record, Roster& roster,
                         double now_s)
    : scenario_(scenario),
      record_(record),
      roster_(roster),
      traffic_(scenario.mission),
      started_s_(now_s) {
  for (const auto& [name, member] : roster_.members())
    traffic_.update(member, record_.clock().at(now_s));
}

void OrderSender::note_heartbeat(const Member& member, const pb::Heartbeat& heartbeat,
                                 double now_s) {
  // A fast world went on at its own pace while the store was away, and only the boats kept time.
  const MissionClock& clock = record_.clock();
  const double lease_s = roster_.timing().lease_s;
  const double ahead_s = heartbeat.mission_time_s() - clock.at(now_s);
  if (clock.scale > 1 && now_s < started_s_ + lease_s && ahead_s > lease_s * clock.scale)
    record_.advance_clock(ahead_s);
  traffic_.update(member, record_.clock().at(now_s));
  if (std::pair(heartbeat.epoch(), heartbeat.serial()) <= std::pair(epoch(), serial_) ||
      heartbeat.epoch() > record_.epoch() + kMaxLostEpochs)
    return;
  record_.change_state().set_epoch_offset(heartbeat.epoch() + 1 - record_.epoch());
  record_.log(pb::Event::STARTED, now_s,
              fmt::format("'{}' has had later orders than the store knows of, so this is epoch {}",
                          member.name(), epoch()));
}

void OrderSender::send(const Member& member, double now_s, Effects& effects) {
  if (!member.peer || member.record.presence() == pb::Member::LOST || !record_.leads(now_s)) return;
  roster_.review_release(member, now_s);
  pb::Envelope message = envelope(kCoordinator, member.name());
  pb::Order& order = *message.mutable_order();
  order.set_epoch(epoch());
  order.set_serial(++serial_);
  order.set_incarnation(member.record.incarnation());
  order.set_heartbeat_sent_s(member.heartbeat_sent_s);
  order.set_stored_index(record_.progress(member.name(), member.journal).stored);
  // A hold and a keep-out zone wait for no disk. What is false or zero is left out.
  if (record_.state().stage() == pb::HELD || member.record.directive() == pb::Member::HELD)
    order.set_paused(true);
  if (const pb::Zones& zones = record_.state().zones(); zones.version() > 0) {
    order.set_zones_version(zones.version());
    if (member.report().zones_version() < zones.version())
      *order.mutable_zones() = keep_out_only(zones);
  }
  if (const double period_s = roster_.radio_period_s(); period_s > 0)
    order.set_heartbeat_s(period_s);
  if (member.stored_revision == member.record.revision()) add_lease(member, now_s, order);
  roster_.count_bytes(member, 0, message.ByteSizeLong());
  effects.send(std::move(message), *member.peer);
}

void OrderSender::add_lease(const Member& member, double now_s, pb::Order& order) {
  const MissionClock& clock = record_.clock();
  if (const pb::Task& task = member.record.task();
      member.report().revision() != member.record.revision()) {
    if (!take_airtime(member, task.ByteSizeLong(), now_s)) return;
    *order.mutable_task() = task;
    if (task.kind_case() != pb::Task::KIND_NOT_SET) {
      if (const auto waited_s = roster_.end_wait(member, now_s))
        decision_latency_.add(*waited_s, now_s);
    }
  }
  order.set_lease_s(roster_.grant_lease_s(member));
  order.set_revision(member.record.revision());
  if (member.record.presence() == pb::Member::RELEASED || record_.state().stage() == pb::FINISHED)
    order.set_released(true);
  order.set_mission_time_s(clock.at(now_s));
  if (clock.scale != 1) order.set_time_scale(clock.scale);
  traffic_.advise(member, clock.at(now_s), roster_.timing().heartbeat_s * clock.scale, order);
}

bool OrderSender::take_airtime(const Member& member, std::size_t bytes, double now_s) {
  constexpr std::size_t kSmallTaskBytes = 200;
  constexpr double kShareOfLink = 0.5;
  const pb::RadioSettings& radio = scenario_.mission.radio();
  if (!radio.has_rate_bps() || bytes <= kSmallTaskBytes) return true;
  auto& [revision, arrives_s] = on_the_air_[&member];
  const bool is_on_its_way = revision == member.record.revision() && now_s < arrives_s;
  if (is_on_its_way || radio_free_s_ > now_s + roster_.timing().heartbeat_s) return false;
  radio_free_s_ = std::max(radio_free_s_, now_s) + 8 * static_cast<double>(bytes) /
                                                       (kShareOfLink * radio.rate_bps()) /
                                                       record_.clock().scale;
  revision = member.record.revision();
  arrives_s = radio_free_s_;
  return true;
}

}  // namespace flotilla
