#include "app/map/map_flags.hpp"
#include "app/map/run.hpp"
#include "app/pictures/picture_flag.hpp"

namespace flotilla::mapping {
namespace {

Result<> map_samples(const Arguments& arguments) {
  const MapRequest request = FLOTILLA_TRY(read_request(arguments));
  const PictureFormats pictures = FLOTILLA_TRY(read_picture_flag(arguments));
  return run(request, pictures, [](const std::string& text) { fmt::print("{}", text); });
}

const CommandRegistry::Add kMap(
    {.name = "map",
     .summary = "Make maps, predictions and a cross-validation from measured samples",
     .flags = map_flags() + std::vector<Flag>{picture_flag()},
     .examples = "  flotilla map log.csv --value Temp,pH --out out/maps\n"
                 "  flotilla map sonde.csv --track gps.csv --value 'ODO mg/L' --area lake.kml "
                 "--out out/oxygen\n"
                 "  flotilla map soil.csv --value zinc --crs EPSG:28992 --covariates dist --grid "
                 "grid.csv --out out/zinc",
     .run = map_samples});

}  // namespace
}  // namespace flotilla::mapping
