#pragma once

#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/sample.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/positions.hpp"

namespace flotilla {

/// A table of samples and how to read it. Columns are given by name or by number.
struct SampleFile {
  std::filesystem::path path;
  std::vector<std::string> values = {};      ///< A row needs at least one of these,
  std::vector<std::string> covariates = {};  ///< and all of these.
  std::string time = {};  ///< One column or "DATE,TIME"; if given, a row needs it too.
  PositionColumns position = {};
  TableFormat format = {};
  char decimal_mark = 0;
  std::optional<DateOrder> date_order = {};
  std::vector<double> nodata = {};  ///< Values that mean none, besides -999 and -9999.

  /// A GPS log that holds the positions. `position` then names its columns.
  std::filesystem::path track = {};
  std::string log_time =
      {};  ///< The time columns to place rows by; found by their content if empty.
  std::string track_time = {};
  double track_offset_s = 0;

  std::vector<std::string> where = {};  ///< Conditions that a row must meet, such as "depth<1".

  /// Whether a value such as "<5" is read as its limit, with `Row::censoring` set, or skipped.
  bool reads_censored = false;
  /// Keeps the readings that the rules would leave out, and merges surveys months apart.
  bool keep_all = false;
  /// Whether the rows make one map, so that without `time` they must be of one survey.
  bool is_one_survey = false;
};

struct SkippedRow {
  int line = 0;
  std::string reason;
  bool partly = false;  ///< The row's other values are used.
};

/// The usable rows of a table, and an account of the rest.
struct SampleRows {
  struct Row {
    std::size_t index = 0;  ///< In the table.
    int line = 0;
    /// The position is WGS84 longitude and latitude, unless `is_local`; the time is since 1970.
    Sample sample;
    std::vector<double> covariates;
    std::vector<table::Censoring> censored = {};  ///< One a value, or empty if none is censored.
    double clock_s = NAN;  ///< When it was logged, if the table says, even where time is no input.

    /// Unless this is `kNone`, the value is a limit that the true one lies below or above.
    [[nodiscard]] table::Censoring censoring(std::size_t value) const {
      return censored.empty() ? table::Censoring::kNone : censored[value];
    }
  };

  std::vector<std::string> value_names;
  std::vector<std::string> covariate_names;
  std::vector<Row> rows;
  bool is_local = false;
  std::vector<SkippedRow> skipped;
  std::vector<std::string> notes;
  std::size_t rows_read = 0;  ///< Used or not. Messages that hold none of the values do not count.
  std::size_t screened = 0;   ///< How many readings `SampleFile::keep_all` would have kept.
  bool has_times = false;     ///< Whether or not they are an input.
  std::string swap_flags = {};  ///< The flags that read the positions the other way round.
  SettingNames settings = {};

  /// Moves a row to `skipped` wherever `why` gives a reason.
  template <class Why>
  void skip_if(const Why& why) {
    std::erase_if(rows, [&](const Row& row) {
      std::string reason = why(row);
      if (reason.empty()) return false;
      skipped.push_back({row.line, std::move(reason)});
      return true;
    });
  }
};

/// Of "point" or "comma", and 0 for no name.
Result<char> decimal_mark_named(const std::string& name, const SettingNames& settings);

/// Errors name the file. They include that no row is usable.
Result<Table> read_table(const SampleFile& file);
Result<SampleRows> sample_rows(const Table& table, const SampleFile& file);

/// Of at least one row. A few wild fixes cannot move it.
Point median_position(const SampleRows& rows);
/// As 52.3401°N 12.9965°E.
std::string place_text(LonLat place);
/// For rows that lie round `place`, in degrees, and miss the map at `origin`: says where both are,
/// and names the mistake that explains it.
std::string why_misplaced(Point place, LonLat origin, const SampleRows& rows);

/// Puts positions into the local frame at `origin`, which a table in plain metres must not have.
Result<> move_to_frame(SampleRows& rows, std::optional<LonLat> origin);

}  // namespace flotilla
