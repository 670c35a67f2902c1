#include "app/verdict/expectations.hpp"

#include <algorithm>
#include <map>

#include "app/analysis/final_models.hpp"
#include "app/outputs/tracks.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/faults.hpp"
#include "messages/record/samples.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

using pb::Event;
using pb::Fault;

struct Evidence {
  const Scenario& scenario;
  const pb::Record& record;
  std::span<const Score> scores;
};

/// A time for which the coordinator had a boat down as lost.
struct Loss {
  std::string boat;
  double lost_s = 0;
  double rejoined_s = HUGE_VAL;
};

std::vector<Loss> losses_of(const pb::Record& record) {
  std::vector<Loss> losses;
  std::map<std::string, std::size_t> latest;
  for (const Event& event : record.events()) {
    if (event.kind() == Event::LOST) {
      latest[event.boat()] = losses.size();
      losses.push_back({event.boat(), event.time_s()});
    } else if (const auto found = latest.find(event.boat());
               event.kind() == Event::REJOINED && found != latest.end()) {
      losses[found->second].rejoined_s = event.time_s();
      latest.erase(found);
    }
  }
  return losses;
}

/// Whether it keeps that boat and the coordinator from hearing each other.
bool cuts_off(const Fault& fault, const std::string& boat) {
  return silences(fault) && (aims_at(fault, boat) || fault.target() == kCoordinator);
}

/// The longest from the end of what cut a lost boat off until it was back.
double rejoin_s(const Evidence& evidence) {
  const pb::MissionState& state = evidence.record.state();
  double longest_s = 0;
  for (const Loss& loss : losses_of(evidence.record)) {
    double free_s = -HUGE_VAL;
    for (const Fault& fault : state.faults()) {
      if (cuts_off(fault, loss.boat) && fault.at_s() <= loss.rejoined_s)
        free_s = std::max(free_s, end_of(fault));
    }
    // One that no fault cut off, or whose fault outlasted the mission, had no time to be back by.
    if (std::isfinite(free_s) && free_s < state.time_s())
      longest_s = std::max(longest_s, loss.rejoined_s - free_s);
  }
  return longest_s;
}

/// The longest that a boat kept its water while it was cut off, even if it was never lost.
double kept_while_cut_off_s(const pb::Record& record) {
  std::map<std::string, double> working_since_s;
  double longest_s = 0;
  const auto add_stint = [&](const std::string& boat, double from_s, double until_s) {
    for (const Fault& fault : record.state().faults()) {
      const double overlap_s = std::min(until_s, end_of(fault)) - std::max(from_s, fault.at_s());
      if (overlap_s > longest_s && silences(fault) && aims_at(fault, boat)) longest_s = overlap_s;
    }
  };
  for (const Event& event : record.events()) {
    if (!event.has_boat_state()) continue;
    if (event.boat_state() == pb::BoatState::WORKING && event.trouble().empty()) {
      working_since_s.try_emplace(event.boat(), event.time_s());
    } else if (const auto stint = working_since_s.extract(event.boat())) {
      add_stint(event.boat(), stint.mapped(), event.time_s());
    }
  }
  for (const auto& [boat, since_s] : working_since_s)
    add_stint(boat, since_s, record.state().time_s());
  return longest_s;
}

/// The longest from the start of what cut a boat off until its water passed to the others.
double hand_over_s(const Evidence& evidence) {
  std::map<std::string, double> rejoined_s;
  double longest_s = kept_while_cut_off_s(evidence.record);
  for (const Loss& loss : losses_of(evidence.record)) {
    const double back_s = std::exchange(rejoined_s[loss.boat], loss.rejoined_s);
    double began_s = HUGE_VAL;
    double last_began_s = -HUGE_VAL;
    for (const Fault& fault : evidence.record.state().faults()) {
      if (fault.target() == kCoordinator || !cuts_off(fault, loss.boat) ||
          fault.at_s() > loss.lost_s)
        continue;
      last_began_s = std::max(last_began_s, fault.at_s());
      if (is_active(fault, loss.lost_s)) began_s = std::min(began_s, fault.at_s());
    }
    // A boat that restarts is lost only after its fault has ended.
    if (began_s == HUGE_VAL) began_s = last_began_s;
    if (began_s >= back_s) longest_s = std::max(longest_s, loss.lost_s - began_s);
  }
  return longest_s;
}

double finished_s(const Evidence& evidence) {
  const auto& events = evidence.record.events();
  const auto found = std::ranges::find(events, Event::FINISHED, &Event::kind);
  return found == events.end() ? HUGE_VAL : found->time_s();
}

double home_share(const Evidence& evidence) {
  const auto& members = evidence.record.members();
  const auto is_home = [](const pb::Member& member) {
    return member.report().phase() == pb::Report::HOME;
  };
  return static_cast<double>(std::ranges::count_if(members, is_home)) / members.size();
}

double samples(const Evidence& evidence) {
  return static_cast<double>(
      std::ranges::count_if(evidence.record.entries(), [](const pb::StoredEntry& stored) {
        return stored.entry().has_sample() && stored.journal() != kEarlierJournal;
      }));
}

double closest_approach_m(const Evidence& evidence) {
  const auto closest = closest_approach(tracks_of(evidence.record));
  return closest ? closest->distance_m : HUGE_VAL;
}

double least_r2(const Evidence& evidence) {
  const auto is_unknown = [](const Score& score) { return std::isnan(score.r2); };
  if (evidence.scores.empty() || std::ranges::any_of(evidence.scores, is_unknown)) return NAN;
  return std::ranges::min(evidence.scores, {}, &Score::r2).r2;
}

double greatest_rmse(const Evidence& evidence) {
  return evidence.scores.empty() ? NAN : std::ranges::max(evidence.scores, {}, &Score::rmse).rmse;
}

struct Expectation {
  enum class Bound { kFloor, kCeiling };
  double (*measure)(const Evidence&);
  Bound bound;
};
using enum Expectation::Bound;

/// By the keys of `[expect]`.
const std::map<std::string, Expectation> kExpectations = {
    {"r2_at_least", {least_r2, kFloor}},
    {"rmse_at_most", {greatest_rmse, kCeiling}},
    {"rejoin_within_s", {rejoin_s, kCeiling}},
    {"hand_over_within_s", {hand_over_s, kCeiling}},
    {"finished_within_s", {finished_s, kCeiling}},
    {"home_share_at_least", {home_share, kFloor}},
    {"samples_at_least", {samples, kFloor}},
    {"closest_approach_at_least_m", {closest_approach_m, kFloor}}};

}  // namespace

bool is_floor_expectation(const std::string& key) {
  const auto found = kExpectations.find(key);
  return found != kExpectations.end() && found->second.bound == kFloor;
}

Verdict check_expectations(const Scenario& scenario, const pb::Record& record,
                           std::span<const Score> scores) {
  const pb::Expectations& expect = scenario.mission.expect();
  std::vector<const google::protobuf::FieldDescriptor*> keys;
  pb::Expectations::GetReflection()->ListFields(expect, &keys);
  Verdict verdict;
  for (const auto* key : keys) {
    const double bound = pb::Expectations::GetReflection()->GetDouble(expect, key);
    const double measured = kExpectations.at(key->name()).measure({scenario, record, scores});
    const bool is_floor = is_floor_expectation(key->name());
    const std::string value = std::isnan(measured)   ? "it cannot be measured"
                              : std::isinf(measured) ? "never"
                                                     : fmt::format("{:.6g}", measured);
    verdict.push_back(
        {key->name(), is_floor ? measured >= bound : measured <= bound,
         fmt::format("{}, against at {} {:g}", value, is_floor ? "least" : "most", bound),
         measured});
  }
  return verdict;
}

bool expects_scores(const pb::Mission& mission) {
  return mission.expect().has_r2_at_least() || mission.expect().has_rmse_at_most();
}

Result<std::vector<Score>> scores_at(std::span<const Point> places, const Scenario& scenario,
                                     const pb::Record& record) {
  const ScreenedSamples screened = screen_samples(record, scenario);
  const double time_s = latest_time_s(screened.samples);
  const Models models = FLOTILLA_TRY(fit_models(screened, scenario));
  const Field field(scenario);
  if (!field.scored_sites().empty()) places = field.scored_sites();
  std::vector<Score> scores;
  for (std::size_t parameter = 0; parameter < models.size(); ++parameter) {
    std::vector<double> truth;
    for (const Point place : places) truth.push_back(field.value(parameter, place, time_s));
    scores.push_back(score(truth, models[parameter]->predict({places, {&time_s, 1}})));
  }
  return scores;
}

}  // namespace flotilla
