#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/log_file.hpp"
#include "core/point.hpp"
#include "messages/record/journal_format.hpp"

namespace flotilla {

/// `draw` is a random number, which names the journal.
pb::JournalHeader new_journal_header(const std::string& mission, const std::string& boat,
                                     Point home, std::uint64_t draw);

/// A boat's durable log of samples and track points, and its queue of unacknowledged ones.
class Journal {
 public:
  /// While the disk fails, this many entries wait in memory. Further track points are dropped;
  /// the boat takes no further samples.
  static constexpr std::size_t kMaxUnwritten = 4096;
  static constexpr int kEntriesPerHeartbeat = 256;

  /// Uses `fresh` if the file is empty. Fails if the file is another mission's or boat's.
  static Result<Journal> open(std::shared_ptr<LogFile> file, const pb::JournalHeader& fresh);

  [[nodiscard]] const pb::JournalHeader& header() const { return header_; }
  /// The last that the file held when it was opened.
  [[nodiscard]] const std::optional<pb::Entry>& last_track_point() const {
    return last_track_point_;
  }

  [[nodiscard]] const pb::Zones& zones() const { return zones_; }

  /// Queues them for `flush`, so that a boat which restarts out of contact still keeps out.
  void note_zones(const pb::Zones& zones);
  /// Numbers the entry and queues it for `flush`.
  void add(pb::Entry entry);
  /// Puts the queued entries on disk. Only then may they be sent.
  Result<> flush();
  void acknowledge(std::uint64_t index);
  /// The coordinator holds no more than this, whatever it said before: the rest is sent again.
  Result<> rewind(std::uint64_t index);

  /// Fills in the journal's part of a heartbeat.
  void describe(pb::Heartbeat& heartbeat, int max_entries = kEntriesPerHeartbeat) const;
  /// Entries on disk that the coordinator has not acknowledged.
  [[nodiscard]] std::size_t backlog() const { return unacknowledged_.size(); }

 private:
  std::shared_ptr<LogFile> file_;
  pb::JournalHeader header_;
  std::size_t size_bytes_ = 0;
  std::vector<pb::Entry> unwritten_;
  std::deque<pb::Entry> unacknowledged_;
  std::uint64_t last_index_ = 0;  ///< These three count only what is on disk.
  std::uint64_t last_sample_index_ = 0;
  std::uint64_t samples_ = 0;
  std::optional<pb::Entry> last_track_point_;
  pb::Zones zones_;
  bool has_unwritten_zones_ = false;
};

}  // namespace flotilla
