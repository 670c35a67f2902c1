#include "app/web/report/outages.hpp"

#include <algorithm>

#include "messages/mission/faults.hpp"
#include "messages/wire/wire.hpp"
#include "sim/faults/schedule.hpp"

namespace flotilla::web {

std::vector<Outage> outages_of(const pb::Mission& mission, const pb::Record& record) {
  std::vector<Outage> outages;
  // The record has any that were injected, or healed early. It lacks one that never ended.
  std::vector<pb::Fault> faults(record.state().faults().begin(), record.state().faults().end());
  for (const pb::Fault& fault : scheduled_faults(mission)) {
    if (fault.at_s() > record.state().faults_logged_s()) faults.push_back(fault);
  }
  for (const pb::Fault& fault : faults) {
    if (fault.target() == kCoordinator && fault_kind(fault.kind()).stops_process())
      outages.push_back({fault.at_s(), end_of(fault), fault_name(fault.kind())});
  }
  for (const pb::MissionState::Downtime& down : record.state().downtimes()) {
    const auto explains = [&](const Outage& known) {
      return known.from_s <= down.until_s() && down.from_s() <= known.until_s;
    };
    if (std::ranges::none_of(outages, explains))
      outages.push_back({down.from_s(), down.until_s(), "stopped, then started again"});
  }
  std::ranges::sort(outages, {}, &Outage::from_s);
  return outages;
}

}  // namespace flotilla::web
