#include "app/chaos/report_text.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <nlohmann/json.hpp>

#include "messages/mission/faults.hpp"

namespace flotilla::chaos {
namespace {

using Json = nlohmann::ordered_json;

Json failure_json(const Failure& failure) {
  Json json = {{"seed", failure.seed},
               {"guarantee", failure.violation.guarantee},
               {"time_s", failure.violation.time_s},
               {"what", failure.violation.what},
               {"replay", failure.replay_command}};
  if (!failure.violation.rule.empty()) json["rule"] = failure.violation.rule;
  if (failure.shrunk_faults) json["shrunk_faults"] = *failure.shrunk_faults;
  if (failure.saved) {
    json["report"] = failure.saved->timeline.string();
    json["replay_shrunk"] = failure.saved->replay_command;
  }
  return json;
}

}  // namespace

Summary summary_of(const Failure& failure) {
  Summary summary;
  summary.say(fmt::format("Seed {} {}\n  Replay: {}", failure.seed, describe(failure.violation),
                          failure.replay_command));
  if (failure.saved) {
    summary.say(fmt::format("  Shrunk: {}\n  Timeline: {}", failure.saved->replay_command,
                            failure.saved->timeline.string()));
  }
  if (failure.shrunk_faults.value_or("\n") != "\n") {
    summary.say("  These faults are enough:");
    summary.code(*failure.shrunk_faults);
  }
  return summary;
}

std::string describe(const Violation& violation) {
  if (violation.guarantee == 0) return fmt::format("missed {}: {}", violation.rule, violation.what);
  return fmt::format("broke guarantee {} {}", violation.guarantee, flotilla::to_text(violation));
}

std::string to_json(const Report& report) {
  Json json = {{"seeds", report.seeds}, {"failures", Json::array()}};
  for (const Failure& failure : report.failures) json["failures"].push_back(failure_json(failure));
  for (const FaultCount& count : report.faults) {
    json["faults"][fault_name(count.kind)] = {{"injected", count.injected},
                                              {"seeds_where_it_fired", count.seeds_where_it_fired}};
  }
  if (const auto& quality = report.map_quality) {
    json["map_quality"] = {{"seeds", quality->seeds},
                           {"r2_without_faults", quality->r2_without_faults},
                           {"r2_with_faults", quality->r2_with_faults}};
  }
  for (const Check& check : report.expectations) {
    json["expectations"].push_back({{"name", check.name},
                                    {"passed", check.passed},
                                    {"measured", check.measured},
                                    {"finding", check.finding}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_text(const Report& report) {
  constexpr const char* kRow = "{:<16} {:>9} {:>21}\n";
  std::string text = fmt::format(kRow, "fault", "injected", "seeds where it fired");
  for (const FaultCount& count : report.faults)
    text += fmt::format(kRow, fault_name(count.kind), count.injected, count.seeds_where_it_fired);
  if (const auto& quality = report.map_quality) {
    text += fmt::format("\nMean R² over {} seeds: {:.4f} without faults, {:.4f} with them.\n",
                        quality->seeds, quality->r2_without_faults, quality->r2_with_faults);
  }
  if (!report.expectations.empty())
    text += "\nAt worst, over the seeds:\n" + flotilla::to_text(report.expectations);
  for (const Failure& failure : report.failures) text += "\n" + summary_of(failure).text();
  if (report.failures.empty())
    text +=
        fmt::format("{} seed{} broke no guarantee.\n", report.seeds, report.seeds == 1 ? "" : "s");
  return text;
}

std::string shell_quoted(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("_-./=,:", letter) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace flotilla::chaos
