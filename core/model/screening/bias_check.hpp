#pragma once

#include <vector>

#include "core/model/screening/bias_search.hpp"

namespace flotilla {
class WaterMap;
}

namespace flotilla::screening {

/// The biases that are not as well explained by the water itself: by a patch with a sharp edge, or
/// by a bay or pond that only one sensor has been in. `water` may be null.
std::vector<Bias> credible_biases(const BiasFit& fit, const PooledReadings& pooled, double radius_m,
                                  const WaterMap* water, bool field_changes);

}  // namespace flotilla::screening
