#include <map>
#include <set>

#include "actors/boat/journal.hpp"
#include "actors/coordinator/ledger.hpp"
#include "messages/wire.hpp"
#include "sim/chaos/checker.hpp"

namespace flotilla {
namespace {

using pb::Fault;

class SampleChecker final : public Checker {
 public:
  using Checker::Checker;

  void sent(const std::string& address, const Letter& letter) override {
    if (letter.envelope.has_heartbeat()) check_journalled(address, letter.envelope.heartbeat());
    if (letter.envelope.has_order())
      check_acknowledged(letter.envelope.to(), letter.envelope.order());
  }

  void ended(const pb::Record& record) override {
    std::map<std::string, std::vector<const pb::Entry*>> stored;
    for (const pb::StoredEntry& entry : record.entries()) {
      auto& entries = stored[entry.boat() + "/" + entry.journal()];
      entries.push_back(&entry.entry());
      if (entry.entry().index() != entries.size()) {
        return fail(1, fmt::format("the store has a gap or a double at entry {} of {}",
                                   entry.entry().index(), entry.boat()));
      }
    }
    for (const SimulatedBoat& boat : mission().boats()) {
      const JournalContents journal = on_disk(boat);
      const auto& entries =
          stored[boat.name + "/" + (journal.header ? journal.header->journal() : "")];
      const bool reconnected = !has_fault(boat.name, [](const Fault& fault) {
        return fault_kind(fault.kind()).lasts && !fault.has_for_s();
      });
      for (const pb::Entry& entry : journal.entries) {
        const bool arrived = entry.index() <= entries.size();
        if (arrived ? entries[entry.index() - 1]->SerializeAsString() != entry.SerializeAsString()
                    : reconnected && entry.has_sample()) {
          return fail(1, fmt::format("entry {} of {}'s journal is {}", entry.index(), boat.name,
                                     arrived ? "stored wrongly" : "not stored"));
        }
      }
    }
  }

 private:
  struct Stream {
    std::uint64_t seen_on_disk = 0;
    std::uint64_t acknowledged = 0;
  };

  JournalContents on_disk(const SimulatedBoat& boat) {
    auto contents =
        parse_journal(boat.journal->read().value().substr(0, boat.journal->synced_bytes()));
    if (!contents)
      fail(1, fmt::format("{}'s journal is unreadable: {}", boat.name, contents.error().message));
    return contents.value_or(JournalContents{});
  }

  void check_journalled(const std::string& boat, const pb::Heartbeat& heartbeat) {
    journals_[heartbeat.incarnation()] = heartbeat.journal();
    if (heartbeat.entries().empty()) return;
    const std::uint64_t index = heartbeat.entries().rbegin()->index();
    std::uint64_t& seen = streams_[heartbeat.journal()].seen_on_disk;
    if (index > seen)
      seen =
          on_disk(*std::ranges::find(mission().boats(), boat, &SimulatedBoat::name)).entries.size();
    if (index > seen)
      fail(1, fmt::format("{} sent entry {} before it was on its disk", boat, index));
  }

  void check_acknowledged(const std::string& boat, const pb::Order& order) {
    const std::string& journal = journals_[order.incarnation()];
    const std::uint64_t before =
        std::exchange(streams_[journal].acknowledged, order.stored_index());
    if (order.stored_index() > before &&
        !mission().store().holds(boat, journal, order.stored_index())) {
      fail(1, fmt::format("entry {} of {} was acknowledged before it was stored",
                          order.stored_index(), boat));
    }
    if (order.stored_index() < before)
      fail(5, fmt::format("the coordinator forgot entries of {}", boat));
    const std::pair position(order.epoch(), order.serial());
    if (std::exchange(last_order_, position) >= position)
      fail(5, "a restarted coordinator used an epoch again");
  }

  std::map<std::uint64_t, std::string> journals_;  ///< By incarnation.
  std::map<std::string, Stream> streams_;          ///< By journal.
  std::pair<std::uint64_t, std::uint64_t> last_order_;
};

class LeaseChecker final : public Checker {
 public:
  using Checker::Checker;

  void received(const std::string& address, const Letter& letter) override {
    if (!letter.envelope.has_order()) return;
    const pb::Order& order = letter.envelope.order();
    Watched& boat = boats_[address];
    const auto sent = boat.true_sent_s.find(order.heartbeat_sent_s());
    if (order.incarnation() != boat.incarnation || sent == boat.true_sent_s.end() ||
        order.lease_s() == 0)
      return;
    double& ends_s = boat.lease_ends_s[order.revision()];
    ends_s = std::max(ends_s, sent->second + order.lease_s() / (1 - kDrift));
    if (now_s() < sent->second + order.lease_s() / (1 + kDrift)) {
      boat.newest_revision = std::max(boat.newest_revision, order.revision());
    }
  }

  void sent(const std::string& address, const Letter& letter) override {
    if (letter.envelope.has_heartbeat()) check_work(address, letter.envelope.heartbeat());
    if (const pb::Order& order = letter.envelope.order(); order.has_revision()) {
      Watched& boat = boats_[letter.envelope.to()];
      const std::pair issue(order.epoch(), order.revision());
      if (std::exchange(boat.issue, issue) != issue) boat.issued_s[order.revision()] = now_s();
    }
    if (const auto* parcel = std::any_cast<PlanParcel>(&letter.parcel))
      check_partition(parcel->job);
  }

 private:
  static constexpr double kDrift = 0.05;

  struct Watched {
    std::uint64_t incarnation = 0;
    std::map<double, double> true_sent_s;
    std::map<std::uint64_t, double> lease_ends_s;  ///< By revision, in true time.
    std::uint64_t newest_revision = 0;             ///< That surely reached it in time.
    std::pair<std::uint64_t, std::uint64_t> issue;
    std::map<std::uint64_t, double> issued_s;
    double working_until_s = 0;
    double left_out_s = -1;  ///< When a plan last gave its water to others.
  };

  [[nodiscard]] bool clocks_in_bounds(const std::string& boat) const {
    const auto too_far = [](const Fault& fault) {
      return fault.kind() == Fault::CLOCK_DRIFT && std::abs(size_of(fault)) >= kDrift;
    };
    return !has_fault(boat, too_far) && !has_fault(kCoordinator, too_far);
  }

  void check_work(const std::string& name, const pb::Heartbeat& heartbeat) {
    Watched& boat = boats_[name];
    if (std::exchange(boat.incarnation, heartbeat.incarnation()) != heartbeat.incarnation()) {
      boat.lease_ends_s.clear();
      boat.newest_revision = 0;
    }
    boat.true_sent_s[heartbeat.sent_s()] = now_s();
    const bool working = heartbeat.report().phase() == pb::Report::WORKING;
    boat.working_until_s = working ? now_s() + Timing(settings().link(), 1).watchdog_s() : 0;
    if (!working || !clocks_in_bounds(name)) return;
    const std::uint64_t revision = heartbeat.report().revision();
    if (revision < boat.newest_revision)
      fail(2, fmt::format("{} obeys an order that was replaced", name));
    if (now_s() > boat.lease_ends_s[revision]) fail(2, fmt::format("{} works with no lease", name));
    if (boat.left_out_s > boat.issued_s[revision])
      fail(3, fmt::format("{} works in water that was handed on", name));
  }

  void check_partition(const PlanJob& job) {
    for (auto& [name, boat] : boats_) {
      if (std::ranges::binary_search(job.boats, name, {}, &BoatView::name)) continue;
      boat.left_out_s = now_s();
      if (now_s() < boat.working_until_s && clocks_in_bounds(name)) {
        fail(3, fmt::format("{}'s water was handed on while it was at work", name));
      }
    }
  }

  std::map<std::string, Watched> boats_;
};

class SafetyChecker final : public Checker {
 public:
  using Checker::Checker;

  void sent(const std::string& address, const Letter& letter) override {
    if (letter.envelope.has_heartbeat()) reports_[address] = letter.envelope.heartbeat().report();
  }

  [[nodiscard]] bool undecided() const override {
    return std::ranges::any_of(mission().boats(), [&](const SimulatedBoat& boat) {
      const auto report = reports_.find(boat.name);
      return report != reports_.end() && report->second.phase() < pb::Report::HOME &&
             is_running(boat.name) && settings().fleet().must_return();
    });
  }

  void ended(const pb::Record& /*record*/) override {
    for (const SimulatedBoat& boat : mission().boats()) {
      SimulatedHull& hull = *boat.hull;
      hull.catch_up();
      const bool in_bounds = can_steer(boat.name);
      if (in_bounds && hull.has_hit_land()) fail(4, fmt::format("{} ran aground", boat.name));
      if (!settings().fleet().must_return() || !is_running(boat.name)) continue;
      const double margin_m = mission().world().scenario->water().spec().shore_margin_m;
      if (distance_m(hull.true_position(), hull.home()) <=
          2 * margin_m + 3 * hull.arrival_radius_m())
        continue;

      const pb::Report& last = reports_[boat.name];
      const bool has_fix = !lasts_for_good(boat.name, {Fault::GPS_LOSS, Fault::MOTOR_STALL});
      if (in_bounds && has_fix && hull.wasted_share() <= settings().fleet().reserve()) {
        fail(4, fmt::format("{} did not get home ({})", boat.name, last.trouble()));
      }
      // Swept or misled once it was home, it has no way to know better.
      if (last.trouble().empty() && (in_bounds || last.phase() != pb::Report::HOME)) {
        fail(4, fmt::format("{} is adrift, and has not said so", boat.name));
      }
    }
  }

 private:
  [[nodiscard]] bool lasts_for_good(const std::string& boat,
                                    const std::set<Fault::Kind>& kinds) const {
    return has_fault(boat, [&](const Fault& fault) {
      return kinds.contains(fault.kind()) && !fault.has_for_s();
    });
  }

  [[nodiscard]] bool is_running(const std::string& boat) const {
    return !lasts_for_good(boat, {Fault::CRASH, Fault::PAUSE, Fault::POWER_CUT, Fault::DISK_WIPE});
  }

  [[nodiscard]] bool can_steer(const std::string& boat) const {
    const pb::BoatSettings own = boat_settings(settings(), boat);
    const double speed_mps = own.has_speed_mps() ? own.speed_mps() : settings().fleet().speed_mps();
    const double spare_m = settings().map().shore_margin_m() - 3 * settings().fleet().gps_error_m();
    const bool stalls =
        has_fault(boat, [](const Fault& fault) { return fault.kind() == Fault::MOTOR_STALL; });
    return spare_m > 0 && !has_fault(boat, [&](const Fault& fault) {
             return (fault.kind() == Fault::GPS_JUMP && size_of(fault) >= spare_m) ||
                    (fault.kind() == Fault::CURRENT && (stalls || size_of(fault) >= speed_mps));
           });
  }

  std::map<std::string, pb::Report> reports_;
};

class LimitsChecker final : public Checker {
 public:
  using Checker::Checker;

  void received(const std::string& /*address*/, const Letter& letter) override {
    if (const auto* planned = std::any_cast<PlannedParcel>(&letter.parcel))
      busy_.erase({kPlanWorker, planned->epoch});
    if (const auto* stored = std::any_cast<CommittedParcel>(&letter.parcel))
      busy_.erase({kStoreWorker, stored->epoch});
  }

  void sent(const std::string& /*address*/, const Letter& letter) override {
    if (letter.peer.sender.connection == VirtualMission::kOutsider &&
        !letter.envelope.has_refusal()) {
      fail(7, "a key was heeded beyond its own boats");
    }
    if (letter.envelope.heartbeat().entries_size() > Journal::kEntriesPerHeartbeat)
      fail(6, "a heartbeat is over its limit");
    if (const auto* plan = std::any_cast<PlanParcel>(&letter.parcel))
      occupy(kPlanWorker, plan->epoch);
    if (const auto* commit = std::any_cast<CommitParcel>(&letter.parcel)) {
      occupy(kStoreWorker, commit->changes->epoch());
      if (commit->changes->entries_size() > Ledger::kMaxPendingEntries)
        fail(6, "a commit is over its limit");
    }
  }

 private:
  void occupy(const std::string& worker, std::uint64_t epoch) {
    if (!busy_.emplace(worker, epoch).second)
      fail(6, fmt::format("jobs are piling up at {}", worker));
  }

  std::set<std::pair<std::string, std::uint64_t>> busy_;
};

}  // namespace

CheckerPointer sample_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<SampleChecker>(mission, first);
}

CheckerPointer lease_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<LeaseChecker>(mission, first);
}

CheckerPointer safety_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<SafetyChecker>(mission, first);
}

CheckerPointer limits_checker(const VirtualMission& mission, std::optional<Violation>& first) {
  return std::make_unique<LimitsChecker>(mission, first);
}

}  // namespace flotilla
