#pragma once

#include <string>
#include <vector>

#include "app/map/survey.hpp"

/// What is done to a table's values before they are fitted.
namespace flotilla::mapping {

/// The file's rows, each with its source from the column `sensor`, or else from one named for a
/// boat or an instrument.
Result<SampleRows> read_rows(const SampleFile& file, const std::string& sensor);

/// For each value, from the flags, its name and its cells. Puts numbers in place of cells like
/// "<5".
Result<std::vector<ParameterTraits>> value_traits(const MapRequest& request, SampleRows& samples);

/// Takes out the readings of stuck or spiking sensors, and corrects offsets, drift and lag. A table
/// of spot samples from one source is left as it is, since its extremes are likely to be real.
void screen_survey(const MapRequest& request, Survey& survey);

}  // namespace flotilla::mapping
