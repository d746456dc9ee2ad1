// vecprop._core, which vecprop/_core.pyi describes.

#include "tools/python/module.hpp"

#include "tools/python/arrays.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

NB_MODULE(_core, module) {
  using namespace vecprop;
  namespace nb = nanobind;

  python::import_numpy();
  // scikit-learn and joblib may hold on to a model until the process ends.
  nb::set_leak_warnings(false);
  module.attr("version") = VECPROP_VERSION;

  const nb::exception<Error> error(module, "Error", PyExc_ValueError);
  const nb::exception<UsageError> usage(module, "UsageError", error);
  const nb::exception<DataError> data(module, "DataError", error);
  const nb::exception<DivergenceError> divergence(module, "DivergenceError", error);

  nb::class_<Execution>(module, "Execution")
      .def("__init__",
           [](Execution* self, const char* backend, std::size_t threads) {
             new (self) Execution{parse_name<Backend>(backend), threads};
           })
      .def_prop_ro("threads", [](Execution self) { return resolve_threads(self.threads); });

  module.def("find_distinct", python::find_distinct);
  python::bind_model(module);
  python::bind_training(module);
}
