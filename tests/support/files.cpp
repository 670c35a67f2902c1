#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace flotilla::test {

namespace fs = std::filesystem;

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "flotilla-test-XXXXXX";
  path_ = mkdtemp(pattern.data());
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::write(const std::string& name, const std::string& content) const {
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

fs::path source_dir() { return FLOTILLA_SOURCE_DIR; }

fs::path program(const std::string& name) {
  return fs::weakly_canonical(fs::read_symlink("/proc/self/exe").parent_path() / "../../bin" /
                              name);
}

fs::path python() { return FLOTILLA_PYTHON; }

fs::path data_dir() {
  const char* chosen = std::getenv("FLOTILLA_DATA");
  return chosen != nullptr ? fs::path(chosen) : source_dir() / "../shared/data";
}

}  // namespace flotilla::test
