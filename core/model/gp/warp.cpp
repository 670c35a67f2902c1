#include "core/model/gp/warp.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla::gp {

Warp::Warp(double bend, const Row& values)
    : side_(bend < 0 ? -1 : 1),
      curvature_(std::sinh(std::abs(bend))),
      end_(bend < 0 ? values.maxCoeff() : values.minCoeff()) {
  const Row roots = (*this)(values);
  offset_ = roots.mean();
  scale_ = std::sqrt((roots.array() - offset_).square().mean());
}

Row Warp::operator()(const Row& values) const {
  const auto out = side_ * (values.array() - end_);
  return (side_ * 2 * out / (1 + (1 + curvature_ * out.max(0)).sqrt()) - offset_) / scale_;
}

double Warp::log_jacobian(const Row& values) const {
  const auto out = side_ * (values.array() - end_);
  return -(1 + curvature_ * out.max(0)).log().sum() / 2 - values.size() * std::log(scale_);
}

double Warp::inverse(double warped) const {
  const double root = side_ * (offset_ + scale_ * warped);
  return shift_ + end_ + side_ * root * (1 + curvature_ * std::max(root, 0.0) / 4);
}

double Warp::inverse_slope(double warped) const {
  return scale_ * (1 + curvature_ * std::max(side_ * (offset_ + scale_ * warped), 0.0) / 2);
}

void Warp::remove_bias(double scatter_variance) {
  shift_ = side_ * curvature_ * scale_ * scale_ * scatter_variance / 4;
}

}  // namespace flotilla::gp
