// flotilla._native, which python/flotilla/_native.pyi describes. Arrays cross as plain buffers, so
// that one build works with any version of NumPy.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <stdexcept>

#include "app/python/call.hpp"
#include "app/python/environment.hpp"
#include "app/python/regressor.hpp"
#include "app/shell/plugins.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/gis/read_map.hpp"

namespace flotilla::python {
namespace {

namespace py = pybind11;
using Flags = std::map<std::string, std::vector<std::string>>;
using Unlocked = py::call_guard<py::gil_scoped_release>;

/// Runs `work` without the interpreter's lock. Wrong input raises ValueError, and any other
/// failure RuntimeError.
template <class Work>
auto checked(const Work& work) {
  const py::gil_scoped_release unlocked;
  auto result = work();
  if (result) return detail::take_value(result);
  if (result.error().kind == Error::Kind::kInvalid)
    throw std::invalid_argument(result.error().message);
  throw std::runtime_error(result.error().message);
}

template <class Number>
py::bytearray bytes_of(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

std::vector<double> doubles_in(const py::bytes& bytes) {
  const std::string_view view = bytes;
  std::vector<double> numbers(view.size() / sizeof(double));
  view.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(double));
  return numbers;
}

void bind_call(py::module_& module) {
  module.def("schema", [] { return py::bytes(Call::schema()); });
  module.def("load_plugins", [] { checked(load_plugins); });
  module.def("flags", [](const std::string& command) {
    py::list flags;
    for (const Flag& flag : Call::flags(command))
      flags.append(py::make_tuple(flag.name, flag.value, flag.repeats));
    return flags;
  });
  py::class_<Call>(module, "Call")
      .def(py::init())
      .def("offer", &Call::offer)
      .def("start", [](Call& call, const std::string& command,
                       const Flags& flags) { call.start(command, {flags}); })
      .def("stop", &Call::stop, Unlocked())
      .def("wait",
           [](Call& call, double timeout_s) -> py::object {
             const auto open =
                 checked([&] { return Result<decltype(call.wait(0))>(call.wait(timeout_s)); });
             if (!open) return py::none();
             return py::make_tuple(open->function, open->thread, py::bytes(open->bytes));
           })
      .def("exchange",
           [](Call& call, const std::string& bytes) {
             return py::bytes(checked([&] { return call.exchange(bytes); }));
           })
      .def("take_notes", &Call::take_notes)
      .def("report", [](const Call& call) { return checked([&] { return call.report(); }); });
}

void bind_maps(py::module_& module) {
  module.def("read_map", [](const std::string& file) {
    const StoredMap map = checked([&] { return read_geotiff(file); });
    const Raster& mean = map.bands.at(0);
    const Grid& grid = mean.grid;
    return py::make_tuple(
        bytes_of(mean.values), bytes_of(map.bands.at(1).values), grid.columns, mean.unit,
        py::make_tuple(grid.north_west.x, grid.cell_m, 0.0, grid.north_west.y, 0.0, -grid.cell_m),
        map.crs,
        map.origin ? py::object(py::make_tuple(map.origin->lon, map.origin->lat)) : py::none());
  });
  module.def("project", [](double lon, double lat, const py::bytes& pairs, bool to_degrees) {
    std::vector<double> numbers = doubles_in(pairs);
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) {
      double& x = numbers[i];
      double& y = numbers[i + 1];
      const auto store = [&](auto place) {
        const auto [east, north] = place;
        x = east;
        y = north;
      };
      to_degrees ? store(to_lon_lat({lon, lat}, {x, y})) : store(to_local({lon, lat}, {x, y}));
    }
    return bytes_of(numbers);
  });
}

void bind_regressor(py::module_& module) {
  py::class_<Regressor>(module, "Regressor")
      .def(py::init([](const std::string& shoreline, const std::string& crs,
                       const OptionValues& options, double lowest, double highest,
                       std::optional<double> shore_value, const py::bytes& inputs,
                       std::size_t width, const py::bytes& outputs) {
        const Regressor::Settings settings{
            shoreline,
            crs,
            {"default", options},
            {.lowest = lowest, .highest = highest, .shore_value = shore_value}};
        const std::vector<double> rows = doubles_in(inputs);
        const std::vector<double> values = doubles_in(outputs);
        return checked([&] { return Regressor::fit(settings, {rows, width}, values); });
      }))
      .def("predict",
           [](const Regressor& model, const py::bytes& inputs, std::size_t width, bool with_sd) {
             const std::vector<double> rows = doubles_in(inputs);
             const auto [mean, sd] = checked([&] { return model.predict({rows, width}, with_sd); });
             return py::make_tuple(bytes_of(mean), bytes_of(sd));
           })
      .def("summary", [](const Regressor& model) {
        return py::make_tuple(model.summary().length_scale_m, model.summary().noise_sd);
      });
}

py::tuple tuple_of(const Environment::Step& step) {
  return py::make_tuple(bytes_of(step.observation), step.error, step.time_s, step.samples,
                        step.boat);
}

void bind_environment(py::module_& module) {
  py::class_<Environment>(module, "Environment")
      .def(py::init([](const Flags& mission, std::uint32_t cells, std::uint32_t boats,
                       double step_m, bool draws_faults) {
        return checked(
            [&] { return Environment::open({{mission}, cells, boats, step_m, draws_faults}); });
      }))
      .def("parameters", &Environment::parameters)
      .def("notes", &Environment::notes)
      .def("reset",
           [](Environment& environment, std::uint64_t seed) {
             return tuple_of(checked([&] { return environment.reset(seed); }));
           })
      .def("step", [](Environment& environment, double east, double north) {
        return tuple_of(checked([&] { return environment.step({east, north}); }));
      });
}

}  // namespace
}  // namespace flotilla::python

PYBIND11_MODULE(_native, module) {
  flotilla::python::bind_call(module);
  flotilla::python::bind_maps(module);
  flotilla::python::bind_regressor(module);
  flotilla::python::bind_environment(module);
}
