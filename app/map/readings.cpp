#include "app/map/readings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "app/config/censored.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/time/times.hpp"

namespace flotilla::mapping {
namespace {

using Row = SampleRows::Row;

/// A column with fewer rows than this for each of its names is of samples, not of sensors.
constexpr std::size_t kMinRowsPerSensor = 3;

std::optional<std::size_t> sensor_column(const Table& table, const SampleRows& samples) {
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    std::vector<std::string> words = table::words_of(table.names()[column]);
    if (words.size() == 2 && table::has_any({&words[1], 1}, {"id", "name", "number", "serial"}))
      words.pop_back();
    if (words.size() != 1 || !table::has_any(words, {"boat", "vehicle", "vessel", "platform",
                                                     "sensor", "sonde", "instrument"}))
      continue;
    std::set<std::string_view> names;
    for (const Row& row : samples.rows) names.insert(table.cell(row.index, column));
    if (names.size() * kMinRowsPerSensor <= samples.rows.size()) return column;
  }
  return std::nullopt;
}

/// The last of `numbers` that applies to each value.
Result<std::vector<std::optional<double>>> by_value(std::span<const NumberFor> numbers,
                                                    const std::vector<std::string>& names,
                                                    const std::string& flag) {
  std::vector<std::optional<double>> chosen(names.size());
  for (const auto& [name, number] : numbers) {
    if (!name.empty() && std::ranges::count(names, name) == 0)
      return unknown_name(flag + " value", name, names);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (name.empty() || name == names[i]) chosen[i] = number;
    }
  }
  return chosen;
}

/// Returns the highest limit that a cell lies below, or 0.
double replace_censored(std::size_t value, SampleRows& samples) {
  double limit = 0;
  std::size_t count = 0;
  for (Row& row : samples.rows) {
    if (row.censoring(value) == table::Censoring::kNone) continue;
    ++count;
    if (row.censoring(value) == table::Censoring::kBelow)
      limit = std::max(limit, row.sample.values[value]);
    row.sample.values[value] = value_to_fit(row, value);
  }
  if (count > 0) {
    samples.notes.push_back(fmt::format(
        "{} has {} readings beyond a limit; each <x counts as half of x, and each >x as x",
        samples.value_names[value], count));
  }
  return limit;
}

/// The rows by their clock, or as they stand if any has none. Times are since the first.
struct Sequence {
  explicit Sequence(SampleRows& table) {
    for (Row& row : table.rows) rows.push_back(&row);
    has_times =
        std::ranges::all_of(rows, [](const Row* row) { return std::isfinite(row->clock_s); });
    if (has_times && !std::ranges::is_sorted(rows, {}, &Row::clock_s))
      std::ranges::stable_sort(rows, {}, &Row::clock_s);
    samples.reserve(rows.size());
    for (const Row* row : rows) {
      samples.push_back(row->sample);
      samples.back().time_s =
          has_times ? row->clock_s - rows[0]->clock_s : static_cast<double>(samples.size());
    }
  }

  /// Whether a logger wrote them. People with a bottle take longer.
  [[nodiscard]] bool is_log() const {
    constexpr double kMaxLoggerStepS = 120;
    std::size_t quick_steps = 0;
    for (std::size_t i = 1; i < samples.size(); ++i)
      quick_steps += samples[i].time_s - samples[i - 1].time_s <= kMaxLoggerStepS ? 1 : 0;
    // Rows with a date and no time of day all fall at one moment.
    const bool ticks = std::fmod(samples.back().time_s, table::kDayS) > 0;
    return has_times && ticks && 2 * quick_steps > samples.size();
  }

  std::vector<Row*> rows;
  std::vector<Sample> samples;
  bool has_times = false;
};

}  // namespace

Result<SampleRows> read_rows(const SampleFile& file, const std::string& sensor) {
  const Table table = FLOTILLA_TRY(read_table(file));
  SampleRows samples = FLOTILLA_TRY(sample_rows(table, file));
  const std::optional<std::size_t> column =
      sensor.empty() ? sensor_column(table, samples)
                     : FLOTILLA_TRY(in_context(file.path.string(),
                                               table::find_column(table, sensor, "--sensor")));
  if (!column) return samples;
  for (Row& row : samples.rows) row.sample.source = table.cell(row.index, *column);
  return samples;
}

Result<std::vector<ParameterTraits>> value_traits(const MapRequest& request, SampleRows& samples) {
  const std::vector<std::string>& names = samples.value_names;
  const auto lowest = FLOTILLA_TRY(by_value(request.lowest, names, "--lowest"));
  const auto highest = FLOTILLA_TRY(by_value(request.highest, names, "--highest"));
  const auto at_shore = FLOTILLA_TRY(by_value(request.shore_value, names, "--shore-value"));
  std::vector<ParameterTraits> all;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const ParameterTraits& traits = all.emplace_back(
        ParameterTraits{lowest[i].value_or(-HUGE_VAL), highest[i].value_or(HUGE_VAL), at_shore[i],
                        replace_censored(i, samples), direction_period(names[i])});
    if (traits.lowest >= traits.highest)
      return invalid("{}: --lowest must be below --highest", names[i]);
    const auto is_outside = [&](double value) {
      return value < traits.lowest || value > traits.highest;
    };
    if (is_outside(traits.shore_value.value_or(NAN)))
      return invalid("{}: --shore-value must lie between --lowest and --highest", names[i]);
    const auto outside = std::ranges::count_if(
        samples.rows, [&](const Row& row) { return is_outside(row.sample.values[i]); });
    if (outside > 0) {
      samples.notes.push_back(
          fmt::format("{} has {} readings beyond --lowest or --highest, which are used; --where "
                      "leaves them out",
                      names[i], outside));
    }
    if (traits.period > 0) {
      samples.notes.push_back(fmt::format(
          "{} is taken for a direction, from 0 to {:.3g}, and averaged round the compass", names[i],
          traits.period));
    }
  }
  return all;
}

void screen_survey(const MapRequest& request, Survey& survey) {
  SampleRows& table = survey.samples;
  survey.calibrations.resize(table.value_names.size());
  const bool has_sources = std::ranges::any_of(
      table.rows, [&](const Row& row) { return row.sample.source != table.rows[0].sample.source; });
  // Screening knows places and times, and would take a change with depth for a fault.
  if (!request.screening || request.has_depth() || !(has_sources || survey.has_times)) return;
  const Sequence sequence(table);
  if (!has_sources && !sequence.is_log()) return;
  std::vector<SkippedRow> flagged;
  for (std::size_t value = 0; value < table.value_names.size(); ++value) {
    Screening screening = screen_readings(sequence.samples, value,
                                          {.has_times = sequence.has_times,
                                           .field_changes = survey.time_s.has_value(),
                                           .flags_lone_surprises = false,
                                           .water = survey.area.get(),
                                           .traits = survey.traits[value]});
    for (std::size_t i = 0; i < sequence.rows.size(); ++i) {
      Row& row = *sequence.rows[i];
      row.sample.values[value] = screening.values[i];
      if (screening.flags[i] == ReadingFlag::kGood) continue;
      const bool others_remain =
          !std::ranges::all_of(row.sample.values, [](double one) { return std::isnan(one); });
      flagged.push_back({row.line,
                         fmt::format("{} is flagged as {}", table.value_names[value],
                                     flag_name(screening.flags[i])),
                         others_remain});
    }
    survey.calibrations[value] = std::move(screening.calibration);
  }
  if (flagged.empty()) return;
  table.notes.push_back(fmt::format(
      "{} readings of a faulty sensor are left out; --no-screening keeps them", flagged.size()));
  table.skipped.insert(table.skipped.end(), flagged.begin(), flagged.end());
  std::erase_if(table.rows, [](const Row& row) {
    return std::ranges::all_of(row.sample.values, [](double one) { return std::isnan(one); });
  });
}

}  // namespace flotilla::mapping
