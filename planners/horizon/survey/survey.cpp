#include "planners/horizon/survey/survey.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "planners/horizon/survey/roughness.hpp"

namespace flotilla::horizon {
namespace {

constexpr double kMinCells = 1000;
constexpr double kMaxCells = 30'000;
/// The samples grow by these factors, and by at least so many, between revisions and between fits.
constexpr double kGrowthBetweenRevisions = 1.25;
constexpr double kGrowthBetweenFits = 1.7;
constexpr double kMinNewSamples = 10;
constexpr double kMinShareForRevision = 0.05;
/// In spacings: readings closer than this count as one.
constexpr double kThinning = 0.45;
/// Where error falls as one over the density of readings, the least total error has them as dense
/// as the square root of the roughness.
constexpr double kDensityPower = 0.5;
/// By the shore a reading has neighbours on one side only, so the water there needs more of them.
constexpr double kShoreDensity = 0.5;

/// In spacings: a reading counts towards the density of the water so near it.
constexpr double kSupplyRadius = 1.3;

bool has_grown(std::size_t before, std::size_t now, double growth) {
  const auto then = static_cast<double>(before);
  return static_cast<double>(now) >= std::max(growth * then, then + kMinNewSamples);
}

double sum(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

void Survey::lay_cells(const WaterMap& water, Point inside, double readings) {
  readings_.clear();
  cells_ = std::make_unique<Cells>(
      water, inside, static_cast<std::size_t>(std::clamp(readings, kMinCells, kMaxCells)));
  spacing_m_ = std::sqrt(cells_->area_m2() / std::max(readings, 1.0));
}

bool Survey::is_outdated(const PlanRequest& request) const {
  // The first few of many readings say little of most of the water.
  const double planned = cells_->area_m2() / (spacing_m_ * spacing_m_);
  return static_cast<double>(request.samples.size()) >= kMinShareForRevision * planned &&
         has_grown(revised_at_, request.samples.size(), kGrowthBetweenRevisions);
}

void Survey::revise(const PlanRequest& request, double planned) {
  revised_at_ = request.samples.size();
  if (!prior_ || has_grown(fitted_at_, revised_at_, kGrowthBetweenFits)) {
    prior_ = prior_of(request.models.model(parameter_));
    fitted_at_ = revised_at_;
  }
  readings_.clear();
  readings_.emplace_back(*cells_, parameter_, kThinning * spacing_m_);
  for (const Lender& lender : prior_->lenders())
    readings_.emplace_back(*cells_, lender.parameter, kThinning * spacing_m_);
  update(request);
  spacing_m_ = std::sqrt(cells_->area_m2() / std::max(sum(fresh_counts(request)) + planned, 1.0));

  Roughness roughness =
      estimate_roughness(request, *cells_, readings_.front(), *prior_, parameters_);
  parameter_ = roughness.roughest_parameter;
  weights_ = std::move(roughness.by_cell);
  density_.resize(cells_->size());
  for (std::size_t cell = 0; cell < density_.size(); ++cell) {
    weights_[cell] *= priority_at(request.goal.priority_areas, cells_->centre(cell));
    density_[cell] = std::pow(weights_[cell], kDensityPower) *
                     (1 + kShoreDensity * std::exp(-cells_->clearance_m(cell) / spacing_m_));
  }
  const double mean = sum(density_) / static_cast<double>(density_.size());
  for (double& density : density_) density /= mean;
}

void Survey::update(const PlanRequest& request) {
  for (ReadingsByCell& readings : readings_) readings.update(request);
}

std::optional<std::uint8_t> Survey::lender_among(const BoatView& boat) const {
  for (std::size_t lender = 0; lender < readings_.size(); ++lender) {
    if (boat.informs(readings_[lender].parameter())) return lender;
  }
  return std::nullopt;
}

double Survey::spacing_m(std::size_t cell) const { return spacing_m_ / std::sqrt(density_[cell]); }

void Survey::collect(const PlanRequest& request, std::size_t cell,
                     std::vector<Visit>& visits) const {
  for (std::size_t lender = 0; lender < readings_.size(); ++lender) {
    for (const std::size_t index : readings_[lender].in(cell)) {
      const Sample& sample = request.samples[index];
      visits.push_back({sample.position, sample.time_s, static_cast<std::uint8_t>(lender)});
    }
  }
}

std::vector<double> Survey::fresh_counts(const PlanRequest& request) const {
  const double ageing_mps = prior_->ageing_mps();
  std::vector<double> counts(cells_->size());
  for (std::size_t lender = 0; lender < readings_.size(); ++lender) {
    const double lent_m = lender == 0 ? 0 : prior_->lenders()[lender - 1].distance_m;
    const auto is_fresh = [&](std::size_t index) {
      return lent_m + ageing_mps * (request.time_s - request.samples[index].time_s) < spacing_m_;
    };
    for (std::size_t cell = 0; cell < counts.size(); ++cell)
      counts[cell] +=
          static_cast<double>(std::ranges::count_if(readings_[lender].in(cell), is_fresh));
  }
  return counts;
}

std::vector<double> Survey::demand(const PlanRequest& request, double count,
                                   std::span<const Visit> pending) const {
  std::vector<double> counts = fresh_counts(request);
  for (const Visit& visit : pending) ++counts[cells_->at(visit.position)];
  std::vector<double> supply(counts.size());
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    if (counts[cell] == 0) continue;
    const auto near = cells_->within(cells_->centre(cell), kSupplyRadius * spacing_m_);
    for (const PointIndex::Found& other : near) {
      supply[other.index] += counts[cell] / static_cast<double>(near.size());
    }
  }
  // Water-filling: the level falls as cells that are already above it drop out.
  std::vector<double> demand(counts.size(), 1);
  constexpr int kRounds = 8;
  for (int round = 0; round < kRounds; ++round) {
    double readings = std::max(count, 1.0);
    double density = 0;
    for (std::size_t cell = 0; cell < demand.size(); ++cell) {
      if (demand[cell] <= 0) continue;
      readings += supply[cell];
      density += density_[cell];
    }
    for (std::size_t cell = 0; cell < demand.size(); ++cell) {
      demand[cell] = std::max(readings / density * density_[cell] - supply[cell], 0.0);
    }
  }
  return demand;
}

}  // namespace flotilla::horizon
