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

/// A real boat's track has the errors of its GPS.
bool has_true_track(const pb::Member& member) {
  return member.report().native() || member.report().simulated();
}

/// In a fast world, boats of different processes hear of each other too late.
bool has_transponder(const pb::Member& member) {
  return member.report().native() && member.report().transponder_channel() != 0;
}

void check_tracks(const LiveEvidence& evidence, const Records& members,
                  std::vector<Violation>& found) {
  const auto& faults = evidence.record.state().faults();
  const std::vector<pb::Fault> struck(faults.begin(), faults.end());
  const FaultBounds bounds(evidence.scenario, struck);
  std::map<std::uint64_t, std::vector<Track>> by_channel;
  for (const Track& track : tracks_of(evidence.record)) {
    const auto member = members.find(track.boat);
    if (member == members.end() || !has_true_track(*member->second)) continue;
    const Workspace& water = evidence.scenario.workspace_of(track.boat);
    const auto aground = std::ranges::find_if(track.points, [&](const pb::Entry* point) {
      return water.clearance_m(from_message(point->position())) < kAgroundM;
    });
    if (aground != track.points.end() && bounds.can_steer(track.boat))
      found.push_back({4, (*aground)->time_s(), fmt::format("{} ran aground", track.boat)});
    if (bounds.can_keep_apart(track.boat) && has_transponder(*member->second))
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
    std::vector<std::string> struck;
    for (const pb::Member& member : evidence.record.members()) {
      if (!aims_at(fault, member.name()) || (fault.target().empty() && member.report().real()))
        continue;
      struck.push_back(member.name());
      if (const auto applies = check_applies(fault.kind(), member, evidence.programs); !applies)
        return {name, false, applies.error().message};
    }
    if (const auto missed = first_unmatched(fault.target(), struck))
      return {name, false,
              fmt::format("no boat joined that {} on '{}' could strike", describe(fault), *missed)};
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

Verdict stored_checks(const pb::Record& record) {
  Verdict verdict;
  for (const pb::MissionState::Check& check : record.state().checks())
    verdict.push_back({check.name(), check.passed(), check.finding()});
  return verdict;
}

void set_stored_checks(const Verdict& verdict, pb::MissionState& state) {
  state.clear_checks();
  for (const Check& check : verdict) {
    pb::MissionState::Check& stored = *state.add_checks();
    stored.set_name(check.name);
    stored.set_passed(check.passed);
    stored.set_finding(check.finding);
  }
}

Verdict check_guarantees(const LiveEvidence& evidence, std::span<const Violation> found) {
  struct Guarantee {
    int number;
    const char* promise;
    std::ptrdiff_t boats_checked;
  };
  const auto& members = evidence.record.members();
  const Guarantee guarantees[] = {
      {1, "every sample is stored once", members.size()},
      {2, "no boat works past its lease", members.size()},
      {4, "no simulated boat runs aground", std::ranges::count_if(members, has_true_track)},
      {8, "the simulated boats of each process keep apart",
       std::ranges::count_if(members, has_transponder)}};
  const bool is_finished = evidence.record.state().stage() == pb::FINISHED;
  const Verdict earlier = stored_checks(evidence.record);
  Verdict verdict;
  for (const auto& [number, promise, checked] : guarantees) {
    const std::string name = fmt::format("guarantee {}", number);
    const auto before = std::ranges::find(earlier, name, &Check::name);
    if (before != earlier.end() && !before->passed) {
      verdict.push_back(*before);
    } else if (const auto first = std::ranges::find(found, number, &Violation::guarantee);
               first != found.end()) {
      verdict.push_back({name, false, to_text(*first)});
    } else if (is_finished && checked > 0) {
      verdict.push_back({name, true,
                         checked == members.size()
                             ? promise
                             : fmt::format("{} ({} of {} boats could be checked)", promise, checked,
                                           members.size())});
    }
  }
  if (!is_finished) return verdict;
  const auto absent = std::ranges::find_if_not(
      evidence.journal_folders, [](const auto& folder) { return is_directory(folder); });
  if (absent != evidence.journal_folders.end())
    verdict.push_back({"journals found", false, "there is no folder " + absent->string()});
  if (!evidence.record.state().faults().empty()) verdict.push_back(check_faults_applied(evidence));
  return verdict;
}

}  // namespace flotilla
