#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/log_file.hpp"
#include "messages/record/store.hpp"

namespace flotilla {

class MemoryFile final : public LogFile {
 public:
  Result<std::string> read() override { return bytes_; }
  Result<> write_at(std::size_t offset, std::string_view bytes) override {
    bytes_.resize(offset);
    bytes_.append(bytes);
    return {};
  }
  Result<> sync() override { return {}; }

 private:
  std::string bytes_;
};

class MemoryStore final : public Store {
 public:
  Result<pb::Record> resume() override;
  Result<> commit(const pb::Record& changes) override;
  Result<pb::Record> read() override;

  [[nodiscard]] bool holds(const std::string& boat, const std::string& journal,
                           std::uint64_t index);
  /// The mission time of the latest sample, or 0.
  [[nodiscard]] double last_sample_s();

  /// From now on it remembers each commit, for `restore`.
  void keep_backups() { keeps_backups_ = true; }
  /// Goes back to how it was at that mission time, or at its first commit.
  void restore(double time_s);

 private:
  void apply(const pb::Record& changes);

  bool keeps_backups_ = false;
  std::vector<pb::Record> commits_;
  std::recursive_mutex mutex_;
  pb::Record record_;
  std::map<std::string, pb::Member> members_;
  std::set<std::tuple<std::string, std::string, std::uint64_t>> keys_;
};

}  // namespace flotilla
