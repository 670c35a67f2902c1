#include "core/model/gp/simd.hpp"

#include <algorithm>
#include <array>

// Machines with AVX-512 use the AVX2 code, so that they all round alike. Arm machines use NEON,
// since an SVE vector has no fixed size and so cannot be kept in an array or a struct.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | (HWY_AVX2 - 1) | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/model/gp/simd.cpp"
#include <hwy/foreach_target.h>
// These are included once for each target, so they must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace flotilla::gp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Index = std::ptrdiff_t;
using Wide = hn::CappedTag<double, 4>;
using Single = hn::CappedTag<double, 1>;
using Lanes = hn::Vec<Wide>;
constexpr Index kLanes = hn::MaxLanes(Wide());

struct Product {
  double factor;
  View<const double> a;
  View<const double> b;
  View<double> sum;
};

/// One tile of the product, small enough to stay in registers.
template <class Tag, int Rows, int Vectors>
HWY_INLINE void multiply_tile(const Product& product, Index row, Index column) {
  const Tag tag;
  constexpr Index kStep = hn::MaxLanes(Tag());
  hn::Vec<Tag> totals[Rows * Vectors];
  HWY_UNROLL(12)
  for (int i = 0; i < Rows * Vectors; ++i) totals[i] = hn::Zero(tag);
  const double* a = product.a.data + row * product.a.row_step;
  const double* b = product.b.data + column;
  for (Index k = 0; k < product.b.rows; ++k, a += product.a.column_step, b += product.b.row_step) {
    HWY_UNROLL(12)
    for (int i = 0; i < Rows * Vectors; ++i) {
      totals[i] = hn::MulAdd(hn::Set(tag, a[i / Vectors * product.a.row_step]),
                             hn::LoadU(tag, b + i % Vectors * kStep), totals[i]);
    }
  }
  const auto factor = hn::Set(tag, product.factor);
  double* const corner = product.sum.data + row * product.sum.row_step + column;
  const Index row_step = product.sum.row_step;
  HWY_UNROLL(12)
  for (int i = 0; i < Rows * Vectors; ++i) {
    double* const sum = corner + i / Vectors * row_step + i % Vectors * kStep;
    hn::StoreU(hn::MulAdd(factor, totals[i], hn::LoadU(tag, sum)), tag, sum);
  }
}

/// Does as many strips of this width as fit from `column` on, and returns the first column left.
template <class Tag, int Vectors>
Index multiply_strips(const Product& product, Index column) {
  constexpr Index kWidth = Vectors * hn::MaxLanes(Tag());
  for (; column + kWidth <= product.sum.columns; column += kWidth) {
    Index row = 0;
    for (; row + 4 <= product.sum.rows; row += 4) {
      multiply_tile<Tag, 4, Vectors>(product, row, column);
    }
    for (; row < product.sum.rows; ++row) multiply_tile<Tag, 1, Vectors>(product, row, column);
  }
  return column;
}

void multiply_add(double factor, const View<const double>& a, const View<const double>& b,
                  const View<double>& sum) {
  const Product product{factor, a, b, sum};
  Index column = multiply_strips<Wide, 2>(product, 0);
  column = multiply_strips<Wide, 1>(product, column);
  multiply_strips<Single, 1>(product, column);
}

template <class Tag>
HWY_INLINE Index add_squares(double weight, double from, const double* to, double* sums,
                             Index column, Index columns) {
  const Tag tag;
  constexpr Index kStep = hn::MaxLanes(Tag());
  for (; column + kStep <= columns; column += kStep) {
    const auto gap = hn::LoadU(tag, to + column) - hn::Set(tag, from);
    const auto sum = hn::MulAdd(gap * hn::Set(tag, weight), gap, hn::LoadU(tag, sums + column));
    hn::StoreU(sum, tag, sums + column);
  }
  return column;
}

void squared_distances(std::span<const double> weights, const View<const double>& a,
                       const View<const double>& b, const View<double>& out) {
  for (Index row = 0; row < out.rows; ++row) {
    double* const sums = out.data + row * out.row_step;
    std::fill_n(sums, out.columns, 0.0);
    for (Index feature = 0; feature < a.rows; ++feature) {
      const double weight = weights[feature];
      if (weight == 0) continue;
      const double from = a.data[feature * a.row_step + row];
      const double* const to = b.data + feature * b.row_step;
      const Index done = add_squares<Wide>(weight, from, to, sums, 0, out.columns);
      add_squares<Single>(weight, from, to, sums, done, out.columns);
    }
  }
}

struct Correlation {
  Lanes value;
  Lanes slope;
  Lanes shape_slope;
};

HWY_INLINE Lanes all(double value) { return hn::Set(Wide(), value); }

/// exp(-x), kept clear of subnormal numbers, which are slow.
HWY_INLINE Lanes decay(Lanes x) { return hn::Exp(Wide(), hn::Neg(hn::Min(x, all(60)))); }

template <Family Kind>
HWY_INLINE Correlation correlation(Lanes squared, double shape) {
  if constexpr (Kind == Family::kSquaredExponential) {
    const Lanes value = decay(squared * all(0.5));
    return {value, value * all(-0.5), all(0)};
  } else if constexpr (Kind == Family::kMatern12) {
    const Lanes distance = hn::Sqrt(squared);
    const Lanes value = decay(distance);
    return {value, value * all(-0.5) / hn::Max(distance, all(1e-6)), all(0)};
  } else if constexpr (Kind == Family::kMatern32) {
    const Lanes distance = hn::Sqrt(squared * all(3));
    const Lanes fall = decay(distance);
    return {hn::MulAdd(distance, fall, fall), fall * all(-1.5), all(0)};
  } else if constexpr (Kind == Family::kMatern52) {
    const Lanes distance = hn::Sqrt(squared * all(5));
    const Lanes fall = decay(distance);
    const Lanes linear = hn::MulAdd(distance, fall, fall);
    return {hn::MulAdd(squared * all(5.0 / 3), fall, linear), linear * all(-5.0 / 6), all(0)};
  } else {
    const Lanes base = hn::MulAdd(squared, all(0.5 / shape), all(1));
    const Lanes exponent = hn::Log(Wide(), base) * all(shape);
    const Lanes value = decay(exponent);
    const Lanes slope = value * all(-0.5) / base;
    return {value, slope, hn::Neg(hn::MulAdd(slope, squared, value * exponent))};
  }
}

template <Family Kind>
HWY_NOINLINE void correlate_vectors(double shape, Index count, double* values, double* slopes,
                                    double* shape_slopes) {
  for (Index i = 0; i < count; i += kLanes) {
    const Correlation result = correlation<Kind>(hn::LoadU(Wide(), values + i), shape);
    hn::StoreU(result.value, Wide(), values + i);
    if (slopes != nullptr) hn::StoreU(result.slope, Wide(), slopes + i);
    if (shape_slopes != nullptr) hn::StoreU(result.shape_slope, Wide(), shape_slopes + i);
  }
}

void correlate(Family family, double shape, std::span<double> values, double* slopes,
               double* shape_slopes) {
  constexpr std::array kByFamily{
      &correlate_vectors<Family::kSquaredExponential>, &correlate_vectors<Family::kMatern12>,
      &correlate_vectors<Family::kMatern32>, &correlate_vectors<Family::kMatern52>,
      &correlate_vectors<Family::kRationalQuadratic>};
  const auto run = kByFamily[static_cast<std::size_t>(family)];
  const Index rest = std::ssize(values) % kLanes;
  const Index whole = std::ssize(values) - rest;
  run(shape, whole, values.data(), slopes, shape_slopes);
  if (rest == 0) return;

  std::array<std::array<double, kLanes>, 3> last{};
  std::copy_n(values.data() + whole, rest, last[0].data());
  run(shape, kLanes, last[0].data(), last[1].data(), last[2].data());
  const std::array outputs{values.data(), slopes, shape_slopes};
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] != nullptr) std::copy_n(last[i].data(), rest, outputs[i] + whole);
  }
}

}  // namespace
}  // namespace flotilla::gp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flotilla::gp {

HWY_EXPORT(multiply_add);
HWY_EXPORT(squared_distances);
HWY_EXPORT(correlate);

void multiply_add(double factor, const View<const double>& a, const View<const double>& b,
                  const View<double>& sum) {
  HWY_DYNAMIC_DISPATCH(multiply_add)(factor, a, b, sum);
}

void squared_distances(std::span<const double> weights, const View<const double>& a,
                       const View<const double>& b, const View<double>& out) {
  HWY_DYNAMIC_DISPATCH(squared_distances)(weights, a, b, out);
}

void correlate(Family family, double shape, std::span<double> values, double* slopes,
               double* shape_slopes) {
  HWY_DYNAMIC_DISPATCH(correlate)(family, shape, values, slopes, shape_slopes);
}

}  // namespace flotilla::gp
#endif
