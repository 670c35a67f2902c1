#include "app/config/earlier_samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/config/placed_table.hpp"
#include "messages/record/samples.hpp"
#include "sim/world/simulated_stations.hpp"

namespace flotilla {
namespace {

Result<> add_file(int number, const Scenario& scenario, const NoteSink& note, pb::Record& record) {
  const pb::Mission& mission = scenario.mission;
  const pb::EarlierSamples& settings = mission.earlier(number);
  SampleFile file = FLOTILLA_TRY(table_file(settings.file(), settings, "earlier"));
  for (const pb::Parameter& parameter : mission.parameters())
    file.values.push_back(parameter.name());
  PlacedTable table = FLOTILLA_TRY(PlacedTable::read(file, scenario.water()));
  const Path& positions = table.positions();
  const auto is_given = [&](const pb::Parameter& parameter) {
    return table.has(parameter.name()) && !table.is_blank(parameter.name());
  };
  const bool names_any = std::ranges::any_of(mission.parameters(), is_given);
  if (!names_any && !settings.simulated()) {
    return invalid("{} has no column of numbers named for a parameter, such as '{}'; {}",
                   settings.file(), mission.parameters(0).name(), table.listing());
  }

  // A simulated table with no such column reads every parameter, and any number asks for that.
  std::vector<std::vector<double>> columns;
  std::vector<std::string> names;
  for (const pb::Parameter& parameter : mission.parameters()) {
    const bool named = is_given(parameter);
    columns.push_back(named ? FLOTILLA_TRY(table.numbers(parameter.name()))
                            : std::vector<double>(positions.size(), names_any ? NAN : 0));
    if (named || !names_any) names.push_back(parameter.name());
  }
  const int before = record.entries_size();
  const std::string source = earlier_source(std::to_string(number + 1), settings.calibration());
  for (std::size_t row = 0; row < positions.size(); ++row) {
    std::vector<double> values;
    values.reserve(columns.size());
    for (const std::vector<double>& column : columns) values.push_back(column[row]);
    if (!std::ranges::all_of(values, [](double value) { return std::isnan(value); }))
      add_earlier_sample(source, positions[row], 0, values, record);
  }
  const bool left_out = settings.simulated() && mission.fleet().boats() == 0;
  note(table.account(
      record.entries_size() - before,
      fmt::format("{} samples of {}{}", settings.simulated() ? "simulated" : "earlier",
                  fmt::join(names, ", "),
                  left_out ? ", left out since no fleet is simulated" : "")));
  if (settings.simulated() && names_any && !left_out) {
    note(
        "  Only its places are used: the values there are the simulated field's. To "
        "rehearse on the "
        "file's own, map it with `flotilla map`, and give that map as --truth.\n");
  }
  return {};
}

}  // namespace

Result<pb::Record> read_earlier_tables(const Scenario& scenario, const NoteSink& note) {
  pb::Record record;
  for (int i = 0; i < scenario.mission.earlier_size(); ++i)
    FLOTILLA_TRY(add_file(i, scenario, note, record));
  return record;
}

}  // namespace flotilla
