#include "app/verdict/live_guarantees.hpp"

#include <algorithm>
#include <map>

#include "app/outputs/tracks.hpp"
#include "drivers/storage/files.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/faults.hpp"
#include "messages/wire/wire.hpp"
#include "sim/chaos/bounds.hpp"
#include "sim/chaos/record_checks.hpp"
#include "sim/faults/fault_controller.hpp"

namespace flotilla {
namespace {

using Records = std::map<std::string, const pb::Member*>;

/// A simulated hull that meets land stops about this near to it.
constexpr double kAgroundM = 0.1;

void check_journals(const LiveEvidence& evidence, const Records& members,
                    std::vector<Violation>& found) {
  const StoredJournals stored(evidence.record);
  if (stored.disorder()) found.push_back(*stored.disorder());
  for (const std::filesystem::path& folder : evidence.journal_folders) {
    std::error_code absent;
    const double time_s = evidence.record.state().time_s();
    if (!std::filesystem::is_directory(folder))
      found.push_back(
          {1, time_s, fmt::format("there is no folder of journals at {}", folder.string())});
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder, absent)) {
      if (file.path().extension() != ".journal") continue;
      const Result<JournalContents> journal = read_file(file).and_then(parse_journal);
      if (!journal && evidence.programs.empty())
        found.push_back(
            {1, time_s, fmt::format("{}: {}", file.path().string(), journal.error().message)});
      if (!journal || !journal->header || journal->header->mission() != evidence.scenario.id)
        continue;
      const auto member = members.find(journal->header->boat());
      const bool reconnected =
          member != members.end() && member->second->presence() == pb::Member::RELEASED;
      if (const auto violation = stored.compare(*journal, reconnected)) found.push_back(*violation);
    }
  }
}

/// Only Flotilla's simulated boats record where they truly were.
void check_tracks(const LiveEvidence& evidence, const Records& members,
                  std::vector<Violation>& found) {
  const auto& faults = evidence.record.state().faults();
  const std::vector<pb::Fault> struck(faults.begin(), faults.end());
  const FaultBounds bounds(evidence.scenario, struck);
  std::map<std::uint64_t, std::vector<Track>> by_channel;
  for (const Track& track : tracks_of(evidence.record)) {
    const auto member = members.find(track.boat);
    if (member == members.end() || !member->second->report().native()) continue;
    const Workspace& water = evidence.scenario.workspace_of(track.boat);
    const auto aground = std::ranges::find_if(track.points, [&](const pb::Entry* point) {
      return water.clearance_m(from_message(point->position())) < kAgroundM;
    });
    if (aground != track.points.end() && bounds.can_steer(track.boat))
      found.push_back({4, (*aground)->time_s(), fmt::format("{} ran aground", track.boat)});
    // In a fast world, boats of different processes hear of each other too late.
    if (bounds.can_keep_apart(track.boat) && member->second->report().transponder_channel() != 0)
      by_channel[member->second->report().transponder_channel()].push_back(track);
  }
  for (const auto& [channel, tracks] : by_channel) {
    const auto closest = closest_approach(tracks);
    if (!closest || closest->distance_m >= evidence.scenario.mission.fleet().separation_m())
      continue;
    found.push_back({8, closest->time_s,
                     fmt::format("{} and {} came within {:.1f} m", tracks[closest->one].boat,
                                 tracks[closest->other].boat, closest->distance_m)});
  }
}

Check check_faults_applied(const LiveEvidence& evidence) {
  const char* name = "faults applied";
  for (const pb::Fault& fault : evidence.record.state().faults()) {
    if (fault.target() == kCoordinator) continue;
    bool has_struck = false;
    for (const pb::Member& member : evidence.record.members()) {
      if (!aims_at(fault, member.name()) || (fault.target().empty() && member.report().real()))
        continue;
      has_struck = true;
      if (const auto applies = check_applies(fault.kind(), member, evidence.programs); !applies)
        return {name, false, applies.error().message};
    }
    if (!has_struck)
      return {name, false,
              fmt::format("no boat joined that {} on '{}' could strike", describe(fault),
                          fault.target())};
  }
  return {name, true, fmt::format("all {}", evidence.record.state().faults_size())};
}

}  // namespace

std::vector<Violation> find_violations(const LiveEvidence& evidence) {
  Records members;
  for (const pb::Member& member : evidence.record.members()) members[member.name()] = &member;
  std::vector<Violation> found = evidence.protocol.violations(evidence.record);
  check_journals(evidence, members, found);
  check_tracks(evidence, members, found);
  return found;
}

Verdict check_guarantees(const LiveEvidence& evidence, std::span<const Violation> found) {
  const std::pair<int, const char*> checked[] = {{1, "every sample is stored once"},
                                                 {2, "no boat works past its lease"},
                                                 {4, "no simulated boat runs aground"},
                                                 {8, "simulated boats keep apart"}};
  Verdict verdict;
  for (const auto& [guarantee, promise] : checked) {
    const auto first = std::ranges::find(found, guarantee, &Violation::guarantee);
    verdict.push_back({fmt::format("guarantee {}", guarantee), first == found.end(),
                       first == found.end() ? promise : to_text(*first)});
  }
  if (!evidence.record.state().faults().empty()) verdict.push_back(check_faults_applied(evidence));
  return verdict;
}

}  // namespace flotilla
