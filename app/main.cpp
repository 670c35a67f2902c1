#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "app/command.hpp"

namespace {

/// Loading a module runs its registrations, which is all that it takes to add a planner.
bool load_plugins() {
  const char* listed = std::getenv("FLOTILLA_PLUGINS");
  std::istringstream files(listed == nullptr ? "" : listed);
  for (std::string file; std::getline(files, file, ':');) {
    if (file.empty() || dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW) != nullptr)
      continue;
    fmt::print(stderr, "flotilla: FLOTILLA_PLUGINS: {}\n", dlerror());
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (!load_plugins()) return 2;
  return flotilla::run_program(
      "flotilla", "Maps a lake's water quality with a fleet of autonomous boats.", argc, argv);
}
