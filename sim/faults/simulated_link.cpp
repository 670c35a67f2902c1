#include "sim/faults/simulated_link.hpp"

#include <unordered_map>

#include "actors/coordinator/fleet/admission.hpp"
#include "actors/runtime/supervisor.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/wire/brief_heartbeat.hpp"
#include "sim/faults/faulty_channel.hpp"
#include "sim/world/world.hpp"

namespace flotilla {
namespace {

using pb::Fault;

/// A radio drops what would wait longer than this for its turn.
constexpr double kLongestQueueS = 60;
/// It also hears from boats that are then refused.
constexpr std::size_t kMaxNames = 2 * kMaxBoats;

class SimulatedLink final : public Machine {
 public:
  SimulatedLink(const ActorSpec& coordinator, LinkSetup setup)
      : setup_(std::move(setup)),
        range_(radio_range(*setup_.scenario)),
        rate_bps_(setup_.scenario->mission.radio().rate_bps()),
        supervisor_(coordinator.address, coordinator.make),
        incoming_(Fault::PARTITION_OUT, Rng(setup_.scenario->mission.seed()).fork("uplink")),
        outgoing_(Fault::PARTITION_IN, Rng(setup_.scenario->mission.seed()).fork("downlink")) {
    inner_.wake_s = 0;
  }

  void wake(double now_s, Effects& effects) override { run(now_s, effects); }

  void receive(Message& message, double now_s, Effects& effects) override {
    if (inner_.wake_s <= now_s) run(now_s, effects);
    Boat* boat = message.envelope.has_heartbeat() ? note_heartbeat(message, now_s) : nullptr;
    if (boat != nullptr && is_impaired(*boat, message.envelope.from())) {
      carry(std::move(message), *boat, now_s, incoming_);
    } else {
      supervisor_.receive(message, now_s, inner_);
    }
    run(now_s, effects);
  }

 private:
  struct Boat {
    bool simulated = false;
    Point position;
    std::uint64_t version = 0;  ///< Of the conditions that `faults` are from.
    std::vector<Fault> faults;
  };

  [[nodiscard]] MissionClock clock() const {
    return setup_.true_clock ? setup_.true_clock() : setup_.conditions->clock;
  }

  Boat* note_heartbeat(const Message& message, double now_s) {
    const pb::Heartbeat& heartbeat = message.envelope.heartbeat();
    const std::string& name = message.envelope.from();
    if (!speaks_for(message.peer.sender, name)) return nullptr;
    if (setup_.observer) setup_.observer->from_boat(message, clock().at(now_s));
    if (boats_.size() >= kMaxNames && !boats_.contains(name)) return nullptr;
    Boat& boat = boats_[name];
    if (!is_brief(heartbeat))
      boat.simulated = heartbeat.report().simulated() && !heartbeat.report().real();
    boat.position = from_message(heartbeat.report().position());
    return &boat;
  }

  bool is_impaired(Boat& boat, const std::string& name) const {
    const LinkConditions& conditions = *setup_.conditions;
    if (std::exchange(boat.version, conditions.version) != conditions.version) {
      boat.faults.clear();
      for (const auto& [target, faults] : conditions.by_target) {
        if (matches(target, name))
          boat.faults.insert(boat.faults.end(), faults.begin(), faults.end());
      }
    }
    return boat.simulated && (range_ || rate_bps_ > 0 || !boat.faults.empty());
  }

  void carry(Message message, const Boat& boat, double now_s, FaultyChannel& channel) {
    if (range_ && !range_->contains(boat.position)) return;
    const MissionClock mission = clock();
    double due_s = now_s;
    if (rate_bps_ > 0) {
      if (radio_free_s_ > now_s + kLongestQueueS / mission.scale) return;
      const auto bits = static_cast<double>(8 * message.envelope.ByteSizeLong());
      due_s = radio_free_s_ = std::max(radio_free_s_, now_s) + bits / rate_bps_ / mission.scale;
    }
    const double time_s = mission.at(now_s);
    channel.send(std::move(message), due_s, mission.scale, [&](Fault::Kind kind) {
      for (const Fault& fault : boat.faults) {
        if (fault.kind() != kind || !is_active(fault, time_s)) continue;
        if (setup_.faults_felt != nullptr) *setup_.faults_felt |= bit_of(kind);
        return strength_of(fault);
      }
      return 0.0;
    });
  }

  void run(double now_s, Effects& effects) {
    if (inner_.wake_s <= now_s) {
      inner_.wake_s = kNever;
      supervisor_.wake(now_s, inner_);
    }
    while (auto message = incoming_.receive(now_s)) supervisor_.receive(*message, now_s, inner_);
    for (Message& message : inner_.messages) {
      const auto boat =
          is_boat_traffic(message.envelope) ? boats_.find(message.envelope.to()) : boats_.end();
      if (boat != boats_.end() && is_impaired(boat->second, boat->first)) {
        carry(std::move(message), boat->second, now_s, outgoing_);
      } else {
        deliver(std::move(message), now_s, effects);
      }
    }
    inner_.messages.clear();
    while (auto message = outgoing_.receive(now_s)) deliver(std::move(*message), now_s, effects);
    effects.wake_at(std::min({inner_.wake_s, incoming_.next_due_s(), outgoing_.next_due_s()}));
  }

  void deliver(Message message, double now_s, Effects& effects) const {
    if (setup_.observer) setup_.observer->to_boat(message, clock().at(now_s));
    effects.messages.push_back(std::move(message));
  }

  LinkSetup setup_;
  std::optional<Disc> range_;
  double rate_bps_;
  Supervisor supervisor_;
  Effects inner_;
  FaultyChannel incoming_;
  FaultyChannel outgoing_;
  std::unordered_map<std::string, Boat> boats_;
  double radio_free_s_ = 0;
};

}  // namespace

ActorSpec with_simulated_link(ActorSpec coordinator, LinkSetup setup) {
  coordinator.make = [coordinator, setup = std::move(setup)]() -> Result<std::unique_ptr<Machine>> {
    return std::make_unique<SimulatedLink>(coordinator, setup);
  };
  return coordinator;
}

}  // namespace flotilla
