#pragma once

// Checks that need only what a mission leaves behind, and so serve in virtual time and live.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/record.pb.h"
#include "messages/record/journal_format.hpp"
#include "sim/chaos/violation.hpp"

namespace flotilla {

/// Guarantee 1, by a record's entries. The record must outlive it.
class StoredJournals {
 public:
  explicit StoredJournals(const pb::Record& record);

  /// A gap or a double in any journal.
  [[nodiscard]] const std::optional<Violation>& disorder() const { return disorder_; }
  /// An entry of the boat's own file that is stored wrongly; or, if it `reconnected`, a sample that
  /// is not stored.
  [[nodiscard]] std::optional<Violation> compare(const JournalContents& journal,
                                                 bool reconnected) const;

 private:
  double time_s_;
  std::map<std::pair<std::string, std::string>, std::vector<const pb::Entry*>> entries_;
  std::optional<Violation> disorder_;
};

}  // namespace flotilla
