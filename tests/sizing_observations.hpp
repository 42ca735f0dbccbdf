#pragma once

#include <functional>

#include "sizing_support.hpp"

// The figures that others have published, each with the deployment that it was measured on.
namespace moeconf::test::sizing {

enum class Figure { Weights, CacheBudget, StepTime, Throughput, Tpot, Ttft };
inline constexpr std::array kFigures{Figure::Weights,    Figure::CacheBudget, Figure::StepTime,
                                     Figure::Throughput, Figure::Tpot,        Figure::Ttft};

std::string_view titleOf(Figure figure);

/// One point of a file under measured/.
struct Observation {
  Node point;
  Deployment deployment;

  const std::string& id() const { return point["id"].text(); }
  const Node& observed() const { return point["observed"]; }
};

/// Those whose model and workload are known.
std::vector<Observation> readObservations();

std::optional<double> observedBudgetGiB(const Node& observed);

/// One figure of an observation.
struct Sample {
  Figure figure = Figure::Weights;
  std::string id;
  /// Empty if the source could not be traced. No constant is fitted to such a sample.
  std::string url;
  double observed = 0;
  Deployment deployment;
  std::function<double(const Deployment&)> estimate;

  /// The repository of `url`, with its issues and pull requests.
  std::string project() const;
  /// In GiB for the cache budget, and otherwise as a share of the observed value.
  double error() const;
};

std::vector<Sample> readSamples();

/// Of their sizes.
double medianError(std::vector<double> errors);

Node readData(const std::string& path);

}  // namespace moeconf::test::sizing
