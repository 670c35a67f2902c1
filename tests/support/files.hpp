#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

namespace flotilla::test {

/// A new empty folder, removed with the object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  /// Writes a file inside the folder and returns its path.
  std::filesystem::path write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

std::string contents(const std::filesystem::path& file);

std::filesystem::path source_dir();
/// A built program, such as "flotilla".
std::filesystem::path program(const std::string& name);
/// The interpreter that has SciPy, scikit-learn and the other system packages.
std::filesystem::path python();
/// The optional folder of real lakes and logs: FLOTILLA_DATA, or ../shared/data.
std::filesystem::path data_dir();

}  // namespace flotilla::test

#define SKIP_WITHOUT_DATA()                                   \
  if (!std::filesystem::exists(::flotilla::test::data_dir())) \
  GTEST_SKIP() << "set FLOTILLA_DATA to a folder of real data"
