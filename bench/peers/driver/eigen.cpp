#include <string>

#include "bench/peers/driver/layers.hpp"

namespace vecprop::bench {
namespace {

void product(const View& a, const View& b, const View& c, bool add) {
  if (!add) c.as<Eigen::ColMajor>().setZero();
  a.visit([&](auto left) {
    if (c.columns == 1) {
      Eigen::Map<Eigen::VectorXf>(c.data, c.rows).noalias() +=
          left * Eigen::Map<Eigen::VectorXf>(b.data, b.rows);
    } else {
      b.visit([&](auto right) { c.as<Eigen::ColMajor>().noalias() += left * right; });
    }
  });
}

}  // namespace

Settings eigen_settings(const Problem& problem, std::size_t threads) {
  Eigen::setNbThreads(library_threads(problem, threads));
  return layered_settings(problem, threads, product);
}

std::string eigen_version() {
  return EIGEN_PACKAGE_VERSION ", " + std::string(Eigen::SimdInstructionSetsInUse());
}

}  // namespace vecprop::bench
