#include "core/model/fitter.hpp"

#include <algorithm>
#include <utility>

#include "core/model/fitting/default_fitter.hpp"
#include "core/model/fitting/thesis_fitter.hpp"

namespace flotilla {

std::vector<OptionSpec> model_options(const std::string& name) {
  return name == "thesis" ? ThesisFitter::option_specs() : DefaultFitter::option_specs();
}

Choice without_shoreline(Choice model) {
  if (model.name == "default") model.options.try_emplace("shoreline", "false");
  return model;
}

Result<std::shared_ptr<const ModelFitter>> make_model_fitter(
    const Choice& choice, const std::shared_ptr<const WaterMap>& water) {
  const std::vector<std::string> names{"default", "thesis"};
  if (std::ranges::count(names, choice.name) == 0) return unknown_name("model", choice.name, names);
  Options options =
      FLOTILLA_TRY(Options::check("model", model_options(choice.name), choice.options));
  if (choice.name == "thesis") return std::make_shared<ThesisFitter>(std::move(options), water);
  return std::make_shared<DefaultFitter>(std::move(options), water);
}

}  // namespace flotilla
