#include "drivers/table/formats/message_log.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "drivers/table/names.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kFirstReadingSlot = 3;
constexpr std::size_t kMaxValues = 50'000'000;
/// A reading of another message stands beside a row for this long.
constexpr double kMaxHeldS = 10;

bool is_fix(Point position) {
  return position != Point{} && std::abs(position.x) <= 180 && std::abs(position.y) <= 90;
}

/// Rounding keeps the text short: to a millisecond, and to about a millimetre.
void add_time_and_position(Records& records, double time_s, Point position) {
  records.add_number(std::round(time_s * 1e3) / 1e3);
  records.add_number(std::round(position.x * 1e8) / 1e8);
  records.add_number(std::round(position.y * 1e8) / 1e8);
}

/// The latest value of each column.
struct Slot {
  double value = NAN;
  double time_s = NAN;
  bool is_fresh = false;  ///< It belongs to the row that is being put together.
  bool is_held = false;
};

}  // namespace

MessageLog::MessageLog(const TableFormat& options) : options_(&options) {}

MessageLog::Channel MessageLog::channel(std::span<const std::string> columns) {
  if (columns.empty() || names_.size() > kMaxColumns) return {};
  const auto [entry, is_new] = channels_.try_emplace(fmt::to_string(fmt::join(columns, "\n")));
  Channel& channel = entry->second;
  if (!is_new) return channel;
  const auto holds_any = [&](const std::vector<std::string>& wanted) {
    return std::ranges::any_of(wanted, [&](const std::string& given) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (may_name(given, columns[i], names_.size() + i)) return true;
      }
      return false;
    });
  };
  channel.first_slot = slot_count_;
  channel.makes_rows = holds_any(options_->values);
  channel.is_wanted = channel.makes_rows || holds_any(options_->others);
  for (const std::string& column : columns) {
    names_.push_back(column);
    slots_.push_back(channel.is_wanted ? slot_count_++ : Sheet::kNotLoaded);
  }
  return channel;
}

void MessageLog::add(const Channel& channel, const Origin& origin, std::span<const double> values,
                     std::optional<Point> own_position) {
  if (!channel.is_wanted) return;
  messages_.push_back({origin,
                       own_position && is_fix(*own_position) ? *own_position : Point{NAN, NAN},
                       static_cast<std::uint32_t>(channel.first_slot),
                       static_cast<std::uint16_t>(values.size()), channel.makes_rows});
  values_.insert(values_.end(), values.begin(), values.end());
}

void MessageLog::add_fix(FixSource source, const Origin& origin, Point position) {
  if (!is_fix(position)) return;
  Fixes& track = vehicles_[origin.vehicle];
  if (source < track.source) track = {source, {}, {}};
  if (source != track.source) return;
  track.fixes.push_back({origin.time_s, position});
  track.lines.push_back(origin.line);
}

Result<> MessageLog::check_size() const {
  if (names_.size() > kMaxColumns) return invalid("has over {} columns", kMaxColumns);
  std::size_t fixes = 0;
  for (const auto& [vehicle, track] : vehicles_) fixes += track.fixes.size();
  if (std::max(fixes, messages_.size()) > kMaxRows || values_.size() > kMaxValues) {
    return invalid(
        "has over {} million messages, or {} million numbers, of the kinds that are used",
        kMaxRows / 1'000'000, kMaxValues / 1'000'000);
  }
  return {};
}

Result<> MessageLog::add_reading_rows(Records& records) const {
  std::map<int, Track> tracks;
  for (const auto& [vehicle, track] : vehicles_) tracks.emplace(vehicle, track.fixes);
  std::map<int, std::vector<Slot>> latest;
  const Message* row = nullptr;
  const auto end_row = [&] {
    const double time_s = row->origin.time_s;
    // A companion computer may send readings under a system id of its own.
    const auto track = tracks.size() == 1 ? tracks.begin() : tracks.find(row->origin.vehicle);
    add_time_and_position(records, time_s + clock_offset_s_,
                          is_fix(row->position) || track == tracks.end()
                              ? row->position
                              : track->second.at(time_s).value_or(row->position));
    for (Slot& slot : std::span(latest[row->origin.vehicle]).subspan(kFirstReadingSlot)) {
      if (slot.is_fresh && std::isnan(slot.value)) {
        records.add_cell("NaN");
      } else {
        const bool stands = slot.is_fresh || (slot.is_held && time_s - slot.time_s <= kMaxHeldS);
        records.add_number(stands ? slot.value : NAN);
      }
      slot.is_fresh = false;
    }
    records.end_row(row->origin.line);
    row = nullptr;
    return records.check_size();
  };

  auto value = values_.begin();
  for (const Message& message : messages_) {
    std::vector<Slot>& slots = latest[message.origin.vehicle];
    slots.resize(slot_count_);
    if (row != nullptr &&
        (row->origin.time_s != message.origin.time_s ||
         row->origin.vehicle != message.origin.vehicle || slots[message.first_slot].is_fresh)) {
      FLOTILLA_TRY(end_row());
    }
    if (row == nullptr && message.makes_row) row = &message;
    for (Slot& slot : std::span(slots).subspan(message.first_slot, message.count))
      slot = {*value++, message.origin.time_s, message.makes_row, !message.makes_row};
  }
  return row != nullptr ? end_row() : Result<>{};
}

void MessageLog::add_fix_rows(Sheet& sheet) const {
  const auto& [vehicle, track] = *std::ranges::max_element(
      vehicles_, {}, [](const auto& entry) { return entry.second.fixes.size(); });
  if (vehicles_.size() > 1) {
    sheet.notes.push_back(
        fmt::format("of its {} vehicles, only system {} is read", vehicles_.size(), vehicle));
  }
  for (std::size_t i = 0; i < track.fixes.size(); ++i) {
    add_time_and_position(sheet.records, track.fixes[i].time_s + clock_offset_s_,
                          track.fixes[i].position);
    sheet.records.end_row(track.lines[i]);
  }
}

Result<Sheet> MessageLog::sheet(std::string_view kind) const {
  FLOTILLA_TRY(check_size());
  Sheet sheet{.names = names_,
              .crs = "EPSG:4326",
              .position_columns = {{1, 2}},
              .time_column = 0,
              .is_message_log = true,
              .slots = slots_};
  FLOTILLA_TRY(add_reading_rows(sheet.records));
  if (sheet.records.size() == 0 && !vehicles_.empty()) add_fix_rows(sheet);
  if (sheet.records.size() > 0) return sheet;
  constexpr std::size_t kMostListed = 40;
  const auto readings = std::span(names_).subspan(kFirstReadingSlot);
  if (readings.empty()) return invalid("is {} with no position fix and no readings", kind);
  return invalid(
      "is {} with no position fix, so it needs a GPS log as --track, and a --value such as {}",
      kind,
      printable(
          fmt::to_string(fmt::join(readings.first(std::min(readings.size(), kMostListed)), ", "))));
}

}  // namespace flotilla::table
