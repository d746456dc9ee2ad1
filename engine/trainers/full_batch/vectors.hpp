#pragma once

#include <vector>

namespace vecprop {

/// In the order of Network::parameters, and in f64 whatever the network's precision.
using Vector = std::vector<double>;

[[nodiscard]] double dot(const Vector& a, const Vector& b);

/// to = from + factor × step. `to` may be either of the others.
void move_along(const Vector& from, double factor, const Vector& step, Vector& to);

/// step = kept × last − scale × rates × gradient, element by element.
void descent_step(double kept, const Vector& last, double scale, const Vector& rates,
                  const Vector& gradient, Vector& step);

}  // namespace vecprop
