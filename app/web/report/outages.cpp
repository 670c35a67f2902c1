#include "app/web/report/outages.hpp"

#include <algorithm>
#include <array>

#include "actors/coordinator/start_event.hpp"
#include "messages/faults.hpp"
#include "messages/wire.hpp"

namespace flotilla::web {
namespace {

bool stops_coordinator(const pb::Fault& fault) {
  constexpr std::array kStopping{pb::Fault::CRASH, pb::Fault::PAUSE, pb::Fault::POWER_CUT};
  return restores_store(fault) ||
         (fault.target() == kCoordinator && std::ranges::count(kStopping, fault.kind()) > 0);
}

}  // namespace

std::vector<Outage> outages_of(const pb::Mission& mission, const pb::Record& record) {
  std::vector<Outage> outages;
  // The record has any that were injected, or healed early. It lacks one that never ended.
  std::vector<pb::Fault> faults(record.state().faults().begin(), record.state().faults().end());
  for (const pb::Fault& fault : scheduled_faults(mission)) {
    if (fault.at_s() > record.state().faults_logged_s()) faults.push_back(fault);
  }
  for (const pb::Fault& fault : faults) {
    if (stops_coordinator(fault))
      outages.push_back({fault.at_s(), end_of(fault), fault_name(fault.kind())});
  }
  for (const pb::Event& event : record.events()) {
    const double from_s = event.time_s() - downtime_s(event);
    const auto explains = [&](const Outage& known) {
      return known.from_s <= event.time_s() && from_s <= known.until_s;
    };
    if (from_s < event.time_s() && std::ranges::none_of(outages, explains))
      outages.push_back({from_s, event.time_s(), "stopped, then started again"});
  }
  std::ranges::sort(outages, {}, &Outage::from_s);
  return outages;
}

}  // namespace flotilla::web
