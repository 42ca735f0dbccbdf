#include "cli/plan_plot.hpp"

#include <cmath>

namespace moeconf::cli {
namespace {

constexpr double kLeft = 70;
constexpr double kTop = 60;
constexpr double kWidth = 660;
constexpr double kHeight = 340;
constexpr double kLegendRow = 20;
/// Told apart with any kind of colour vision (Okabe and Ito).
constexpr std::array<std::string_view, 6> kColours = {"#0072B2", "#D55E00", "#009E73",
                                                      "#CC79A7", "#E69F00", "#56B4E9"};

struct Point {
  double tpotMs = 0;
  double perDevice = 0;
};

struct Curve {
  std::string mark;
  std::string label;
  std::string_view colour;
  /// From a light load up to the planned one.
  std::vector<Point> points;
};

Curve curveOf(const Candidate& candidate, Load load, std::string mark, std::string_view colour) {
  constexpr Int kSteps = 16;
  Curve curve{std::move(mark), layoutText(candidate.deployment), colour, {}};
  const Int planned = candidate.estimate.speed->concurrency;
  for (Int step = 1; step <= kSteps; ++step) {
    load.concurrency = divideRoundingUp(planned * step, kSteps);
    const auto speed =
        step == kSteps ? candidate.estimate.speed : estimateSpeed(candidate.deployment, load);
    if (speed) {
      curve.points.push_back({speed->tpotMs, speed->outputTokensPerSecond /
                                                 static_cast<double>(candidate.estimate.devices)});
    }
  }
  return curve;
}

/// From 0 in steps of 1, 2 or 5 times a power of ten.
struct Axis {
  double step = 1;
  int steps = 1;

  explicit Axis(double largest) {
    constexpr double kMostSteps = 7;
    const double power = std::pow(10, std::floor(std::log10(largest / kMostSteps)));
    for (const double factor : {10, 5, 2, 1}) {
      if (largest / (power * factor) <= kMostSteps) {
        step = power * factor;
      }
    }
    steps = static_cast<int>(largest / step) + 1;
  }
  double share(double value) const { return value / (step * steps); }
};

std::string text(double x, double y, std::string_view attributes, std::string_view words) {
  return formatted("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, words);
}

std::string line(double x1, double y1, double x2, double y2, std::string_view attributes) {
  return formatted("<line x1=\"{:.1f}\" y1=\"{:.1f}\" x2=\"{:.1f}\" y2=\"{:.1f}\" {}/>\n", x1, y1,
                   x2, y2, attributes);
}

std::string marker(double x, double y, const Curve& curve) {
  return formatted("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"8\" fill=\"{}\" stroke=\"white\"/>\n",
                   x, y, curve.colour) +
         text(x, y + 4, R"(text-anchor="middle" fill="white" font-size="11")", curve.mark);
}

/// Tied layouts end at nearly the same point, so a marker moves right until it covers no other.
double freePlace(double x, double y, std::vector<std::pair<double, double>>& taken) {
  constexpr double kMarkerSize = 17;
  const auto covers = [&](const std::pair<double, double>& other) {
    return std::hypot(other.first - x, other.second - y) < kMarkerSize - 1;
  };
  while (x < kLeft + kWidth && std::ranges::any_of(taken, covers)) {
    x += kMarkerSize;
  }
  taken.emplace_back(x, y);
  return x;
}

std::string grid(const Axis& across, const Axis& up) {
  constexpr std::string_view kFaint = R"(stroke="#ddd")";
  std::string svg;
  for (int i = 0; i <= across.steps; ++i) {
    const double x = kLeft + kWidth * i / across.steps;
    svg +=
        line(x, kTop, x, kTop + kHeight, kFaint) +
        text(x, kTop + kHeight + 18, R"(text-anchor="middle")", formatted("{:g}", i * across.step));
  }
  for (int i = 0; i <= up.steps; ++i) {
    const double y = kTop + kHeight - kHeight * i / up.steps;
    svg += line(kLeft, y, kLeft + kWidth, y, kFaint) +
           text(kLeft - 8, y + 4, R"(text-anchor="end")", formatted("{:g}", i * up.step));
  }
  return svg +
         text(kLeft + kWidth / 2, kTop + kHeight + 40, R"(text-anchor="middle")",
              "time per output token (ms)") +
         text(-(kTop + kHeight / 2), 20, R"svg(text-anchor="middle" transform="rotate(-90)")svg",
              "output tokens a second, per device");
}

}  // namespace

std::string planPlot(const Plan& plan) {
  const Load& load = *plan.demand.load;
  std::vector<Curve> curves;
  for (const Candidate& candidate : plan.candidates) {
    curves.push_back(curveOf(candidate, load, std::to_string(curves.size() + 1),
                             kColours.at(curves.size() % kColours.size())));
  }
  if (plan.vendor) {
    curves.push_back(curveOf(*plan.vendor, load, "V", "#333333"));
    curves.back().label += " (the vendor's preset)";
  }
  Point largest;
  for (const Curve& curve : curves) {
    for (const Point& point : curve.points) {
      largest = {std::max(largest.tpotMs, point.tpotMs),
                 std::max(largest.perDevice, point.perDevice)};
    }
  }
  constexpr double kHeadroom = 1.1;
  const Axis across(largest.tpotMs * kHeadroom);
  const Axis up(largest.perDevice);
  const auto x = [&](double tpotMs) { return kLeft + kWidth * across.share(tpotMs); };
  const auto y = [&](double perDevice) { return kTop + kHeight * (1 - up.share(perDevice)); };

  const double legendTop = kTop + kHeight + 66;
  std::string svg = formatted(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:.0f}\" height=\"{1:.0f}\" viewBox=\"0 "
      "0 {0:.0f} "
      "{1:.0f}\" font-family=\"sans-serif\" font-size=\"13\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
      kLeft + kWidth + 30, legendTop + kLegendRow * static_cast<double>(curves.size()));
  svg += text(kLeft, 24, R"(font-size="16" font-weight="bold")",
              formatted("{}, {} tokens in and {} out", counted(plan.nodes, "node"),
                        load.inputTokens, load.outputTokens));
  svg += text(kLeft, 44, R"(fill="#555")",
              "Rough estimates. Each line rises from a light load to the planned one; the band is "
              "tied with "
              "the first.");
  const double best = curves.front().points.back().perDevice;
  svg += formatted(
      "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" fill=\"#eef4fa\"/>\n",
      kLeft, y(best), kWidth, y(best * (1 - kTieMargin)) - y(best));
  svg += grid(across, up);
  if (load.tpotTargetMs && across.share(*load.tpotTargetMs) <= 1) {
    svg += line(x(*load.tpotTargetMs), kTop, x(*load.tpotTargetMs), kTop + kHeight,
                R"(stroke="#555" stroke-dasharray="4 4")") +
           text(x(*load.tpotTargetMs) - 4, kTop + kHeight - 6, R"(text-anchor="end" fill="#555")",
                "target");
  }
  std::string markers;
  std::vector<std::pair<double, double>> taken;
  for (const Curve& curve : curves) {
    Strings points;
    for (const Point& point : curve.points) {
      points.push_back(formatted("{:.1f},{:.1f}", x(point.tpotMs), y(point.perDevice)));
    }
    svg += formatted("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\"/>\n",
                     join(points, " "), curve.colour);
    const double row = legendTop + kLegendRow * static_cast<double>(&curve - curves.data());
    const double endX = x(curve.points.back().tpotMs);
    const double endY = y(curve.points.back().perDevice);
    const double markX = freePlace(endX, endY, taken);
    svg += line(endX, endY, markX, endY,
                formatted(R"(stroke="{}" stroke-dasharray="1 2")", curve.colour));
    markers += marker(markX, endY, curve) + marker(kLeft + 8, row, curve) +
               text(kLeft + 24, row + 4, "", curve.label);
  }
  return svg + markers + "</svg>\n";
}

}  // namespace moeconf::cli
