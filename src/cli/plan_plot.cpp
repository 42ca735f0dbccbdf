#include "cli/plan_plot.hpp"

#include <cmath>

#include "cli/svg.hpp"

namespace moeconf::cli {
namespace {

// The plot area, in pixels.
constexpr double kLeft = 70;
constexpr double kTop = 60;
constexpr double kWidth = 660;
constexpr double kHeight = 340;
constexpr double kRight = kLeft + kWidth;
constexpr double kBottom = kTop + kHeight;

// What lies around it.
constexpr double kRightMargin = 30;
constexpr double kLegendTop = kBottom + 66;
constexpr double kLegendRowHeight = 20;

constexpr double kMarkerRadius = 8;
/// A text whose baseline is this far below a point is centred on that point.
constexpr double kBaselineDrop = 4;

/// Okabe and Ito's colours, which differ for every kind of colour vision.
constexpr std::array<std::string_view, 6> kCurveColours = {"#0072B2", "#D55E00", "#009E73",
                                                           "#CC79A7", "#E69F00", "#56B4E9"};
constexpr std::string_view kVendorColour = "#333333";

/// A layout's speed at one load.
struct Sample {
  double tpotMs = 0;
  double tokensPerDevice = 0;
};

struct Curve {
  /// The text in its marker.
  std::string mark;
  std::string label;
  std::string_view colour;
  /// From a light load up to the planned one.
  std::vector<Sample> samples;
};

std::vector<Sample> samplesOf(const Candidate& candidate, Load load) {
  constexpr Int kSamples = 16;
  const SpeedEstimate& planned = *candidate.estimate.speed;
  const auto devices = static_cast<double>(candidate.estimate.devices);

  std::vector<Sample> samples;
  for (Int step = 1; step < kSamples; ++step) {
    load.concurrency = divideRoundingUp(planned.concurrency * step, kSamples);
    if (const auto speed = estimateSpeed(candidate.deployment, load)) {
      samples.push_back({speed->tpotMs, speed->outputTokensPerSecond / devices});
    }
  }
  samples.push_back({planned.tpotMs, planned.outputTokensPerSecond / devices});
  return samples;
}

std::vector<Curve> curvesOf(const Plan& plan) {
  const Load& load = *plan.demand.load;

  std::vector<Curve> curves;
  for (std::size_t index = 0; index < plan.candidates.size(); ++index) {
    const Candidate& candidate = plan.candidates[index];
    curves.push_back({.mark = std::to_string(index + 1),
                      .label = layoutText(candidate.deployment),
                      .colour = kCurveColours.at(index % kCurveColours.size()),
                      .samples = samplesOf(candidate, load)});
  }

  if (plan.vendor) {
    curves.push_back({.mark = "V",
                      .label = layoutText(plan.vendor->deployment) + " (the vendor's preset)",
                      .colour = kVendorColour,
                      .samples = samplesOf(*plan.vendor, load)});
  }
  return curves;
}

/// An axis starts at 0. Its step is 1, 2 or 5 times a power of ten.
struct Axis {
  double step = 1;
  int steps = 1;

  /// 0 at the start of the axis, and 1 at its end.
  double shareOf(double value) const { return value / (step * steps); }
};

Axis axisUpTo(double largest) {
  constexpr double kMostSteps = 7;
  const double power = std::pow(10, std::floor(std::log10(largest / kMostSteps)));

  Axis axis;
  for (const double factor : {1, 2, 5, 10}) {
    if (largest / (power * factor) <= kMostSteps) {
      axis.step = power * factor;
      break;
    }
  }
  axis.steps = static_cast<int>(largest / axis.step) + 1;
  return axis;
}

/// Turns speeds into pixels.
struct Axes {
  Axis latency;
  Axis throughput;

  double x(double tpotMs) const { return kLeft + kWidth * latency.shareOf(tpotMs); }
  double y(double tokensPerDevice) const {
    return kTop + kHeight * (1 - throughput.shareOf(tokensPerDevice));
  }
  svg::Point pointOf(const Sample& sample) const {
    return {x(sample.tpotMs), y(sample.tokensPerDevice)};
  }
};

Axes axesFor(const std::vector<Curve>& curves) {
  // This leaves room for the markers on the right of the curves.
  constexpr double kLatencyHeadroom = 1.1;

  Sample largest;
  for (const Curve& curve : curves) {
    for (const Sample& sample : curve.samples) {
      largest.tpotMs = std::max(largest.tpotMs, sample.tpotMs);
      largest.tokensPerDevice = std::max(largest.tokensPerDevice, sample.tokensPerDevice);
    }
  }
  return {.latency = axisUpTo(largest.tpotMs * kLatencyHeadroom),
          .throughput = axisUpTo(largest.tokensPerDevice)};
}

std::string drawTitles(const Plan& plan) {
  constexpr svg::Point kTitle{kLeft, 24};
  constexpr svg::Point kSubtitle{kLeft, 44};

  const Load& load = *plan.demand.load;
  const std::string title = formatted("{}, {} tokens in and {} out", counted(plan.nodes, "node"),
                                      load.inputTokens, load.outputTokens);
  return svg::text(kTitle, R"(font-size="16" font-weight="bold")", title) +
         svg::text(kSubtitle, R"(fill="#555")",
                   "Rough estimates. Each line rises from a light load to the planned one; "
                   "the band is tied with the first.");
}

/// The range of throughput that counts as a tie with the first layout.
std::string drawTieBand(const Curve& first, const Axes& axes) {
  const double best = first.samples.back().tokensPerDevice;
  const double top = axes.y(best);
  const double bottom = axes.y(best * (1 - kTieMargin));
  return svg::rectangle({kLeft, top}, {kWidth, bottom - top}, R"(fill="#eef4fa")");
}

std::string drawGrid(const Axes& axes) {
  constexpr std::string_view kFaint = R"(stroke="#ddd")";
  constexpr double kLatencyLabelY = kBottom + 18;
  constexpr double kThroughputLabelX = kLeft - 8;

  std::string elements;
  for (int tick = 0; tick <= axes.latency.steps; ++tick) {
    const double x = kLeft + kWidth * tick / axes.latency.steps;
    const std::string label = formatted("{:g}", tick * axes.latency.step);
    elements += svg::line({x, kTop}, {x, kBottom}, kFaint);
    elements += svg::text({x, kLatencyLabelY}, R"(text-anchor="middle")", label);
  }

  for (int tick = 0; tick <= axes.throughput.steps; ++tick) {
    const double y = kBottom - kHeight * tick / axes.throughput.steps;
    const std::string label = formatted("{:g}", tick * axes.throughput.step);
    elements += svg::line({kLeft, y}, {kRight, y}, kFaint);
    elements += svg::text({kThroughputLabelX, y + kBaselineDrop}, R"(text-anchor="end")", label);
  }
  return elements;
}

std::string drawAxisTitles() {
  constexpr svg::Point kLatencyTitle{kLeft + kWidth / 2, kBottom + 40};
  // This point is in the rotated coordinates of its text.
  constexpr svg::Point kThroughputTitle{-(kTop + kHeight / 2), 20};

  return svg::text(kLatencyTitle, R"(text-anchor="middle")", "time per output token (ms)") +
         svg::text(kThroughputTitle, R"svg(text-anchor="middle" transform="rotate(-90)")svg",
                   "output tokens a second, per device");
}

std::string drawLatencyTarget(const Load& load, const Axes& axes) {
  constexpr double kLabelGap = 4;
  constexpr double kLabelY = kBottom - 6;

  const bool isInPlot = load.tpotTargetMs && axes.latency.shareOf(*load.tpotTargetMs) <= 1;
  if (!isInPlot) {
    return "";
  }

  const double x = axes.x(*load.tpotTargetMs);
  return svg::line({x, kTop}, {x, kBottom}, R"(stroke="#555" stroke-dasharray="4 4")") +
         svg::text({x - kLabelGap, kLabelY}, R"(text-anchor="end" fill="#555")", "target");
}

/// Tied layouts end at nearly the same point, so a marker moves right until it covers no other.
std::vector<svg::Point> placeMarkers(const std::vector<Curve>& curves, const Axes& axes) {
  constexpr double kDiameter = 2 * kMarkerRadius;

  std::vector<svg::Point> places;
  for (const Curve& curve : curves) {
    svg::Point place = axes.pointOf(curve.samples.back());
    const auto overlaps = [&](const svg::Point& other) {
      return std::hypot(other.x - place.x, other.y - place.y) < kDiameter;
    };
    while (place.x < kRight && std::ranges::any_of(places, overlaps)) {
      place.x += kDiameter + 1;
    }
    places.push_back(place);
  }
  return places;
}

/// The curve, and a dotted line from its end to its marker.
std::string drawCurve(const Curve& curve, svg::Point marker, const Axes& axes) {
  std::vector<svg::Point> points;
  for (const Sample& sample : curve.samples) {
    points.push_back(axes.pointOf(sample));
  }

  const std::string solid = formatted(R"(fill="none" stroke="{}" stroke-width="2")", curve.colour);
  const std::string dotted = formatted(R"(stroke="{}" stroke-dasharray="1 2")", curve.colour);
  return svg::polyline(points, solid) + svg::line(points.back(), marker, dotted);
}

std::string drawMarker(const Curve& curve, svg::Point centre) {
  const std::string filled = formatted(R"(fill="{}" stroke="white")", curve.colour);
  return svg::circle(centre, kMarkerRadius, filled) +
         svg::text({centre.x, centre.y + kBaselineDrop},
                   R"(text-anchor="middle" fill="white" font-size="11")", curve.mark);
}

double legendRowY(std::size_t row) {
  return kLegendTop + kLegendRowHeight * static_cast<double>(row);
}

std::string drawLegendRow(const Curve& curve, std::size_t row) {
  constexpr double kLabelX = kLeft + 3 * kMarkerRadius;

  const double y = legendRowY(row);
  return drawMarker(curve, {kLeft + kMarkerRadius, y}) +
         svg::text({kLabelX, y + kBaselineDrop}, "", curve.label);
}

}  // namespace

std::string planPlot(const Plan& plan) {
  const std::vector<Curve> curves = curvesOf(plan);
  const Axes axes = axesFor(curves);
  const std::vector<svg::Point> markers = placeMarkers(curves, axes);

  // Later elements cover earlier ones.
  std::string elements = drawTitles(plan);
  elements += drawTieBand(curves.front(), axes);
  elements += drawGrid(axes);
  elements += drawAxisTitles();
  elements += drawLatencyTarget(*plan.demand.load, axes);
  for (std::size_t index = 0; index < curves.size(); ++index) {
    elements += drawCurve(curves[index], markers[index], axes);
  }
  for (std::size_t index = 0; index < curves.size(); ++index) {
    elements += drawMarker(curves[index], markers[index]);
    elements += drawLegendRow(curves[index], index);
  }

  return svg::document({.width = kRight + kRightMargin, .height = legendRowY(curves.size())},
                       elements);
}

}  // namespace moeconf::cli
