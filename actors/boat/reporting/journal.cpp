#include "actors/boat/reporting/journal.hpp"

#include "messages/convert/convert.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {

pb::JournalHeader new_journal_header(const std::string& mission, const std::string& boat,
                                     Point home, std::uint64_t draw) {
  pb::JournalHeader header;
  header.set_mission(mission);
  header.set_boat(boat);
  header.set_journal(fmt::format("j{:010x}", draw >> 24));
  *header.mutable_home() = to_message(home);
  return header;
}

Result<Journal> Journal::open(std::shared_ptr<LogFile> file, const pb::JournalHeader& fresh) {
  const std::string bytes = FLOTILLA_TRY(file->read());
  JournalContents contents = FLOTILLA_TRY(parse_journal(bytes));
  // A torn end is about to be cut off, so it must be on the disk and not only in one read of it.
  constexpr int kRereads = 3;
  for (int read = 0; read < kRereads && contents.whole_bytes < bytes.size(); ++read) {
    if (FLOTILLA_TRY(file->read()) != bytes)
      return failed("two reads of the journal differ, so its disk is failing");
  }
  Journal journal;
  journal.header_ = contents.header.value_or(fresh);
  journal.header_.set_format_version(kJournalFormatVersion);
  if (journal.header_.mission() != fresh.mission() || journal.header_.boat() != fresh.boat()) {
    return invalid("the journal is that of boat '{}' in mission {}", journal.header_.boat(),
                   journal.header_.mission());
  }
  // The last program may have died between writing and syncing.
  if (contents.header) FLOTILLA_TRY(file->sync());
  journal.file_ = std::move(file);
  journal.size_bytes_ = contents.whole_bytes;
  journal.zones_ = std::move(contents.zones);
  journal.last_index_ = contents.entries.size();
  for (pb::Entry& entry : contents.entries) {
    if (entry.has_sample()) {
      journal.samples_ = entry.sample().seq();
      journal.last_sample_index_ = entry.index();
    } else {
      journal.last_track_point_ = entry;
    }
    journal.unacknowledged_.push_back(std::move(entry));
  }
  return journal;
}

void Journal::add(pb::Entry entry) {
  // One garbled track point from a vehicle must not make the samples after it unreadable.
  if (entry.has_track() && !validate(entry)) return;
  if (entry.has_sample() || unwritten_.size() < kMaxUnwritten)
    unwritten_.push_back(std::move(entry));
}

void Journal::note_zones(const pb::Zones& zones) {
  zones_ = zones;
  has_unwritten_zones_ = true;
}

Result<> Journal::flush() {
  if (unwritten_.empty() && !has_unwritten_zones_) return {};
  std::string bytes;
  if (size_bytes_ == 0) append_frame(header_, bytes);
  if (has_unwritten_zones_) {
    pb::Entry note;
    *note.mutable_zones() = zones_;
    append_frame(note, bytes);
  }
  std::uint64_t index = last_index_;
  std::uint64_t samples = samples_;
  for (pb::Entry& entry : unwritten_) {
    entry.set_index(++index);
    if (entry.has_sample()) entry.mutable_sample()->set_seq(++samples);
    append_frame(entry, bytes);
  }
  FLOTILLA_TRY(file_->write_at(size_bytes_, bytes));
  FLOTILLA_TRY(file_->sync());

  size_bytes_ += bytes.size();
  has_unwritten_zones_ = false;
  last_index_ = index;
  samples_ = samples;
  for (pb::Entry& entry : unwritten_) {
    if (entry.has_sample()) last_sample_index_ = entry.index();
    unacknowledged_.push_back(std::move(entry));
  }
  unwritten_.clear();
  return {};
}

void Journal::acknowledge(std::uint64_t index) {
  while (!unacknowledged_.empty() && unacknowledged_.front().index() <= index) {
    unacknowledged_.pop_front();
  }
}

Result<> Journal::rewind(std::uint64_t index) {
  if (index >= last_index_ - backlog()) return {};
  const JournalContents contents = FLOTILLA_TRY(file_->read().and_then(parse_journal));
  if (contents.entries.size() < last_index_) return failed("the journal is shorter than it was");
  unacknowledged_.assign(contents.entries.begin() + index, contents.entries.begin() + last_index_);
  return {};
}

void Journal::describe(pb::Heartbeat& heartbeat, int max_entries) const {
  heartbeat.set_mission(header_.mission());
  heartbeat.set_journal(header_.journal());
  heartbeat.set_last_index(last_index_);
  heartbeat.set_last_sample_index(last_sample_index_);
  for (const pb::Entry& entry : unacknowledged_) {
    if (heartbeat.entries_size() == max_entries) break;
    *heartbeat.add_entries() = entry;
  }
}

}  // namespace flotilla
