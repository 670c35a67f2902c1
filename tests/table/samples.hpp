#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "drivers/table/columns.hpp"
#include "drivers/table/read_samples.hpp"
#include "tests/support/process.hpp"

namespace flotilla {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

inline Result<SampleRows> read_sample_rows(const SampleFile& file) {
  return sample_rows(FLOTILLA_TRY(read_table(file)), file);
}

class Samples : public ::testing::Test {
 protected:
  test::TempDir dir;
  SampleFile file{.values = {"temp"}};

  /// "lon lat value" for each row, then the skipped rows; or the error.
  std::string read(const std::string& content, const std::string& name = "log.csv") {
    file.path = dir.write(name, content);
    const Result<SampleRows> table = read_sample_rows(file);
    if (!table) return table.error().message;
    std::string text;
    for (const SampleRows::Row& row : table->rows) {
      const Sample& sample = row.sample;
      text += fmt::format("{:.6g} {:.6g} {:g}; ", sample.position.x, sample.position.y,
                          sample.values[0]);
    }
    for (const SkippedRow& row : table->skipped)
      text += fmt::format("line {}: {}; ", row.line, row.reason);
    return text;
  }

  /// Of the file that was read last.
  [[nodiscard]] SampleRows rows() const { return read_sample_rows(file).value(); }
  [[nodiscard]] std::string columns() const { return table::listing(read_table(file).value()); }

  std::vector<double> times_s(const std::string& first, const std::string& second) {
    file.time = "when";
    file.path =
        dir.write("a.csv", fmt::format("lon,lat,temp,when\n1,1,1,{}\n1,1,1,{}\n", first, second));
    std::vector<double> result;
    for (const auto& row : read_sample_rows(file).value_or(SampleRows{}).rows)
      result.push_back(row.sample.time_s);
    return result;
  }
};

}  // namespace flotilla
