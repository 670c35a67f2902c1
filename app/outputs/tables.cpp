#include "app/outputs/tables.hpp"

#include <fmt/chrono.h>

#include "app/outputs/geo/coordinates.hpp"
#include "app/outputs/text/csv.hpp"
#include "messages/convert/convert.hpp"
#include "messages/record/names.hpp"

namespace flotilla {
namespace {

std::string utc_text(const pb::Entry::Sample& sample) {
  constexpr double kYear9999S = 2.5e11;
  if (!sample.has_utc_s() || std::abs(sample.utc_s()) > kYear9999S) return {};
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(sample.utc_s())));
}

}  // namespace

std::string samples_csv(const ScreenedSamples& screened, const Scenario& scenario) {
  const auto any = [&](const auto& holds) {
    return std::ranges::any_of(screened.entries,
                               [&](const auto* stored) { return holds(stored->entry().sample()); });
  };
  const bool with_utc = any([](const pb::Entry::Sample& sample) { return sample.has_utc_s(); });
  const bool with_way = any([](const pb::Entry::Sample& sample) { return sample.under_way(); });
  std::string text = "boat,journal,seq,time_s,";
  text += scenario.water().spec().origin ? "lon,lat" : "x_m,y_m";
  text += fmt::format("{}{},flags", with_utc ? ",utc" : "", with_way ? ",under_way" : "");
  for (const auto& parameter : scenario.mission.parameters())
    text += "," + csv_text(parameter.name());

  for (std::size_t row = 0; row < screened.entries.size(); ++row) {
    const pb::StoredEntry& stored = *screened.entries[row];
    const pb::Entry::Sample& sample = stored.entry().sample();
    text += fmt::format("\n{},{},{},{:.3f},{}", csv_text(stored.boat()), csv_text(stored.journal()),
                        sample.seq(), stored.entry().time_s(),
                        coordinates(from_message(stored.entry().position()), scenario));
    if (with_utc) text += "," + utc_text(sample);
    if (with_way) text += sample.under_way() ? ",1" : ",0";
    text += "," + csv_text(screened.flags[row]);
    for (int i = 0; i < scenario.mission.parameters_size(); ++i) {
      text += "," + (i < sample.values_size() ? csv_number(sample.values(i)) : "");
    }
  }
  return text + "\n";
}

std::string events_csv(const pb::Record& record) {
  std::string text = "time_s,event,boat,reason\n";
  // A fault's start or end is logged a moment late, with the time at which it happened.
  std::vector<std::reference_wrapper<const pb::Event>> events(record.events().begin(),
                                                              record.events().end());
  std::ranges::stable_sort(events, {}, [](const pb::Event& event) { return event.time_s(); });
  for (const pb::Event& event : events) {
    text += fmt::format("{:.3f},{},{},{}\n", event.time_s(), name_of(event.kind()),
                        csv_text(event.boat()), csv_text(event.reason()));
  }
  return text;
}

}  // namespace flotilla
