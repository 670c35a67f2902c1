// The auctions of "Active Learning for Efficient Soil Monitoring in Large Terrain with
// Heterogeneous Sensor Network" (2023), section 4.3. The coordinator is their moderator.

#include <algorithm>
#include <climits>
#include <cmath>
#include <tuple>

#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"
#include "planners/soil/memory.hpp"
#include "planners/soil/selection.hpp"

namespace flotilla::soil {
namespace {

/// Again and again the lowest bid of all wins, and that boat and lot leave the auction.
/// Gives each boat's lot, if it has won one, and leaves the unsold in `lots`.
std::vector<std::optional<Point>> sell(const PlanRequest& request,
                                       std::span<const std::size_t> bidders, Path& lots) {
  std::vector<std::tuple<double, std::size_t, std::size_t>> bids;
  for (const std::size_t boat : bidders) {
    const std::vector<double> own = bids_m(request, request.boats[boat], lots);
    for (std::size_t lot = 0; lot < lots.size(); ++lot) {
      if (std::isfinite(own[lot])) bids.emplace_back(own[lot], boat, lot);
    }
  }
  std::ranges::sort(bids);
  std::vector<std::optional<Point>> won(request.boats.size());
  std::vector<bool> sold(lots.size());
  for (const auto& [bid_m, boat, lot] : bids) {
    if (won[boat] || sold[lot]) continue;
    won[boat] = lots[lot];
    sold[lot] = true;
  }
  for (const std::optional<Point>& lot : won) {
    if (lot) std::erase(lots, *lot);
  }
  return won;
}

class Auction final : public Planner {
 public:
  explicit Auction(const Options& options) : selector_(options) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    const AuctionMemory before = AuctionMemory::load(request.memory);
    AuctionMemory memory{.unsold_lots = before.unsold_lots};
    for (const BoatView& boat : request.boats) memory.boats.push_back(boat.name);
    std::ranges::sort(memory.boats);
    Path& lots = memory.unsold_lots;
    // A goal that changes hands counts against the stops left once more, so the last few stand.
    const bool restart = memory.boats != before.boats &&
                         request.stops_left.value_or(INT_MAX) >= std::ssize(request.boats);
    std::vector<std::size_t> bidders;
    for (std::size_t boat = 0; boat < request.boats.size(); ++boat) {
      if (restart || request.boats[boat].asking) bidders.push_back(boat);
    }
    const Path goals = restart ? goals_under_way(request) : Path{};
    lots.insert(lots.end(), goals.begin(), goals.end());
    std::erase_if(lots, [&](Point lot) { return is_measured(request, lot); });

    Path pool = open_places(request, rng);
    for (const Point lot : lots) std::erase(pool, lot);
    if (lots.size() < bidders.size()) {
      for (const Candidate& one : selector_.select(request, pool, selector_.round_size(request))) {
        lots.push_back(one.place);
        std::erase(pool, one.place);
      }
    }

    const std::vector<std::optional<Point>> won = sell(request, bidders, lots);
    Plan plan;
    for (const std::size_t index : bidders) {
      const BoatView& boat = request.boats[index];
      if (won[index] && !boat.asking && is_bound_for(request, boat, *won[index])) continue;
      plan.assignments.push_back({index, won[index] ? FollowRoute{{{*won[index]}}}
                                                    : own_choice(request, boat, selector_, pool)});
    }
    if (std::ranges::any_of(bidders, [&](std::size_t boat) { return !won[boat]; }))
      withdraw_unwanted(request, lots);
    plan.memory = memory.save();
    return plan;
  }

 private:
  static bool is_bound_for(const PlanRequest& request, const BoatView& boat, Point lot) {
    const Path stops = stops_of(boat.task);
    return !stops.empty() && stops.back() == request.workspace_of(boat).stop_for(lot);
  }

  /// Lots that no boat can afford would keep new ones from being put up.
  static void withdraw_unwanted(const PlanRequest& request, Path& lots) {
    std::erase_if(lots, [&](Point lot) {
      return std::ranges::none_of(request.boats, [&](const BoatView& boat) {
        return std::isfinite(bids_m(request, boat, {&lot, 1})[0]);
      });
    });
  }

  Selector selector_;
};

const PlannerRegistry::Add kAuction({
    .name = "auction",
    .summary = "Puts the least certain places up for auction, and the nearest free vehicle wins",
    .options = selector_options(),
    .make = make_planner_from<Auction>,
});

}  // namespace
}  // namespace flotilla::soil
