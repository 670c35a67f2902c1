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

/// A check for each of those guarantees, and one that every fault could be applied.
Verdict check_guarantees(const LiveEvidence& evidence, std::span<const Violation> found);

}  // namespace flotilla
