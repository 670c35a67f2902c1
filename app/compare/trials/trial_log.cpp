#include "app/compare/trials/trial_log.hpp"

#include <sys/file.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

namespace flotilla::compare {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Axis, key, values)
// Logs of earlier releases lack the last four.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Design, fingerprint, planners, axes, first_seed,
                                                seeds, shared_model, scores, setup, settings,
                                                matches_stops)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialKey, case_label, planner, seed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CurvePoint, distance_m, r2)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, measures, curve, failure, warning)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char* kLogFolder = "trials";

std::string with_timestamp(json line) {
  line["utc_s"] =
      std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  return line.dump(-1, ' ', false, json::error_handler_t::replace);
}

class LogReader {
 public:
  Result<> read(const fs::path& file) {
    std::ifstream lines(file);
    if (!lines) return invalid("{}: {}", file.string(), std::strerror(errno));
    int number = 0;
    for (std::string text; std::getline(lines, text);) {
      ++number;
      const json line = json::parse(text, nullptr, false);
      if (line.is_discarded()) continue;  // Cut short by a kill; its trial is simply run again.
      try {
        FLOTILLA_TRY(in_context(file.string(), add_line(line)));
      } catch (const json::exception& error) {
        return invalid("{}:{}: not a line that compare wrote: {}", file.string(), number,
                       error.what());
      }
    }
    return {};
  }

  Saved saved;

 private:
  Result<> add_line(const json& line) {
    const double utc_s = line.at("utc_s");
    if (!line.contains("design")) {
      const TrialKey key = line.at("key");
      if (is_latest(trial_utc_s_[key], utc_s)) saved.trials[key] = line.at("trial");
      return {};
    }
    const Design design = line.at("design");
    if (saved.design && saved.design->fingerprint != design.fingerprint) {
      return invalid("it belongs to another experiment than the other logs");
    }
    FLOTILLA_TRY(check(design));
    if (is_latest(design_utc_s_, utc_s)) saved.design = design;
    return {};
  }

  /// Also moves `latest_s` on to `utc_s`, if that is later.
  static bool is_latest(double& latest_s, double utc_s) {
    latest_s = std::max(latest_s, utc_s);
    return latest_s == utc_s;
  }

  double design_utc_s_ = 0;
  std::map<TrialKey, double> trial_utc_s_;
};

}  // namespace

Result<Saved> read_logs(const std::vector<fs::path>& folders) {
  LogReader reader;
  for (const fs::path& folder : folders) {
    std::error_code none_yet;
    for (const fs::path& file : fs::directory_iterator(folder / kLogFolder, none_yet)) {
      if (file.extension() == ".jsonl") FLOTILLA_TRY(reader.read(file));
    }
  }
  return std::move(reader.saved);
}

Result<TrialLog> TrialLog::open(const fs::path& folder, Shard shard, const Design& design) {
  TrialLog log;
  log.path_ = folder / kLogFolder / fmt::format("shard-{}-of-{}.jsonl", shard.number, shard.count);
  std::error_code error;
  fs::create_directories(log.path_.parent_path(), error);
  if (error) return invalid("{}: {}", folder.string(), error.message());
  std::FILE* file = std::fopen(log.path_.c_str(), "ae");
  if (file == nullptr) return invalid("{}: {}", log.path_.string(), std::strerror(errno));
  log.file_.reset(file, std::fclose);
  if (flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return invalid("{}: another compare is writing it; give each its own --shard",
                   log.path_.string());
  }
  FLOTILLA_TRY(
      log.write("\n" + with_timestamp({{"design", design}})));  // Ends any line that was cut short.
  return log;
}

Result<> TrialLog::append(const TrialKey& key, const Trial& trial) {
  return write(with_timestamp({{"key", key}, {"trial", trial}}));
}

Result<> TrialLog::write(const std::string& line) {
  if (std::fprintf(file_.get(), "%s\n", line.c_str()) < 0 || std::fflush(file_.get()) != 0) {
    return failed("{}: {}", path_.string(), std::strerror(errno));
  }
  return {};
}

}  // namespace flotilla::compare
