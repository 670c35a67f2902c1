#include "core/model/gp/matrix.hpp"

#include <algorithm>

namespace flotilla::gp {
namespace {

constexpr Index kBlock = 8;
constexpr Index kStrip = 16;
using Corner = Eigen::Matrix<double, kBlock, kBlock, Eigen::RowMajor>;

/// `inverse_cholesky` of one small block on the diagonal.
std::optional<Corner> invert_corner(const Matrix& symmetric, Index first, Index size) {
  Corner corner = Corner::Identity();
  corner.topLeftCorner(size, size) = symmetric.block(first, first, size, size);
  Corner inverse = Corner::Identity();
  for (Index i = 0; i < size; ++i) {
    if (!(corner(i, i) > 0)) return std::nullopt;
    const double scale = 1 / std::sqrt(corner(i, i));
    corner.row(i) *= scale;
    inverse.row(i) *= scale;
    for (Index below = i + 1; below < size; ++below) {
      const double share = corner(i, below);
      corner.row(below) -= share * corner.row(i);
      inverse.row(below) -= share * inverse.row(i);
    }
  }
  return inverse;
}

}  // namespace

Matrix product(const View<const double>& a, const View<const double>& b) {
  Matrix result = Matrix::Zero(a.rows, b.columns);
  multiply_add(1, a, b, out(result));
  return result;
}

// Block elimination on [A | I] gives [L' | inverse of L], and leaves nearly all the work to
// `multiply_add` (Golub and Van Loan, 2013, section 4.2.9).
std::optional<Matrix> inverse_cholesky(Matrix symmetric) {
  const Index size = symmetric.rows();
  Matrix& upper = symmetric;
  Matrix inverse = Matrix::Zero(size, size);
  Matrix panel(kBlock, size);
  for (Index first = 0; first < size; first += kBlock) {
    const Index rows = std::min(kBlock, size - first);
    const Index rest = size - first - rows;
    const auto above = upper.block(0, first, first, rows);
    multiply_add(-1, in(above.transpose()), in(upper.topRightCorner(first, rows + rest)),
                 out(upper.block(first, first, rows, rows + rest)));
    const std::optional<Corner> corner = invert_corner(upper, first, rows);
    if (!corner) return std::nullopt;
    const auto pivot = corner->topLeftCorner(rows, rows);

    panel.setZero();
    for (Index column = 0; column < first; column += kStrip) {
      const Index width = std::min(kStrip, first - column);
      multiply_add(-1, in(above.bottomRows(first - column).transpose()),
                   in(inverse.block(column, column, first - column, width)),
                   out(panel.block(0, column, rows, width)));
    }
    multiply_add(1, in(pivot), in(panel.topLeftCorner(rows, first)),
                 out(inverse.block(first, 0, rows, first)));
    inverse.block(first, first, rows, rows) = pivot;

    auto beside = upper.block(first, first + rows, rows, rest);
    panel.topLeftCorner(rows, rest) = beside;
    beside.setZero();
    multiply_add(1, in(pivot), in(panel.topLeftCorner(rows, rest)), out(beside));
  }
  return inverse;
}

Matrix lower_product(const Matrix& lower, const Matrix& b) {
  Matrix result = Matrix::Zero(b.rows(), b.cols());
  for (Index first = 0; first < b.rows(); first += kBlock) {
    const Index rows = std::min(kBlock, b.rows() - first);
    // A tiled model has hundreds of these matrices, which outgrow the cache.
    for (Index row = first + rows; row < std::min(b.rows(), first + 2 * kBlock); ++row) {
      for (Index column = 0; column <= row; column += 8) __builtin_prefetch(&lower(row, column));
    }
    multiply_add(1, in(lower.block(first, 0, rows, first + rows)), in(b.topRows(first + rows)),
                 out(result.middleRows(first, rows)));
  }
  return result;
}

Matrix lower_gram(const Matrix& lower) {
  const Index size = lower.rows();
  Matrix result = Matrix::Zero(size, size);
  for (Index first = 0; first < size; first += kBlock) {
    const Index rows = std::min(kBlock, size - first);
    multiply_add(1, in(lower.block(first, first, size - first, rows).transpose()),
                 in(lower.bottomLeftCorner(size - first, first + rows)),
                 out(result.block(first, 0, rows, first + rows)));
  }
  return result;
}

Row column_products(const Matrix& a, const Matrix& b) {
  Row sums = Row::Zero(a.cols());
  for (Index row = 0; row < a.rows(); ++row) sums += a.row(row).cwiseProduct(b.row(row));
  return sums;
}

}  // namespace flotilla::gp
