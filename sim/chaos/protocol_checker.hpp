#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "messages/record.pb.h"
#include "sim/chaos/violation.hpp"
#include "sim/faults/simulated_link.hpp"

namespace flotilla {

/// Holds every boat to the rules of docs/boat-protocol.md, by its messages alone. So it serves
/// in virtual time and live, whoever wrote the boat.
class ProtocolChecker final : public LinkObserver {
 public:
  explicit ProtocolChecker(const pb::Mission& mission)
      : has_radio_range_(mission.radio().has_range_m()) {}

  void from_boat(const Message& message, double time_s) override;
  void to_boat(const Message& message, double time_s) override;

  /// The first breach of each rule. Any thread may call it, once the mission has ended.
  [[nodiscard]] std::vector<Violation> violations(const pb::Record& record) const;

 private:
  struct Stream {
    std::uint64_t announced = 0;
    std::optional<std::uint64_t> acknowledged;
    std::map<std::uint64_t, std::size_t>
        unstored;  ///< Hashes of the entries that were sent, by index.
    std::uint64_t last_sample_index = 0;
    std::uint64_t last_seq = 0;
    std::uint64_t sent = 0;  ///< Every entry up to here has been seen.
  };

  struct Boat {
    std::uint64_t incarnation = 0;
    std::vector<std::uint64_t> earlier_incarnations;
    std::string journal;
    double sent_s = 0;
    bool seen_from_start = false;  ///< So that all its leases and acknowledgements are known.
    std::map<std::uint64_t, double> lease_ends_s;  ///< By revision, on its own clock.
    std::map<std::string, Stream> streams;
  };

  /// From a program's first heartbeat.
  struct Newcomer {
    std::uint64_t incarnation = 0;
    std::string journal;
    double sent_s = 0;
    bool is_fresh = false;  ///< It has had no order from anyone.
    bool simulated = false;
  };

  /// A journal that was replaced while it held samples which were not yet stored.
  struct Abandoned {
    std::string boat;
    std::string journal;
    std::uint64_t last_sample_index = 0;
    double time_s = 0;
  };

  void begin_incarnation(const std::string& name, Boat& boat, const Newcomer& first, double time_s);
  void check_lease(const std::string& name, Boat& boat, const pb::Heartbeat& beat, double time_s);
  void check_journal(const std::string& name, Stream& stream, const pb::Heartbeat& beat,
                     double time_s);
  void check_entry(const std::string& name, Stream& stream, const pb::Entry& entry, double time_s);
  void fail(Violation violation);

  bool has_radio_range_;
  mutable std::mutex mutex_;
  /// Programs that have had no order yet, by name and incarnation.
  std::map<std::pair<std::string, std::uint64_t>, Newcomer> newcomers_;
  std::map<std::string, Boat> boats_;
  std::vector<Abandoned> abandoned_;
  std::vector<Violation> violations_;
};

}  // namespace flotilla
