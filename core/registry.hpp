#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/options.hpp"

namespace flotilla {

/// Named entries that add themselves at start-up, so that a new planner or command is one new file:
///
///     const Registry<PlannerEntry>::Add kAdded({.name = "mine", ...});
template <class Entry>
class Registry {
 public:
  struct Add {
    explicit Add(const Entry& entry) { entries().emplace(entry.name, entry); }
  };

  /// In order of name.
  static const std::map<std::string, Entry>& all() { return entries(); }

  static Result<const Entry*> find(std::string_view what, const std::string& name) {
    if (const auto found = all().find(name); found != all().end()) return &found->second;
    std::vector<std::string> names;
    for (const auto& known : all()) names.push_back(known.first);
    return unknown_name(what, name, names);
  }

 private:
  static std::map<std::string, Entry>& entries() {
    static std::map<std::string, Entry> by_name;
    return by_name;
  }
};

}  // namespace flotilla
