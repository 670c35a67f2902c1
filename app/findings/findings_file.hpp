#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>

#include "core/point.hpp"
#include "core/result.hpp"

namespace flotilla::findings {

using Json = nlohmann::ordered_json;

/// Writes findings.json and its overlays into a mission's folder.
class FindingsFile {
 public:
  /// `heading` opens findings.json, if there turns out to be anything else in it.
  FindingsFile(std::filesystem::path folder, std::optional<LonLat> origin, Json heading);

  [[nodiscard]] bool has(const std::string& key) const { return entries_.contains(key); }
  Json& operator[](const std::string& key) { return entries_[key]; }

  /// GeoJSON coordinates, to about a centimetre.
  [[nodiscard]] Json coordinates(Point place) const;
  [[nodiscard]] Json coordinates(std::span<const Point> places) const;
  [[nodiscard]] Json coordinates(std::span<const Path> lines) const;
  static Json feature(const char* type, const Json& coordinates, const Json& properties);

  /// Writes overlays/`name`.geojson. `scope` holds its `parameter` and `from_s`, if it has them.
  [[nodiscard]] Result<> save_overlay(const std::string& name, const Json& scope,
                                      const Json& features) const;
  /// A file from a mission that this one has overwritten would pass for its own.
  void remove(const std::filesystem::path& file) const;
  void remove_overlay(const std::string& name) const;
  /// Removes each overlay whose name starts with `prefix` and is not in `kept`.
  void remove_overlays(const std::string& prefix, std::span<const std::string> kept) const;

  /// Writes findings.json, or removes it.
  [[nodiscard]] Result<> finish(bool has_findings) const;

 private:
  [[nodiscard]] Result<> save(const std::filesystem::path& file, const Json& json,
                              int indent) const;

  std::filesystem::path folder_;
  std::optional<LonLat> origin_;
  Json entries_;
};

}  // namespace flotilla::findings
