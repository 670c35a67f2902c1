#include "actors/boat/task_runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/check.hpp"
#include "messages/convert/behaviour.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/networks_file.hpp"
#include "planners/behaviours/registry.hpp"

namespace flotilla {
namespace {

BehaviourContext context_of(std::string boat, const Scenario& scenario) {
  const pb::FleetSettings& fleet = scenario.mission.fleet();
  const Workspace& workspace = scenario.workspace_of(boat);
  BehaviourContext context{std::move(boat), workspace, scenario.mission.parameters_size(),
                           fleet.speed_mps(), fleet.dwell_s()};
  if (fleet.has_sample_every_m()) context.sample_every_m = fleet.sample_every_m();
  if (scenario.networks) {
    context.load_networks =
        [file = scenario.networks]() -> Result<std::shared_ptr<const level::Networks>> {
      return std::make_shared<level::Networks>(FLOTILLA_TRY(parse_networks(*file)));
    };
  }
  return context;
}

}  // namespace

TaskRunner::TaskRunner(std::string boat, const Scenario& scenario, Navigator& navigator,
                       SensorBank& sensors)
    : context_(context_of(std::move(boat), scenario)), navigator_(navigator), sensors_(sensors) {}

void TaskRunner::begin(std::uint64_t revision, const pb::Task& task) {
  give_up();
  revision_ = revision;
  behaviour_.reset();
  trouble_.clear();
  if (task.kind_case() == pb::Task::KIND_NOT_SET) return;
  auto made = make_behaviour(from_message(task), context_);
  if (!made) {
    trouble_ = fmt::format("it cannot do its task: {:.200}", made.error().message);
    return;
  }
  behaviour_ = std::move(*made);
  done_ = behaviour_ == nullptr;
}

double TaskRunner::step(const Moment& moment) {
  FLOTILLA_CHECK(!done_);
  moment_ = moment;
  moment_.situation.last_reading_m = measured_in_.travelled_m;
  const StepResult result = behaviour_->step(moment_.situation, *this);
  if (!result.done) return result.wake_s;
  trouble_ = fmt::format("{:.250}", result.trouble);
  give_up();
  return kNever;
}

void TaskRunner::suspend() {
  if (behaviour_) behaviour_->suspend();
  sensors_.cancel();
}

void TaskRunner::give_up() {
  suspend();
  done_ = true;
}

SteerProgress TaskRunner::steer(Point destination) {
  // The shoreline is the boat's own business, whatever a behaviour asks.
  const Workspace& workspace = navigator_.workspace();
  if (destination != checked_destination_ || &workspace != checked_workspace_) {
    const double clearance_m =
        std::isfinite(length_m(destination)) ? workspace.clearance_m(destination) : 0;
    // A new keep-out zone closes its margin too.
    if (clearance_m <= 0 || (clearance_m < workspace.margin_m() &&
                             clearance_m < context_.workspace.clearance_m(destination))) {
      navigator_.halt();
      return SteerProgress::kNoWay;
    }
    checked_destination_ = destination;
    checked_workspace_ = &workspace;
  }
  return navigator_.steer(moment_.situation.position, destination, moment_.situation.time_s);
}

void TaskRunner::measure(const MeasureRequest& request) {
  if (sensors_.measuring()) return;
  measured_in_ = moment_.situation;
  entry_.Clear();
  entry_.set_time_s(measured_in_.time_s);
  *entry_.mutable_position() = to_message(measured_in_.position);
  pb::Entry::Sample& sample = *entry_.mutable_sample();
  sample.set_revision(revision_);
  if (request.under_way) sample.set_under_way(true);
  if (request.contour) {
    *sample.mutable_tracking() = to_message(*request.contour);
    if (moment_.sensed_position != measured_in_.position)
      *sample.mutable_tracking()->mutable_true_position() = to_message(moment_.sensed_position);
  }
  sensors_.begin({moment_.sensed_position, measured_in_.time_s}, moment_.now_s);
}

std::optional<pb::Entry> TaskRunner::measured(const std::vector<double>& values) {
  FLOTILLA_CHECK(!done_);  // Giving up cancels the measurement.
  if (!behaviour_->measured({measured_in_, entry_.sample().under_way(), values})) give_up();
  if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) return {};
  entry_.mutable_sample()->mutable_values()->Add(values.begin(), values.end());
  return entry_;
}

bool TaskRunner::receive(const std::string& teammate, const pb::TeamReadings& readings) {
  return behaviour_ && behaviour_->receive(teammate, from_message(readings));
}

void TaskRunner::add_team_readings(pb::Heartbeat& heartbeat) const {
  if (!behaviour_) return;
  if (const auto readings = behaviour_->team_readings())
    *heartbeat.mutable_team_readings() = to_message(*readings);
}

}  // namespace flotilla
