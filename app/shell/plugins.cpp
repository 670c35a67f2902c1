#include "app/shell/plugins.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace flotilla {

Result<> load_plugins() {
  const char* listed = std::getenv("FLOTILLA_PLUGINS");
  std::istringstream files(listed == nullptr ? "" : listed);
  for (std::string file; std::getline(files, file, ':');) {
    if (!file.empty() && dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW) == nullptr)
      return invalid("FLOTILLA_PLUGINS: {}", dlerror());
  }
  return {};
}

}  // namespace flotilla
