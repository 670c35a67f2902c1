// A log of NMEA 0183 sentences. Only fixes carry a time, so a reading belongs to the fix before it,
// and several readings of one kind are spread evenly up to the next fix.
#include "drivers/sensors/nmea.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "drivers/table/cells.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/formats/message_log.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

/// Without what a logger puts round it, such as a time or a tag block. Empty if there is none.
std::string_view sentence_in(std::string_view line) {
  constexpr std::size_t kChecksumBytes = 3;
  const std::size_t start = line.find('$');
  if (start == std::string_view::npos) return {};
  line.remove_prefix(start);
  const std::size_t star = line.find('*');
  return star == std::string_view::npos ? trimmed(line) : line.substr(0, star + kChecksumBytes);
}

class NmeaReader {
 public:
  explicit NmeaReader(const TableFormat& options) : log_(options) {}

  Result<> take(std::string_view line, int number) {
    const std::string_view text = sentence_in(line);
    if (text.empty()) return {};
    const Result<nmea::Sentence> sentence = nmea::Sentence::parse(text);
    // Some old instruments send no checksum. From one that does, such a sentence was cut short.
    if (sentence && sentence->has_checksum() && !sentence->type().empty())
      summed_.emplace(sentence->address());
    if (!sentence || (!sentence->has_checksum() && summed_.contains(sentence->address()))) {
      ++damaged_;
      return {};
    }
    const nmea::Navigation navigation = nmea::navigation_in(*sentence);
    if (navigation.day && navigation.clock_s)
      set_date(*navigation.day * kDayS + *navigation.clock_s);
    if (navigation.is_fix_report) take_fix(navigation, number);
    for (const nmea::Reading& reading : nmea::readings_in(*sentence))
      take_reading(*sentence, reading, number);
    if (pending_.size() > kMaxRows)
      return invalid("has over {} million rows", kMaxRows / 1'000'000);
    return log_.check_size();
  }

  Result<Sheet> finish() {
    end_epoch(fix_s_ + period_s_);

    if (!has_fix_reports_)
      return invalid(
          "is an NMEA log with no RMC, GGA, GLL or GNS sentence, so its readings have no position "
          "or time");
    Sheet sheet = FLOTILLA_TRY(log_.sheet("an NMEA log"));
    if (damaged_ > 0) {
      sheet.notes.push_back(fmt::format(
          "{} sentences are cut short or fail their checksum, and are not read", damaged_));
    }
    return sheet;
  }

 private:
  struct Pending {
    MessageLog::Channel channel;
    int line = 0;
    double value = 0;
    double share = 0;  ///< Its number among those of its kind, and then its share of the epoch.
  };

  /// Of all times with that time of day, the one nearest to the last that was seen.
  double unwrapped(double clock_s) {
    if (std::isnan(latest_s_)) return latest_s_ = clock_s;
    return latest_s_ += std::remainder(clock_s - latest_s_, kDayS);
  }

  /// Times count from the log's first midnight, so the first date also dates what came before it.
  void set_date(double time_s) {
    if (!first_midnight_s_) first_midnight_s_ = time_s - unwrapped(std::fmod(time_s, kDayS));
    log_.set_clock_offset(*first_midnight_s_);
    latest_s_ = time_s - *first_midnight_s_;
  }

  void take_fix(const nmea::Navigation& navigation, int line) {
    has_clock_ = has_clock_ || navigation.clock_s;
    if (has_clock_ && !navigation.clock_s) return;
    if (!has_clock_ && !navigation.position) return;
    // An old GLL has no time, so its fixes are counted instead.
    const double time_s = navigation.clock_s ? unwrapped(*navigation.clock_s)
                          : has_fix_reports_ ? fix_s_ + 1
                                             : 0;
    if (time_s != fix_s_) {
      end_epoch(time_s);
      if (time_s > fix_s_) period_s_ = time_s - fix_s_;
      fix_s_ = time_s;
      is_placed_ = false;
    }
    has_fix_reports_ = true;
    if (!navigation.position || is_placed_) return;
    log_.add_fix(MessageLog::FixSource::kReceiver, {line, 0, time_s}, *navigation.position);
    is_placed_ = true;
  }

  /// A quantity's column is that of the first sender of it, and others' are as in SDDBT.depth.
  void take_reading(const nmea::Sentence& sentence, const nmea::Reading& reading, int line) {
    if (std::isnan(reading.value) && !senders_.contains(reading.name)) return;
    const std::string& first = senders_.try_emplace(reading.name, sentence.address()).first->second;
    const MessageLog::Channel channel = log_.channel(
        first == sentence.address() ? reading.name
                                    : fmt::format("{}.{}", sentence.address(), reading.name));
    if (channel.is_wanted)
      pending_.push_back({channel, line, reading.value, counts_[channel.first_slot]++});
  }

  void end_epoch(double next_s) {
    for (Pending& reading : pending_) reading.share /= counts_[reading.channel.first_slot];
    std::ranges::stable_sort(pending_, {}, &Pending::share);
    const double length_s = next_s > fix_s_ ? next_s - fix_s_ : period_s_;
    for (const Pending& reading : pending_)
      log_.add(reading.channel, {reading.line, 0, fix_s_ + reading.share * length_s},
               std::array{reading.value});
    pending_.clear();
    counts_.clear();
  }

  MessageLog log_;
  std::set<std::string, std::less<>> summed_;
  std::map<std::string, std::string> senders_;
  std::size_t damaged_ = 0;

  std::optional<double> first_midnight_s_;
  double latest_s_ = NAN;
  bool has_clock_ = false;
  bool has_fix_reports_ = false;

  // The epoch: from one fix to the next.
  double fix_s_ = NAN;
  double period_s_ = 1;
  bool is_placed_ = false;
  std::vector<Pending> pending_;
  std::map<std::size_t, double> counts_;
};

/// A third of the lines is enough, since a log may hold a banner and other instruments' lines.
bool is_nmea(const Source& source) {
  constexpr std::size_t kAddressEnd = 6;
  std::size_t lines = 0;
  std::size_t sentences = 0;
  for (const std::string& line : source.head_lines()) {
    const std::string_view text =
        std::string_view(line).substr(std::min(line.find_first_of("$!"), line.size()));
    lines += line.empty() ? 0 : 1;
    if (text.size() > kAddressEnd && text[kAddressEnd] == ',' &&
        std::ranges::all_of(text.substr(3, 3), is_letter)) {
      ++sentences;
    }
  }
  return 3 * sentences > lines;
}

Result<Sheet> read_nmea(Source& source, const TableFormat& options) {
  NmeaReader reader(options);
  FLOTILLA_TRY(source.read_lines(
      [&](std::string_view line, int number) { return reader.take(line, number); }));
  return reader.finish();
}

}  // namespace

const Format kNmea{.max_mb = 2048, .recognises = is_nmea, .read = read_nmea};

}  // namespace flotilla::table
