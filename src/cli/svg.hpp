#pragma once

#include <string>
#include <string_view>
#include <vector>

// SVG elements, each as one line of text. `attributes` and `words` are not escaped.
namespace moeconf::cli::svg {

/// In pixels from the top left corner.
struct Point {
  double x = 0;
  double y = 0;
};

struct Size {
  double width = 0;
  double height = 0;
};

/// A whole picture, with a white background.
std::string document(Size size, std::string_view elements);

std::string text(Point at, std::string_view attributes, std::string_view words);
std::string line(Point from, Point to, std::string_view attributes);
std::string polyline(const std::vector<Point>& points, std::string_view attributes);
std::string circle(Point centre, double radius, std::string_view attributes);
std::string rectangle(Point topLeft, Size size, std::string_view attributes);

}  // namespace moeconf::cli::svg
