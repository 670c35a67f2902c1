#include "drivers/outside_planner/dialogue.hpp"

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>

#include "messages/convert/convert.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

/// Adds `file` after all that it imports.
void add_schema(const google::protobuf::FileDescriptor& file,
                google::protobuf::FileDescriptorSet& schema) {
  const auto is_this = [&](const auto& added) { return added.name() == file.name(); };
  if (std::any_of(schema.file().begin(), schema.file().end(), is_this)) return;
  for (int i = 0; i < file.dependency_count(); ++i) add_schema(*file.dependency(i), schema);
  file.CopyTo(schema.add_file());
}

}  // namespace

std::string Dialogue::schema() {
  google::protobuf::FileDescriptorSet schema;
  add_schema(*pb::ToPlanner::descriptor()->file(), schema);
  return schema.SerializeAsString();
}

std::string Dialogue::open(const PlanRequest& request, std::uint64_t seed) {
  request_ = &request;
  turns_.reset();
  pb::ToPlanner outgoing;
  *outgoing.mutable_request() = writer_.write(request, seed);
  return outgoing.SerializeAsString();
}

Result<std::variant<std::string, Plan>> Dialogue::handle(const std::string& bytes) {
  pb::FromPlanner incoming;
  if (!incoming.ParseFromString(bytes)) return failed("sent bytes that are no FromPlanner message");
  if (incoming.has_failure()) return failed("failed: {:.500}", incoming.failure());
  if (const Result<> valid = validate(incoming); !valid)
    return failed("sent an invalid message: {}", valid.error().message);
  if (incoming.has_plan()) return from_message(incoming.plan());
  const pb::PlannerQuery& query = incoming.query();
  pb::ToPlanner outgoing;
  *outgoing.mutable_answer() =
      FLOTILLA_TRY(query.has_turn() ? take_turn(query.turn()) : answer_query(query, *request_));
  return outgoing.SerializeAsString();
}

Result<pb::PlannerAnswer> Dialogue::take_turn(const pb::PlannerQuery::Turn& query) {
  if (query.has_move()) {
    if (!turns_ || turns_->are_over()) return failed("sent a move when it was no boat's turn");
    turns_->move(from_message(query.move()));
  } else {
    turns_.reset();
    const PolicyView::Settings settings = view_settings(query);
    if (!view_ || view_->settings() != settings) view_.emplace(request_->water, settings);
    turns_.emplace(*view_, *request_);
  }
  pb::PlannerAnswer answer;
  if (!turns_->are_over()) {
    const std::vector<float> numbers = turns_->observation();
    answer.mutable_observation()->Add(numbers.begin(), numbers.end());
    return answer;
  }
  for (const Assignment& assignment : turns_->plan().assignments)
    *answer.add_tasks() = to_message(assignment.task);
  return answer;
}

PolicyView::Settings view_settings(const pb::PlannerQuery::Turn& turn) {
  return {turn.cells(), turn.boats(), turn.step_m()};
}

}  // namespace flotilla
