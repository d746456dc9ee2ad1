// vecprop._core, which vecprop/_core.pyi describes.

#include "tools/python/module.hpp"

#include "tools/python/arrays.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace {

namespace nb = nanobind;

/// Its messages name Python's parameters in place of the command line's options.
template <class Kind>
nb::object bind_error(nb::module_& module, const char* name, nb::handle base) {
  nb::object type = nb::exception<Kind>(module, name, base);
  // The latest translator goes first.
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* own_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Kind& error) {
          const nb::object text = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
          const nb::object reworded = nb::module_::import_("vecprop._wording").attr("reworded");
          PyErr_SetObject(static_cast<PyObject*>(own_type), reworded(text).ptr());
        }
      },
      type.ptr());
  return type;
}

}  // namespace

NB_MODULE(_core, module) {
  using namespace vecprop;

  python::import_numpy();
  // scikit-learn and joblib may hold on to a model until the process ends.
  nb::set_leak_warnings(false);
  module.attr("version") = VECPROP_VERSION;

  const nb::object error = bind_error<Error>(module, "Error", PyExc_ValueError);
  bind_error<UsageError>(module, "UsageError", error);
  bind_error<DataError>(module, "DataError", error);
  bind_error<DivergenceError>(module, "DivergenceError", error);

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
