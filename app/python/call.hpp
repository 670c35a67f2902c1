#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "app/python/job.hpp"

namespace flotilla::python {

/// One call of `run`, `compare`, `chaos` or `export`, with the command line's flags.
class Call {
 public:
  /// What the command found, where its folder does not say: "text", and for chaos "json".
  using Report = std::map<std::string, std::string>;

  struct OpenRequest {
    std::size_t function = 0;
    std::size_t thread = 0;  ///< A request follows on from the last one of the same thread.
    std::string bytes;       ///< A ToPlanner.
  };

  static const std::vector<Flag>& flags(const std::string& command);
  /// Of the planner protocol.
  static std::string schema();

  std::string offer(const std::string& name) { return job_.offer(name); }
  void start(const std::string& command, const Arguments& arguments);
  void stop();

  /// The next request for an offered planner, if one comes in time.
  std::optional<OpenRequest> wait(double timeout_s);
  /// Takes a FromPlanner for that request. Gives the answer to a query, and nothing for a plan.
  Result<std::string> exchange(const std::string& bytes);

  /// The lines for the user that have come since this was last called.
  std::string take_notes();
  /// None until the command has ended.
  [[nodiscard]] Result<std::optional<Report>> report() const;

 private:
  std::mutex notes_mutex_;
  std::string notes_;
  Report report_;
  Job::Question* question_ = nullptr;
  Job job_;  ///< Last, since its work uses the rest.
};

}  // namespace flotilla::python
