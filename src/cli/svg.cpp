#include "cli/svg.hpp"

#include "document/text.hpp"

namespace moeconf::cli::svg {
namespace {

std::string emptyElement(std::string_view name, std::string_view geometry,
                         std::string_view attributes) {
  return formatted("<{} {} {}/>\n", name, geometry, attributes);
}

}  // namespace

std::string document(Size size, std::string_view elements) {
  return formatted(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
                   R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
{2}</svg>
)",
                   size.width, size.height, elements);
}

std::string text(Point at, std::string_view attributes, std::string_view words) {
  const std::string geometry = formatted(R"(x="{:.1f}" y="{:.1f}")", at.x, at.y);
  return formatted("<text {} {}>{}</text>\n", geometry, attributes, words);
}

std::string line(Point from, Point to, std::string_view attributes) {
  const std::string geometry =
      formatted(R"(x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}")", from.x, from.y, to.x, to.y);
  return emptyElement("line", geometry, attributes);
}

std::string polyline(const std::vector<Point>& points, std::string_view attributes) {
  Strings pairs;
  for (const Point& point : points) {
    pairs.push_back(formatted("{:.1f},{:.1f}", point.x, point.y));
  }
  return emptyElement("polyline", formatted(R"(points="{}")", join(pairs, " ")), attributes);
}

std::string circle(Point centre, double radius, std::string_view attributes) {
  const std::string geometry =
      formatted(R"(cx="{:.1f}" cy="{:.1f}" r="{:g}")", centre.x, centre.y, radius);
  return emptyElement("circle", geometry, attributes);
}

std::string rectangle(Point topLeft, Size size, std::string_view attributes) {
  const std::string geometry = formatted(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}")",
                                         topLeft.x, topLeft.y, size.width, size.height);
  return emptyElement("rect", geometry, attributes);
}

}  // namespace moeconf::cli::svg
