#include "messages/wire/wire.hpp"

#include "messages/wire/validate.hpp"

namespace flotilla {

pb::Envelope envelope(const std::string& from, const std::string& to) {
  pb::Envelope made;
  made.set_version(kProtocolVersion);
  // The coordinator's address is the default, which costs no bytes.
  if (from != kCoordinator) made.set_from(from);
  if (to != kCoordinator) made.set_to(to);
  return made;
}

pb::Envelope refusal(const pb::Envelope& refused, const std::string& reason) {
  pb::Envelope answer = envelope(refused.to(), refused.from());
  answer.mutable_refusal()->set_reason(reason);
  if (refused.has_heartbeat()) {
    answer.mutable_refusal()->set_incarnation(refused.heartbeat().incarnation());
  }
  return answer;
}

Result<pb::Envelope> decode(std::string_view bytes) {
  pb::Envelope decoded;
  if (!decoded.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return invalid("not a Flotilla message");
  }
  if (decoded.version() != kProtocolVersion && !decoded.has_refusal()) decoded.clear_body();
  FLOTILLA_TRY(validate(decoded));
  return decoded;
}

Result<> validate_boat_name(std::string_view name) {
  FLOTILLA_TRY(validate_name(name));
  if (name.starts_with(kCoordinator) || name.find('/') != std::string_view::npos) {
    return invalid("a boat cannot be named '{}': '/' and a leading '{}' are reserved", name,
                   kCoordinator);
  }
  return {};
}

}  // namespace flotilla
