// Fits the constants of configs/sizing.json, and measures the errors that docs/sizing.md gives.
#include <cmath>
#include <iostream>
#include <set>

#include "catalog/catalog.hpp"
#include "robust_fit.hpp"
#include "sizing_observations.hpp"

namespace moeconf::test::sizing {
namespace {

class Fit : public WithData {};

/// Constants that are fitted together.
struct FitProblem {
  /// Round values to start from. They are the same whichever project is left out.
  Node start;
  std::vector<Figure> figures;
};

std::vector<FitProblem> fitProblems() {
  return {{parse("{prefillGiB: 1.0, activationBytes: 100.0}"), {Figure::CacheBudget}},
          {parse("{computeEfficiency: 0.5, memoryEfficiency: 0.5, layerMs: 0.1, "
                 "servingLayerMs: 0.1, servingTokenMs: 0.1, eagerLayerMs: 5.0, firstTokenMs: "
                 "100.0, queueExponent: 0.5}"),
           {Figure::StepTime, Figure::Throughput, Figure::Tpot, Figure::Ttft}}};
}

/// In units of the error from which a sample starts to count less.
double residualOf(const Sample& sample) {
  constexpr double kSmallErrorGiB = 0.5;
  constexpr double kSmallLogRatio = 0.1;

  const double error = sample.error();
  const bool isInGiB = sample.figure == Figure::CacheBudget;
  return isInGiB ? error / kSmallErrorGiB : std::log1p(error) / kSmallLogRatio;
}

/// The samples of one figure that share a url count as one together.
std::vector<double> fitWeightsOf(const std::vector<Sample>& samples) {
  std::vector<double> weights;
  for (const Sample& sample : samples) {
    const auto isSibling = [&](const Sample& other) {
      return other.url == sample.url && other.figure == sample.figure;
    };
    weights.push_back(1 / real(std::ranges::count_if(samples, isSibling)));
  }
  return weights;
}

/// The fit's parameters are the logarithms of these factors, so that no constant turns negative.
Node scaledConstants(const Node& start, const fitting::Vector& logFactors) {
  Node constants = Node::object();
  for (const Node& constant : start) {
    constants.set(constant.key(), *constant.number() * std::exp(logFactors[constants.size()]));
  }
  return constants;
}

Node fitWithout(const std::vector<Sample>& all, std::string_view leftOutProject) {
  Node fitted = Node::object();
  for (const FitProblem& problem : fitProblems()) {
    std::vector<Sample> samples;
    std::ranges::copy_if(all, std::back_inserter(samples), [&](const Sample& each) {
      return holds(problem.figures, each.figure) && !each.url.empty() &&
             each.project() != leftOutProject;
    });

    const auto residuals = [&](const fitting::Vector& logFactors) {
      const Node constants = scaledConstants(problem.start, logFactors);
      fitting::Vector values;
      for (Sample& sample : samples) {
        sample.deployment.calibration = constants;
        values.push_back(residualOf(sample));
      }
      return values;
    };
    const fitting::Vector best = fitting::minimise({residuals, fitWeightsOf(samples)},
                                                   fitting::Vector(problem.start.size()));
    merge(fitted, scaledConstants(problem.start, best));
  }
  return fitted;
}

void printConstants(std::string_view title, const Node& constants) {
  std::cout << title << ':';
  for (const Node& constant : constants) {
    std::cout << formatted(" {} {:.3g}", constant.key(), *constant.number());
  }
  std::cout << '\n';
}

std::string errorText(Figure figure, double error) {
  return figure == Figure::CacheBudget ? formatted("{:+.2f} GiB", error)
                                       : formatted("{:+.1f}%", 100 * error);
}

std::string errorSummary(Figure figure, const std::vector<double>& errors) {
  return formatted("median size {}, from {} to {}", errorText(figure, medianError(errors)),
                   errorText(figure, std::ranges::min(errors)),
                   errorText(figure, std::ranges::max(errors)));
}

/// Prints each error with the built-in constants, and with those fitted without its project.
void printErrors(Figure figure, const std::vector<Sample>& samples,
                 const std::map<std::string, Node>& constantsWithout) {
  std::vector<double> inFit;
  std::vector<double> leftOut;
  std::set<std::string> projects;
  for (Sample sample : samples) {
    if (sample.figure != figure) {
      continue;
    }

    projects.insert(sample.project());
    inFit.push_back(sample.error());
    sample.deployment.calibration = constantsWithout.at(sample.project());
    leftOut.push_back(sample.error());
    std::cout << formatted("  {:56} {:10.2f} {:>10} {:>10}\n", sample.id, sample.observed,
                           errorText(figure, inFit.back()), errorText(figure, leftOut.back()));
  }

  projects.erase("");
  std::cout << formatted("{}: {} from {}\n  in the fit: {}\n  left out:   {}\n\n", titleOf(figure),
                         counted(std::ssize(inFit), "sample"),
                         counted(std::ssize(projects), "project"), errorSummary(figure, inFit),
                         errorSummary(figure, leftOut));
}

TEST_F(Fit, GivesTheBuiltInConstants) {
  const std::vector<Sample> samples = readSamples();

  // No sample of the fit has an empty project, so leaving that out leaves all in.
  std::map<std::string, Node> constantsWithout{{"", {}}};
  for (const Sample& sample : samples) {
    constantsWithout[sample.project()];
  }
  for (auto& [project, constants] : constantsWithout) {
    constants = fitWithout(samples, project);
    printConstants(project.empty() ? "all projects" : "without " + project, constants);
  }

  for (const Figure figure : kFigures) {
    printErrors(figure, samples, constantsWithout);
  }

  // The file gives two digits.
  for (const Node& constant : constantsWithout.at("")) {
    const double builtInValue = *builtIn("sizing.json")[constant.key()].number();
    EXPECT_NEAR(*constant.number() / builtInValue, 1, 0.05) << constant.key();
  }
}

}  // namespace
}  // namespace moeconf::test::sizing
