#include "actors/boat/spec_responder.hpp"

#include <algorithm>

#include "messages/wire/spec_parts.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {

pb::Envelope SpecResponder::answer(const pb::Envelope& request, const MissionClock& clock,
                                   double now_s) {
  constexpr std::size_t kMaxPartBytes = 1 << 19;  // Half of the most that a coordinator takes.
  pb::Envelope answer = envelope(request.to(), request.from());
  if (!request.spec_request().has_offset()) {
    *answer.mutable_mission_spec() = to_mission_spec(scenario_);
    return answer;
  }
  if (request.spec_request().offset() == 0 || packed_spec_.empty()) {
    pb::MissionSpec spec = to_mission_spec(scenario_);
    spec.set_time_scale(clock.scale);
    packed_spec_ = pack(spec);
  }
  *answer.mutable_spec_part() = part_of(packed_spec_, request.spec_request().offset(),
                                        std::min(kMaxPartBytes, part_bytes(scenario_.mission)));
  answer.mutable_spec_part()->set_mission_time_s(clock.at(now_s));
  return answer;
}

}  // namespace flotilla
