#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/model.hpp"
#include "core/sample.hpp"
#include "messages/record.pb.h"
#include "messages/scenario.hpp"

namespace flotilla {

/// A record's samples, judged as a whole. The three lists run in parallel, in order of arrival.
struct ScreenedSamples {
  std::vector<const pb::StoredEntry*> entries;  ///< Into the record.
  std::vector<Sample> samples;                  ///< Flagged readings are NaN.
  std::vector<std::string> flags;               ///< Such as "oxygen:spike ph:stuck".
};

ScreenedSamples screen_samples(const pb::Record& record, const Scenario& scenario);

using Models = std::vector<std::shared_ptr<const Model>>;

/// One a parameter, of the kind that the mission maps with unless another is given.
Result<Models> fit_models(std::span<const Sample> samples, const Scenario& scenario,
                          const std::optional<Choice>& model = {});

}  // namespace flotilla
