#include "app/python/call.hpp"

#include <algorithm>
#include <utility>

#include "app/chaos/chaos_command.hpp"
#include "app/chaos/report_text.hpp"
#include "app/compare/compare.hpp"
#include "app/compare/compare_command.hpp"
#include "app/config/mission_flags.hpp"
#include "app/map/map_flags.hpp"
#include "app/map/run.hpp"
#include "app/outputs/export.hpp"
#include "app/pictures/picture_flag.hpp"
#include "app/simulate/run.hpp"
#include "drivers/outside_planner/dialogue.hpp"

namespace flotilla::python {
namespace {

struct Context {
  const Arguments& arguments;
  Reporter reporter;
  std::stop_token stop;
};

Result<Call::Report> run_mission(const Context& context) {
  const Arguments& arguments = context.arguments;
  const simulate::Request request{.mission = FLOTILLA_TRY(read_mission(arguments)),
                                  .mission_file = arguments.text("MISSION"),
                                  .folder = arguments.text("--out"),
                                  .overwrite = arguments.has("--overwrite"),
                                  .note = context.reporter.note,
                                  .stop = context.stop};
  const Verdict verdict = FLOTILLA_TRY(simulate::run(request)).verdict;
  if (!std::ranges::all_of(verdict, &Check::passed)) context.reporter.note(to_text(verdict));
  return {};
}

Result<Call::Report> run_comparison(const Context& context) {
  compare::Request request = FLOTILLA_TRY(compare::read_request(context.arguments));
  request.stop = context.stop;
  const compare::Outcome outcome = FLOTILLA_TRY(compare::run(request, context.reporter));
  if (outcome.failed_trials > 0) {
    context.reporter.note(
        fmt::format("{} trials failed; the results give each cause\n", outcome.failed_trials));
  }
  return Call::Report{{"text", outcome.comparison ? outcome.comparison->tables : ""}};
}

Result<Call::Report> run_chaos(const Context& context) {
  chaos::Request request = FLOTILLA_TRY(chaos::read_request(context.arguments));
  request.stop = context.stop;
  const chaos::Report report = FLOTILLA_TRY(chaos::run(request, context.reporter));
  return Call::Report{{"text", chaos::to_text(report)}, {"json", chaos::to_json(report)}};
}

Result<Call::Report> map_samples(const Context& context) {
  const mapping::MapRequest request = FLOTILLA_TRY(mapping::read_request(context.arguments));
  const PictureFormats pictures = FLOTILLA_TRY(read_picture_flag(context.arguments));
  std::string text;
  FLOTILLA_TRY(mapping::run(request, pictures, [&](const std::string& part) { text += part; }));
  return Call::Report{{"text", text}};
}

Result<Call::Report> export_outputs(const Context& context) {
  FLOTILLA_TRY(export_mission(
      {.source = context.arguments.text("DIR"), .out = context.arguments.text("--out")}));
  return {};
}

const std::map<std::string, Result<Call::Report> (*)(const Context&)> kCommands = {
    {"run", run_mission},
    {"compare", run_comparison},
    {"chaos", run_chaos},
    {"map", map_samples},
    {"export", export_outputs}};

}  // namespace

const std::vector<Flag>& Call::flags(const std::string& command) {
  return CommandRegistry::all().at(command).flags;
}

std::string Call::schema() { return Dialogue::schema(); }

void Call::start(const std::string& command, const Arguments& arguments) {
  job_.start([this, run = kCommands.at(command), arguments](std::stop_token stop) -> Result<> {
    const auto note = [this](const std::string& lines) {
      const std::scoped_lock lock(notes_mutex_);
      notes_ += lines;
    };
    report_ = FLOTILLA_TRY(run({arguments, {.note = note}, std::move(stop)}));
    return {};
  });
}

void Call::stop() {
  question_ = nullptr;
  job_.stop();
}

std::optional<Call::OpenRequest> Call::wait(double timeout_s) {
  question_ = job_.wait(std::chrono::duration<double>(timeout_s));
  if (question_ == nullptr) return std::nullopt;
  return OpenRequest{question_->function, std::hash<std::thread::id>()(question_->thread),
                     question_->dialogue.open(question_->request, question_->seed)};
}

Result<std::string> Call::exchange(const std::string& bytes) {
  if (question_ == nullptr) return failed("no request is open");
  auto reply = question_->dialogue.handle(bytes);
  if (!reply) return invalid("the planner {}", reply.error().message);
  if (auto* answer = std::get_if<std::string>(&*reply)) return std::move(*answer);
  question_ = nullptr;
  job_.answer(std::get<Plan>(std::move(*reply)));
  return "";
}

std::string Call::take_notes() {
  const std::scoped_lock lock(notes_mutex_);
  return std::exchange(notes_, {});
}

Result<std::optional<Call::Report>> Call::report() const {
  const std::optional<Result<>> outcome = job_.outcome();
  if (!outcome) return std::nullopt;
  FLOTILLA_TRY(*outcome);
  return report_;
}

}  // namespace flotilla::python
