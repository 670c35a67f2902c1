#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/rng.hpp"

namespace flotilla {

struct Individual {
  std::vector<double> genes;
  std::vector<double> costs = {};  ///< One an objective; less is better.
};

struct Nsga2Problem {
  std::vector<double> lower;  ///< For each gene.
  std::vector<double> upper;
  /// Fills in the costs of a batch, which come empty.
  std::function<void(std::span<Individual>)> evaluate = {};
  /// Children that fail it are dropped unevaluated. None means that all are feasible.
  std::function<bool(const Individual&)> is_feasible = {};
  /// Feasible genes for the first generation. The rest of it is drawn evenly between the bounds.
  std::vector<std::vector<double>> starts = {};
};

/// The defaults are those of Peralta (2022), table 5.14.
struct Nsga2Options {
  int population = 50;
  int generations = 150;
  double crossover_probability = 0.9;
  double crossover_eta = 15;
  double mutation_probability = 0.01;  ///< For each gene.
  double mutation_eta = 20;
};

/// The non-dominated individuals of the last generation of NSGA-II (Deb, Pratap, Agarwal and
/// Meyarivan, 2002), with simulated binary crossover and polynomial mutation.
std::vector<Individual> nsga2(const Nsga2Problem& problem, const Nsga2Options& options, Rng& rng);

}  // namespace flotilla
