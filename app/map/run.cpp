#include "app/map/run.hpp"

#include "app/map/make_maps.hpp"
#include "app/map/map_outputs.hpp"
#include "app/map/map_summary.hpp"

namespace flotilla::mapping {

Result<> run(const MapRequest& request, const PictureFormats& pictures,
             const std::function<void(const std::string&)>& say) {
  // With no values chosen, the columns are listed, and that needs no folder.
  if (!request.samples.values.empty()) FLOTILLA_TRY(check_output_folder(request));
  const MapResult result = FLOTILLA_TRY(make_maps(
      request, [&](const Survey& survey) { say(reading_summary(request, survey).text()); }));
  say(FLOTILLA_TRY(write_map_outputs(request, result, pictures)));
  return {};
}

}  // namespace flotilla::mapping
