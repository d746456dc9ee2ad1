#include "engine/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

constexpr std::array slowest_first = {Backend::scalar, Backend::neon, Backend::avx2,
                                      Backend::avx512};

const kernels::Table* find_table(Backend backend) {
  if (backend == Backend::avx512) return kernels::avx512_table();
  if (backend == Backend::avx2) return kernels::avx2_table();
  if (backend == Backend::neon) return kernels::neon_table();
  return &kernels::scalar_table();
}

}  // namespace

std::vector<Backend> available_backends() {
  std::vector<Backend> found;
  std::ranges::copy_if(slowest_first, std::back_inserter(found), find_table);
  return found;
}

Backend resolve_backend(Backend wanted) {
  static const Backend fastest = available_backends().back();
  if (wanted == Backend::automatic) return fastest;
  if (find_table(wanted) != nullptr) return wanted;
  std::vector<std::string_view> names;
  for (const Backend backend : available_backends()) names.push_back(name_of(backend));
  throw UsageError(fmt::format("this CPU cannot run the {} back end; it has {}", name_of(wanted),
                               fmt::join(names, ", ")));
}

const kernels::Table& table_of(Backend backend) { return *find_table(resolve_backend(backend)); }

double measure_peak(Backend backend, Precision precision) {
  const kernels::Table& table = table_of(backend);
  const auto spin = precision == Precision::f32 ? table.f32.spin : table.f64.spin;
  double best = 0;
  for (int attempt = 0; attempt < 20; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    const double operations = spin(200'000);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::max(best, operations / taken.count());
  }
  return best;
}

}  // namespace vecprop
