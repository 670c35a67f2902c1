#include "sim/chaos/record_checks.hpp"

namespace flotilla {

StoredJournals::StoredJournals(const pb::Record& record) : time_s_(record.state().time_s()) {
  for (const pb::StoredEntry& stored : record.entries()) {
    std::vector<const pb::Entry*>& entries = entries_[{stored.boat(), stored.journal()}];
    entries.push_back(&stored.entry());
    if (stored.entry().index() == entries.size() || disorder_) continue;
    disorder_ = {1, time_s_,
                 fmt::format("the store has a gap or a double at entry {} of {}",
                             stored.entry().index(), stored.boat())};
  }
}

std::optional<Violation> StoredJournals::compare(const JournalContents& journal,
                                                 bool reconnected) const {
  if (!journal.header) return {};
  const auto found = entries_.find({journal.header->boat(), journal.header->journal()});
  for (const pb::Entry& entry : journal.entries) {
    const bool arrived = found != entries_.end() && entry.index() <= found->second.size();
    if (arrived ? found->second[entry.index() - 1]->SerializeAsString() != entry.SerializeAsString()
                : reconnected && entry.has_sample()) {
      return Violation{
          1, time_s_,
          fmt::format("entry {} of {}'s journal is {}", entry.index(), journal.header->boat(),
                      arrived ? "stored wrongly" : "not stored")};
    }
  }
  return {};
}

}  // namespace flotilla
