#include "messages/mission/networks_file.hpp"

#include <algorithm>

#include "core/checksum.hpp"
#include "messages/networks.pb.h"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

/// What every version's file starts with.
pb::NetworksFile blank_file() {
  pb::NetworksFile file;
  file.set_kind("Flotilla level networks");
  return file;
}

Result<> take_weights(const google::protobuf::RepeatedField<double>& weights, level::Lstm& net) {
  net.weights.assign(weights.begin(), weights.end());
  if (net.weights.size() == net.weight_count()) return {};
  return invalid("a network has {} weights, and must have {}", weights.size(), net.weight_count());
}

}  // namespace

std::string write_networks(const level::Networks& networks) {
  pb::LevelNetworks message;
  message.set_level(networks.level);
  message.set_step_m(networks.step_m);
  message.set_slope(networks.slope);
  const auto copy = [](const auto& from, auto* to) { to->Add(from.begin(), from.end()); };
  copy(networks.change_scale, message.mutable_change_scale());
  copy(networks.state.weights, message.mutable_state_weights());
  copy(networks.covariance.weights, message.mutable_covariance_weights());

  pb::NetworksFile file = blank_file();
  file.set_format_version(kNetworksFormatVersion);
  file.set_networks(message.SerializeAsString());
  file.set_crc32(checksum(file.networks()));
  return file.SerializeAsString();
}

Result<level::Networks> parse_networks(std::string_view bytes) {
  if (!bytes.starts_with(blank_file().SerializeAsString()))
    return invalid("it is not a file of networks; `flotilla train` makes one");
  pb::NetworksFile file;
  const bool whole = file.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  if (whole && file.has_format_version() && file.format_version() != kNetworksFormatVersion) {
    return invalid("its format is version {}, and this release reads version {}; train again",
                   file.format_version(), kNetworksFormatVersion);
  }
  pb::LevelNetworks message;
  if (!whole || !file.has_format_version() || !file.has_crc32() ||
      file.crc32() != checksum(file.networks()) || !message.ParseFromString(file.networks())) {
    return invalid("it is cut short or damaged; copy it again, or train again");
  }
  FLOTILLA_TRY(validate(message));

  level::Networks networks{message.level(), message.step_m(), message.slope()};
  if (!message.has_step_m() || !message.has_slope() ||
      message.change_scale_size() != std::ssize(networks.change_scale)) {
    return invalid("it lacks the networks' scales; train again");
  }
  std::ranges::copy(message.change_scale(), networks.change_scale.begin());
  FLOTILLA_TRY(take_weights(message.state_weights(), networks.state));
  FLOTILLA_TRY(take_weights(message.covariance_weights(), networks.covariance));
  return networks;
}

}  // namespace flotilla
