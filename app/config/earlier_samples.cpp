#include "app/config/earlier_samples.hpp"

#include <fmt/format.h>

#include "drivers/table/columns.hpp"
#include "drivers/table/read_samples.hpp"
#include "messages/convert.hpp"
#include "messages/samples.hpp"

namespace flotilla {
namespace {

void print_account(const SampleFile& file, const EarlierSamples& read) {
  constexpr std::size_t kMostListed = 10;
  fmt::print("{}: {} earlier samples of {}; {} rows skipped\n", file.path.string(),
             read.samples.size(), fmt::join(file.values, ", "), read.skipped.size());
  for (const std::string& note : read.notes) fmt::print("  {}\n", note);
  for (std::size_t i = 0; i < std::min(read.skipped.size(), kMostListed); ++i) {
    fmt::print("  line {}: {}\n", read.skipped[i].line, read.skipped[i].reason);
  }
}

Result<> add_file(int number, const Scenario& scenario, pb::Record& record) {
  const pb::Mission& mission = scenario.mission;
  const pb::EarlierSamples& settings = mission.earlier(number);
  SampleFile file{.path = settings.file(), .position = {settings.x(), settings.y()}};
  file.format.crs = settings.crs();
  const Table columns = FLOTILLA_TRY(read_table(file));
  std::vector<int> parameters;
  for (int i = 0; i < mission.parameters_size(); ++i) {
    if (!table::find_column(columns, mission.parameters(i).name(), "parameters")) continue;
    parameters.push_back(i);
    file.values.push_back(mission.parameters(i).name());
  }
  if (parameters.empty()) {
    return invalid("{} has no column named for a parameter, such as '{}'; it has {}",
                   settings.file(), mission.parameters(0).name(), table::listing(columns));
  }
  const EarlierSamples read = FLOTILLA_TRY(read_samples(file, scenario.water().spec().origin));
  if (std::ranges::none_of(read.samples, [&](const Sample& sample) {
        return scenario.water().is_water(sample.position);
      })) {
    return invalid("{}: no sample lies on the water; check its position columns and crs",
                   settings.file());
  }
  print_account(file, read);

  std::uint64_t seq = 0;
  for (const Sample& sample : read.samples) {
    pb::StoredEntry& stored = *record.add_entries();
    stored.set_boat(fmt::format("earlier/{}", number + 1));  // No boat's name has a '/'.
    stored.set_journal(kEarlierJournal);
    pb::Entry& entry = *stored.mutable_entry();
    entry.set_index(++seq);
    entry.set_time_s(sample.time_s);
    *entry.mutable_position() = to_message(sample.position);
    entry.mutable_sample()->set_seq(seq);
    auto& values = *entry.mutable_sample()->mutable_values();
    values.Resize(mission.parameters_size(), NAN);
    for (std::size_t i = 0; i < parameters.size(); ++i) values[parameters[i]] = sample.values[i];
  }
  return {};
}

}  // namespace

Result<pb::Record> read_earlier_samples(const Scenario& scenario) {
  pb::Record record;
  for (int i = 0; i < scenario.mission.earlier_size(); ++i)
    FLOTILLA_TRY(add_file(i, scenario, record));
  return record;
}

}  // namespace flotilla
