#include "sim/world/transponder_channel.hpp"

namespace flotilla {

class TransponderChannel::Station final : public Transponder {
 public:
  Station(TransponderChannel& air, std::uint64_t channel) : air_(air), channel_(channel) {}

  [[nodiscard]] std::uint64_t channel() const override { return channel_; }

  void announce(const std::optional<Neighbour>& self) override {
    const double time_s = air_.time_s_();
    const auto place_of = [](const std::optional<Neighbour>& beacon) {
      return beacon ? std::optional(beacon->position) : std::nullopt;
    };
    const std::scoped_lock lock(air_.mutex_);
    air_.places_.move(this, place_of(beacon_), place_of(self));
    beacon_ = self;
    announced_s_ = time_s;
  }

  void listen(Point position, std::vector<Neighbour>& heard) const override {
    const std::scoped_lock lock(air_.mutex_);
    std::optional<double> time_s;
    air_.places_.for_each_near(position, [&](const Station* other) {
      if (other == this || distance_m(other->beacon_->position, position) > air_.hearing_m_) return;
      if (!time_s) time_s = air_.time_s_();
      heard.push_back(*other->beacon_);
      heard.back().still_s += *time_s - other->announced_s_;
    });
  }

 private:
  TransponderChannel& air_;
  std::uint64_t channel_;
  std::optional<Neighbour> beacon_;
  double announced_s_ = 0;
};

std::shared_ptr<Transponder> TransponderChannel::add_transponder(std::uint64_t channel) {
  const std::scoped_lock lock(mutex_);
  return stations_.emplace_back(std::make_shared<Station>(*this, channel));
}

}  // namespace flotilla
