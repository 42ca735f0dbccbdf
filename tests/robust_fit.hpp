#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

// Levenberg-Marquardt for a loss that grows as the square of a small residual, and only in
// proportion to a large one. So a few wrong samples cannot pull the fit far.
namespace moeconf::test::fitting {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

struct Problem {
  /// For each sample. A residual counts as large above 1.
  std::function<Vector(const Vector& parameters)> residuals;
  Vector weights;

  double loss(const Vector& values) const {
    double total = 0;
    for (std::size_t sample = 0; sample < values.size(); ++sample) {
      total += weights[sample] * std::hypot(1.0, values[sample]);
    }
    return total;
  }
};

/// Gauss-Jordan elimination. The matrix must be positive definite, so it needs no pivoting.
inline Vector solve(Matrix matrix, Vector right) {
  for (std::size_t pivot = 0; pivot < right.size(); ++pivot) {
    for (std::size_t row = 0; row < right.size(); ++row) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = 0; column < right.size(); ++column) {
        matrix[row][column] -= factor * matrix[pivot][column];
      }
      right[row] -= factor * right[pivot];
    }
  }

  for (std::size_t row = 0; row < right.size(); ++row) {
    right[row] /= matrix[row][row];
  }
  return right;
}

/// One row for each parameter.
inline Matrix slopesAt(const Problem& problem, const Vector& parameters, const Vector& residuals) {
  constexpr double kStep = 1e-3;

  Matrix slopes;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    Vector moved = parameters;
    moved[index] += kStep;
    Vector& row = slopes.emplace_back(problem.residuals(moved));
    for (std::size_t sample = 0; sample < row.size(); ++sample) {
      row[sample] = (row[sample] - residuals[sample]) / kStep;
    }
  }
  return slopes;
}

/// A step of least squares, in which a sample counts less the larger its residual is.
inline Vector dampedStep(const Problem& problem, const Vector& residuals, const Matrix& slopes,
                         double damping) {
  const auto weightedProduct = [&](const Vector& one, const Vector& other) {
    double sum = 0;
    for (std::size_t sample = 0; sample < one.size(); ++sample) {
      const double weight = problem.weights[sample] / std::hypot(1.0, residuals[sample]);
      sum += weight * one[sample] * other[sample];
    }
    return sum;
  };

  Matrix normal(slopes.size());
  Vector descent;
  for (std::size_t row = 0; row < slopes.size(); ++row) {
    for (const Vector& column : slopes) {
      normal[row].push_back(weightedProduct(slopes[row], column));
    }
    normal[row][row] += damping;
    descent.push_back(-weightedProduct(slopes[row], residuals));
  }
  return solve(normal, descent);
}

inline Vector minimise(const Problem& problem, Vector parameters) {
  constexpr double kDampingFactor = 4;
  constexpr double kLargestDamping = 1e4;
  constexpr double kLeastGain = 1e-5;

  Vector residuals = problem.residuals(parameters);
  Matrix slopes = slopesAt(problem, parameters, residuals);
  for (double damping = 16; damping < kLargestDamping;) {
    Vector trial = dampedStep(problem, residuals, slopes, damping);
    std::transform(trial.begin(), trial.end(), parameters.begin(), trial.begin(), std::plus());

    const Vector trialResiduals = problem.residuals(trial);
    if (problem.loss(trialResiduals) < problem.loss(residuals) - kLeastGain) {
      parameters = trial;
      residuals = trialResiduals;
      slopes = slopesAt(problem, parameters, residuals);
      damping /= kDampingFactor;
    } else {
      damping *= kDampingFactor;
    }
  }
  return parameters;
}

}  // namespace moeconf::test::fitting
