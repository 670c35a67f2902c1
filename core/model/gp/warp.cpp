#include "core/model/gp/warp.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla::gp {

Warp::Warp(double low_bend, double high_bend, const Row& values)
    : lowest_(values.minCoeff()), highest_(values.maxCoeff()) {
  constexpr double kMinCurvature = 1e-3;
  const double bottom = lowest_ - 1 / (std::sinh(low_bend) + kMinCurvature);
  const double top = highest_ + 1 / (std::sinh(high_bend) + kMinCurvature);
  centre_ = (bottom + top) / 2;
  radius_ = (top - bottom) / 2;
  lowest_rad_ = std::asin((lowest_ - centre_) / radius_);
  highest_rad_ = std::asin((highest_ - centre_) / radius_);
  const Row angles = (*this)(values);
  offset_rad_ = angles.mean();
  scale_rad_ = std::sqrt((angles.array() - offset_rad_).square().mean());
}

Row Warp::operator()(const Row& values) const {
  if (radius_ == 0) return values;
  return values.unaryExpr([&](double value) {
    const double inside = std::clamp(value, lowest_, highest_);
    const double sine = (inside - centre_) / radius_;
    const double beyond =
        value == inside ? 0 : (value - inside) / radius_ / std::sqrt(1 - sine * sine);
    return (std::asin(sine) + beyond - offset_rad_) / scale_rad_;
  });
}

double Warp::log_jacobian(const Row& values) const {
  if (radius_ == 0) return 0;
  const auto sines = (values.array().max(lowest_).min(highest_) - centre_) / radius_;
  return -(1 - sines.square()).log().sum() / 2 -
         static_cast<double>(values.size()) * std::log(radius_ * scale_rad_);
}

double Warp::inverse(double warped) const {
  if (radius_ == 0) return warped;
  const double angle = offset_rad_ + scale_rad_ * warped;
  const double inside = std::clamp(angle, lowest_rad_, highest_rad_);
  const double beyond = angle == inside ? 0 : (angle - inside) * std::cos(inside);
  return shift_ + centre_ + radius_ * (std::sin(inside) + beyond);
}

double Warp::inverse_slope(double warped) const {
  if (radius_ == 0) return 1;
  return radius_ * scale_rad_ *
         std::cos(std::clamp(offset_rad_ + scale_rad_ * warped, lowest_rad_, highest_rad_));
}

void Warp::remove_bias(const Row& warped, const Row& fitted) {
  // Only the curvature's part: the residuals' own mean is that of a coarse fit, and mostly chance.
  const auto beyond_tangent = [&](double value, double fit) {
    return inverse(value) - inverse(fit) - inverse_slope(fit) * (value - fit);
  };
  shift_ += warped.binaryExpr(fitted, beyond_tangent).mean();
}

}  // namespace flotilla::gp
