#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "app/verdict/verdict.hpp"
#include "sim/chaos/protocol_checker.hpp"

namespace flotilla {

struct LiveEvidence {
  const Scenario& scenario;
  const pb::Record& record;
  const ProtocolChecker& protocol;
  std::vector<std::filesystem::path> journal_folders;
  const std::set<std::string>& programs;  ///< The boats whose programs Flotilla ran.
};

/// Of the guarantees that can be seen from the coordinator's end, from its store and from the
/// boats' journals.
std::vector<Violation> find_violations(const LiveEvidence& evidence);

/// A check for each of those guarantees that could be checked, one that every fault could be
/// applied, and a failure if a folder of journals is missing. A guarantee that broke before a
/// restart stays broken. Until the end, only those are given.
Verdict check_guarantees(const LiveEvidence& evidence, std::span<const Violation> found);

/// The evidence for those checks is gone with the process, so they are stored with the mission.
Verdict stored_checks(const pb::Record& record);
void set_stored_checks(const Verdict& verdict, pb::MissionState& state);

}  // namespace flotilla
