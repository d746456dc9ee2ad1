// The public API by shape, job, number type, thread count and back end.
#include "bench/suite.hpp"

namespace vecprop::bench {
namespace {

void add_jobs(const Shape& shape, Precision precision) {
  for (const char* job : {"predict", "row", "error", "gradient", "adam", "online"}) {
    Case what{
        .shape = shape, .job = parse_job(job), .rows = default_rows(shape), .precision = precision};
    const bool serial = what.job == Job::row || what.job == Job::online;
    if (serial) what.rows /= 8;
    const std::size_t most_threads = serial ? 1 : resolve_threads(0);
    for (std::size_t threads = 1; threads <= most_threads; threads *= 2) {
      add({.name = job, .what = what, .threads = threads, .make_task = vecprop_task});
    }
  }
}

}  // namespace
}  // namespace vecprop::bench

int main(int argc, char** argv) {
  return vecprop::bench::run_suite(argc, argv, vecprop::bench::add_jobs);
}
