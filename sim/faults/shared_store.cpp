#include "sim/faults/shared_store.hpp"

#include <algorithm>

namespace flotilla {

class SharedStore::Connection final : public Store {
 public:
  Connection(SharedStore& shared, int holder) : shared_(shared), holder_(holder) {}

  Result<pb::Record> resume() override {
    FLOTILLA_TRY(count_beat());
    return shared_.store_->resume();
  }
  Result<> commit(const pb::Record& changes) override {
    FLOTILLA_TRY(count_beat());
    return shared_.store_->commit(changes);
  }
  Result<pb::Record> read() override { return shared_.store_->read(); }
  [[nodiscard]] std::optional<double> tenure_s() const override { return kTenureS; }

 private:
  [[nodiscard]] Result<> count_beat() const {
    if (shared_.world_.time_s() < shared_.cut_until_s_[holder_ - 1]) {
      shared_.world_.faults_felt |= bit_of(pb::Fault::FAILOVER);
      return failed("the simulated store cannot be reached");
    }
    if (shared_.leader_ != holder_) return invalid("another coordinator has taken over");
    ++shared_.beat_;
    return {};
  }

  SharedStore& shared_;
  int holder_;
};

SharedStore::SharedStore(std::shared_ptr<Store> store, Host& host, World& world,
                         StartCoordinator start)
    : store_(std::move(store)), host_(host), world_(world), start_(std::move(start)) {
  start_next();
  for (const pb::Fault& fault : world_.faults) {
    if (fault.kind() != pb::Fault::FAILOVER) continue;
    host_.after(fault.at_s(), [this, until_s = end_of(fault)] {
      cut_until_s_.back() = std::max(cut_until_s_.back(), until_s);
      stand_by({}, leader_, until_s);
    });
  }
}

void SharedStore::start_next() {
  cut_until_s_.push_back(0);
  start_(std::make_shared<Connection>(*this, ++leader_));
}

void SharedStore::stand_by(LeadWatch watch, int leader, double until_s) {
  if (leader != leader_ || world_.time_s() >= until_s) return;
  if (watch.has_lapsed(beat_, world_.time_s())) return start_next();
  host_.after(LeadWatch::kPeriodS, [=, this] { stand_by(watch, leader, until_s); });
}

}  // namespace flotilla
