#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// The inner loops of the Gaussian processes. Each is compiled for several instruction sets and
/// picked at run time, which Eigen cannot do.
namespace flotilla::gp {

/// How correlation falls with distance (Rasmussen and Williams, 2006, section 4.2).
enum class Family : std::uint8_t {
  kSquaredExponential,
  kMatern12,
  kMatern32,
  kMatern52,
  kRationalQuadratic,
};

/// Part of a matrix, whose element (i, j) is data[i * row_step + j * column_step].
template <class Number>
struct View {
  Number* data = nullptr;
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t columns = 0;
  std::ptrdiff_t row_step = 0;
  std::ptrdiff_t column_step = 1;
};

/// sum += factor * a * b. Only `a` may have a column step other than 1.
void multiply_add(double factor, const View<const double>& a, const View<const double>& b,
                  const View<double>& sum);

/// out(i, j) = the sum over features f of weights[f] * (a(f, i) - b(f, j))^2.
void squared_distances(std::span<const double> weights, const View<const double>& a,
                       const View<const double>& b, const View<double>& out);

/// Replaces each squared distance, in length scales, by its correlation. Where they are not null,
/// `slopes` gets the derivative by squared distance and `shape_slopes` that by log(shape).
void correlate(Family family, double shape, std::span<double> values, double* slopes = nullptr,
               double* shape_slopes = nullptr);

}  // namespace flotilla::gp
