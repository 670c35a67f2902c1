#include "actors/coordinator/orders/spec_server.hpp"

#include "actors/coordinator/planning/planner_check.hpp"
#include "messages/wire/spec_parts.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {

void SpecServer::handle_request(const Message& request, double now_s, Effects& effects) {
  constexpr double kReplyGapS = 0.02;
  constexpr double kSlowLinkBytesPerS = 1e4;
  constexpr std::size_t kClientsRemembered = 1024;
  const pb::SpecRequest& wanted = request.envelope.spec_request();
  const std::string& connection = request.peer.sender.connection;
  auto client = std::ranges::find(recent_clients_, connection, &Client::connection);
  const bool is_repeat = client != recent_clients_.end() && client->offset == wanted.offset();
  if (now_s < next_reply_s_ || (is_repeat && now_s < client->next_reply_s)) return;
  next_reply_s_ = now_s + kReplyGapS;
  if (client == recent_clients_.end()) {
    if (recent_clients_.size() == kClientsRemembered) recent_clients_.pop_front();
    client = recent_clients_.insert(recent_clients_.end(),
                                    {connection, take_launch_slots(wanted.boats())});
  }
  if (wanted.real() && scenario_.mission.radio().has_rate_bps())
    return send_part(request, *client, now_s, effects);
  pb::Envelope reply = envelope(kCoordinator, request.envelope.from());
  pb::MissionSpec& spec = *reply.mutable_mission_spec() = spec_for(wanted);
  client->next_reply_s = now_s + 1 + static_cast<double>(spec.ByteSizeLong()) / kSlowLinkBytesPerS;
  spec.set_first_launch_slot(client->first_launch_slot);
  spec.set_mission_time_s(record_.clock().at(now_s));
  spec.set_time_scale(record_.clock().scale);
  effects.send(std::move(reply), request.peer);
}

pb::MissionSpec SpecServer::spec_for(const pb::SpecRequest& request) const {
  pb::MissionSpec spec = to_mission_spec(scenario_, !request.real());
  if (const Result<> fits = check_planner(scenario_, RelativePositions::kUnknown); !fits)
    spec.set_needs_relative_positions(fits.error().message);
  return spec;
}

void SpecServer::send_part(const Message& request, Client& client, double now_s, Effects& effects) {
  constexpr double kRepeatAfterParts = 3;
  const pb::SpecRequest& wanted = request.envelope.spec_request();
  if (packed_spec_.empty()) packed_spec_ = pack(spec_for(wanted));
  pb::Envelope reply = envelope(kCoordinator, request.envelope.from());
  pb::SpecPart& part = *reply.mutable_spec_part() =
      part_of(packed_spec_, wanted.offset(), part_bytes(scenario_.mission));
  part.set_mission_time_s(record_.clock().at(now_s));
  client.offset = wanted.offset();
  client.next_reply_s = now_s + kRepeatAfterParts * kPartS;
  effects.send(std::move(reply), request.peer);
}

std::uint32_t SpecServer::take_launch_slots(std::uint32_t count) {
  const std::uint32_t first = std::max(record_.state().launch_slots(), reserved_slots_);
  record_.change_state().set_launch_slots(first + count);
  return first;
}

}  // namespace flotilla
