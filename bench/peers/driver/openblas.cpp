#include <cblas.h>

#include "bench/peers/driver/layers.hpp"

namespace vecprop::bench {
namespace {

CBLAS_TRANSPOSE order(const View& view) { return view.along_rows() ? CblasTrans : CblasNoTrans; }
int leading(const View& view) {
  return static_cast<int>(view.along_rows() ? view.columns : view.rows);
}

void product(const View& a, const View& b, const View& c, bool add) {
  const auto m = static_cast<int>(c.rows);
  const auto n = static_cast<int>(c.columns);
  const auto k = static_cast<int>(a.columns);
  const float beta = add ? 1 : 0;
  if (n == 1) {
    cblas_sgemv(a.along_rows() ? CblasRowMajor : CblasColMajor, CblasNoTrans, m, k, 1, a.data,
                leading(a), b.data, 1, beta, c.data, 1);
  } else {
    cblas_sgemm(CblasColMajor, order(a), order(b), m, n, k, 1, a.data, leading(a), b.data,
                leading(b), beta, c.data, m);
  }
}

}  // namespace

Settings openblas_settings(const Problem& problem, std::size_t threads) {
  openblas_set_num_threads(library_threads(problem, threads));
  return layered_settings(problem, threads, product);
}

std::string openblas_version() { return openblas_get_config(); }

}  // namespace vecprop::bench
