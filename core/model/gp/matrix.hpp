#pragma once

#include <Eigen/Core>
#include <optional>
#include <type_traits>

#include "core/model/gp/simd.hpp"

namespace flotilla::gp {

using Index = Eigen::Index;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::RowVectorXd;

/// A matrix, a block of one or its transpose, as the vector code reads it.
template <class Block>
View<const double> in(const Block& block) {
  return {block.data(), block.rows(), block.cols(), block.rowStride(), block.colStride()};
}

/// A matrix or a block of one, as the vector code writes it.
template <class Block>
View<double> out(Block&& block) {
  static_assert(std::decay_t<Block>::IsRowMajor);
  return {block.data(), block.rows(), block.cols(), block.rowStride(), 1};
}

Matrix product(const View<const double>& a, const View<const double>& b);

/// The inverse of the lower Cholesky factor, or nothing if the matrix is not positive definite.
/// Reads only the upper triangle.
std::optional<Matrix> inverse_cholesky(Matrix symmetric);

/// lower * b, skipping the zeros.
Matrix lower_product(const Matrix& lower, const Matrix& b);

/// The lower triangle of lower' * lower. The rest is not to be used.
Matrix lower_gram(const Matrix& lower);

/// The inner product of each column of `a` with the same column of `b`.
Row column_products(const Matrix& a, const Matrix& b);

}  // namespace flotilla::gp
