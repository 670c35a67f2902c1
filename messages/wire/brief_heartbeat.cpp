#include "messages/wire/brief_heartbeat.hpp"

namespace flotilla {

void abbreviate(pb::Heartbeat& heartbeat) {
  heartbeat.clear_mission();
  heartbeat.clear_journal();
  heartbeat.clear_epoch();
  heartbeat.clear_serial();
  heartbeat.clear_mission_time_s();
  pb::Report& report = *heartbeat.mutable_report();
  report.clear_heading_rad();  // It changes, but only the page uses it.
  report.clear_home();
  report.clear_speed_mps();
  report.clear_real();
  report.clear_transponder_channel();
  report.clear_simulated();
  report.clear_native();
}

void expand(pb::Heartbeat& brief, const std::string& mission, const std::string& journal,
            const pb::Report& earlier) {
  brief.set_mission(mission);
  brief.set_journal(journal);
  pb::Report& report = *brief.mutable_report();
  report.set_heading_rad(earlier.heading_rad());
  *report.mutable_home() = earlier.home();
  report.set_speed_mps(earlier.speed_mps());
  report.set_real(earlier.real());
  report.set_transponder_channel(earlier.transponder_channel());
  report.set_simulated(earlier.simulated());
  report.set_native(earlier.native());
}

}  // namespace flotilla
