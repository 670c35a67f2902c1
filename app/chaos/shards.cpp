#include "app/chaos/shards.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/chaos/report_text.hpp"
#include "app/chaos/seed_outcome.hpp"
#include "drivers/storage/files.hpp"

namespace flotilla::chaos {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

fs::path shard_file(const fs::path& folder, std::uint64_t number) {
  return folder / fmt::format("shard-{}.json", number);
}

Failure failure_from(const json& saved) {
  Failure failure{
      saved.at("seed"),
      {saved.at("guarantee"), saved.at("time_s"), saved.at("what"), saved.value("rule", "")},
      saved.at("replay")};
  if (saved.contains("shrunk_faults"))
    failure.shrunk_faults = saved["shrunk_faults"].get<std::string>();
  if (saved.contains("report"))
    failure.saved = {saved["report"].get<std::string>(), saved.at("replay_shrunk")};
  return failure;
}

/// The reverse of `to_json`.
Report report_from(const json& saved) {
  Report report{.seeds = saved.at("seeds"), .seeds_run = saved.at("seeds_run")};
  for (const FaultKind& kind : fault_kinds()) {
    if (report.seeds == 0) break;
    const json& count = saved.at("faults").at(fault_name(kind.kind));
    report.faults.push_back({kind.kind, count.at("injected"), count.at("seeds_where_it_fired")});
  }
  if (const auto quality = saved.find("map_quality"); quality != saved.end())
    report.map_quality = {quality->at("seeds"), quality->at("r2_without_faults"),
                          quality->at("r2_with_faults")};
  for (const json& failure : saved.at("failures")) report.failures.push_back(failure_from(failure));
  for (const json& check : saved.value("expectations", json::array())) {
    report.expectations.push_back(
        {check.at("name"), check.at("passed"), check.at("finding"),
         check.at("measured").is_number() ? check["measured"].get<double>() : NAN});
  }
  return report;
}

Result<Report> merge_shards(const fs::path& folder) {
  Report whole;
  json sweep;
  for (std::uint64_t number = 1; number == 1 || number <= sweep.at("shards"); ++number) {
    const fs::path file = shard_file(folder, number);
    if (!fs::exists(file)) return invalid("{} is missing; run shard {}", file.string(), number);
    const json saved = json::parse(FLOTILLA_TRY(read_file(file)));
    if (number == 1) sweep = saved.at("sweep");
    if (saved.at("sweep") != sweep)
      return invalid("{} is of another sweep than shard 1", file.string());
    add_to(whole, report_from(saved));
  }
  std::ranges::sort(whole.failures, {}, &Failure::seed);
  std::ranges::sort(whole.seeds_run);
  return whole;
}

}  // namespace

Result<> save_shard(const Report& report, const Request& request) {
  json saved = json::parse(to_json(report));
  saved["seeds_run"] = report.seeds_run;
  saved["sweep"] = {{"command", request.replay_command},
                    {"first_seed", request.seeds.front()},
                    {"seeds", request.seeds.size()},
                    {"shards", request.shard.count}};
  return replace_file(shard_file(*request.folder, request.shard.number),
                      saved.dump(-1, ' ', false, json::error_handler_t::replace));
}

Result<Report> merge(const fs::path& folder) {
  try {
    Report whole = FLOTILLA_TRY(merge_shards(folder));
    FLOTILLA_TRY(replace_file(folder / "chaos.json", to_json(whole)));
    return whole;
  } catch (const json::exception& error) {
    return invalid("a shard in {} is damaged: {}", folder.string(), error.what());
  }
}

}  // namespace flotilla::chaos
