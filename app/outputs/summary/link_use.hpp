#pragma once

#include "messages/record.pb.h"

namespace flotilla {

/// What has crossed the links of all boats.
struct FleetLinkUse {
  double bytes = 0;
  double boat_s = 0;  ///< The time that boats were out, summed.
  double out_of_contact_s = 0;

  explicit FleetLinkUse(const pb::Record& record) {
    for (const pb::Member& member : record.members()) {
      const pb::LinkUse& link = member.link();
      bytes += static_cast<double>(link.bytes_from_boat() + link.bytes_to_boat());
      boat_s += link.in_contact_s() + link.out_of_contact_s();
      out_of_contact_s += link.out_of_contact_s();
    }
  }

  [[nodiscard]] double bytes_per_boat_s() const { return boat_s > 0 ? bytes / boat_s : 0; }
};

}  // namespace flotilla
