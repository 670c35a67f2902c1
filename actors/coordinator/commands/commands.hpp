#pragma once

#include "actors/coordinator/extension.hpp"

namespace flotilla {

/// Carries out an operator's command, or says why it cannot apply. `extension` may be null.
Result<CommandOutcome> execute(const pb::Command& command, const CoordinatorParts& parts,
                               const CoordinatorExtension* extension, double now_s,
                               Effects& effects);

}  // namespace flotilla
