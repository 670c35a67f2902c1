#include "core/level/lstm.hpp"

#include <Eigen/Core>
#include <cmath>

namespace flotilla::level {
namespace {

using Eigen::ArrayXXd;
using Eigen::Index;
using Eigen::MatrixXd;

/// The weights are two matrices, each by columns. That of the gates has a block of rows for the
/// input, forget and output gates and for the candidate, and columns for [1, input, hidden].
/// That of the read-out has columns for [1, hidden].
template <class Number>
auto gate_matrix(const Lstm& net, Number* weights) {
  return MatrixXd::Map(weights, Index{4} * net.units, 1 + net.inputs + net.units);
}
template <class Number>
auto read_out_matrix(const Lstm& net, Number* weights) {
  return MatrixXd::Map(weights + gate_matrix(net, weights).size(), net.outputs, 1 + net.units);
}

ArrayXXd sigmoid(const ArrayXXd& x) { return ((-x).min(60).exp() + 1).inverse(); }
/// Eigen vectorises `exp` of doubles, and not `tanh`.
ArrayXXd squash(const ArrayXXd& x) { return 2 * sigmoid(2 * x) - 1; }

/// All that a step works out, with a column for each sequence.
struct Step {
  MatrixXd seen;  ///< [1, input, hidden], with no hidden part in the first step.
  ArrayXXd input, forget, output, candidate;
  ArrayXXd cell_before, cell_squashed;
};

struct Pass {
  std::vector<Step> steps;
  MatrixXd seen;  ///< By the read-out.
  MatrixXd outputs;
};

Pass forward(const Lstm& net, std::span<const double> batch) {
  const Index units = net.units;
  const Index length = Index{net.inputs} * net.steps;
  const Index count = std::ssize(batch) / length;
  const auto sequences = MatrixXd::Map(batch.data(), length, count);
  Pass pass;
  ArrayXXd cell = ArrayXXd::Zero(units, count);
  MatrixXd hidden(0, count);
  for (Index time = 0; time < net.steps; ++time) {
    Step& step = pass.steps.emplace_back();
    step.seen.setOnes(1 + net.inputs + hidden.rows(), count);
    step.seen.middleRows(1, net.inputs) = sequences.middleRows(time * net.inputs, net.inputs);
    step.seen.bottomRows(hidden.rows()) = hidden;
    const MatrixXd sums =
        gate_matrix(net, net.weights.data()).leftCols(step.seen.rows()) * step.seen;
    step.input = sigmoid(sums.middleRows(0, units));
    step.forget = sigmoid(sums.middleRows(units, units));
    step.output = sigmoid(sums.middleRows(2 * units, units));
    step.candidate = squash(sums.middleRows(3 * units, units));
    step.cell_before = cell;
    cell = step.forget * cell + step.input * step.candidate;
    step.cell_squashed = squash(cell);
    hidden = step.output * step.cell_squashed;
  }
  pass.seen.setOnes(1 + units, count);
  pass.seen.bottomRows(units) = hidden;
  pass.outputs = read_out_matrix(net, net.weights.data()) * pass.seen;
  return pass;
}

}  // namespace

std::size_t Lstm::weight_count() const {
  const auto count = static_cast<std::size_t>(units);
  return 4 * count * (1 + inputs + count) + outputs * (1 + count);
}

void Lstm::randomise(Rng& rng) {
  // Wide weights on the inputs start the units off bent, each at a place of its own.
  constexpr double kInputSpread = 1.5;
  weights.assign(weight_count(), 0);
  auto gates = gate_matrix(*this, weights.data());
  for (Index column = 0; column < gates.cols(); ++column) {
    const double spread = column <= inputs ? kInputSpread : 1 / std::sqrt(units);
    for (Index row = 0; row < gates.rows(); ++row)
      gates(row, column) = rng.uniform(-spread, spread);
  }
}

std::vector<double> Lstm::run(std::span<const double> batch) const {
  const MatrixXd result = forward(*this, batch).outputs;
  return {result.data(), result.data() + result.size()};
}

double Lstm::differentiate(std::span<const double> batch, const Loss& loss,
                           std::span<double> gradient) const {
  const Pass pass = forward(*this, batch);
  const Index count = pass.outputs.cols();
  const Index size = units;
  MatrixXd by_output(outputs, count);
  const auto numbers = static_cast<std::size_t>(by_output.size());
  const double value = loss({pass.outputs.data(), numbers}, {by_output.data(), numbers});

  read_out_matrix(*this, gradient.data()) = by_output * pass.seen.transpose();
  auto by_gates = gate_matrix(*this, gradient.data());
  by_gates.setZero();
  MatrixXd by_hidden =
      read_out_matrix(*this, weights.data()).rightCols(size).transpose() * by_output;
  ArrayXXd by_cell = ArrayXXd::Zero(size, count);
  MatrixXd by_sums(4 * size, count);
  for (int time = steps - 1; time >= 0; --time) {
    const Step& step = pass.steps[time];
    by_cell += by_hidden.array() * step.output * (1 - step.cell_squashed.square());
    by_sums.middleRows(0, size) = by_cell * step.candidate * step.input * (1 - step.input);
    by_sums.middleRows(size, size) = by_cell * step.cell_before * step.forget * (1 - step.forget);
    by_sums.middleRows(2 * size, size) =
        by_hidden.array() * step.cell_squashed * step.output * (1 - step.output);
    by_sums.middleRows(3 * size, size) = by_cell * step.input * (1 - step.candidate.square());
    by_gates.leftCols(step.seen.rows()).noalias() += by_sums * step.seen.transpose();
    if (time == 0) break;
    by_hidden = gate_matrix(*this, weights.data()).rightCols(size).transpose() * by_sums;
    by_cell *= step.forget;
  }
  return value;
}

}  // namespace flotilla::level
