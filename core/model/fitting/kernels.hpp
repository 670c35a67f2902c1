#pragma once

#include <vector>

#include "core/model/gp/tuning.hpp"
#include "core/model/inputs/features.hpp"

/// The kernels of the two models, for standardised values.
namespace flotilla {

/// What a kernel is sized by, before any reading is looked at.
struct KernelScales {
  double length_m = 1;
  double duration_s = 1;
};

/// Peralta (2022): unit variance, a noise variance of 0.01 and a length scale that is fitted,
/// unless `fixed`.
gp::KernelSpace thesis_kernels(gp::Family family, const FeatureRows& rows, KernelScales scales,
                               bool fixed);

/// A smooth field, plus a trend with distance from shore, plus rough detail. Smooth fields turn
/// the last two off. With covariates there are three spaces: they are a linear term, as in
/// universal kriging, or further coordinates, or left out.
std::vector<gp::KernelSpace> default_kernels(const FeatureRows& rows, KernelScales scales);

}  // namespace flotilla
