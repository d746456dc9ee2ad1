#include "tools/python/arrays.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vecprop/error.hpp"

namespace vecprop::python {
namespace {

PyArrayObject* as_array(nb::handle object) {
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

npy_intp columns_of(PyArrayObject* array) {
  return PyArray_NDIM(array) == 2 ? PyArray_DIM(array, 1) : 1;
}

bool can_view(PyArrayObject* array) {
  const int type = PyArray_TYPE(array);
  if ((type != NPY_FLOAT && type != NPY_DOUBLE) || !PyArray_ISBEHAVED_RO(array)) return false;
  const npy_intp size = PyArray_ITEMSIZE(array);
  const npy_intp columns = columns_of(array);
  return (columns <= 1 || PyArray_STRIDE(array, 1) == size) &&
         (PyArray_DIM(array, 0) <= 1 || PyArray_STRIDE(array, 0) >= columns * size);
}

/// The hash and the equality of a dict's keys.
struct AsInDict {
  std::size_t operator()(nb::handle key) const { return static_cast<std::size_t>(nb::hash(key)); }
  bool operator()(nb::handle a, nb::handle b) const { return a.is(b) || a.equal(b); }
};

template <class Key, class... Comparison, class KeyAt>
nb::tuple distinct_by(std::size_t rows, const KeyAt& key_at) {
  std::unordered_map<Key, std::int64_t, Comparison...> seen;
  std::vector<std::int64_t> firsts;
  const NewArray positions(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto [entry, fresh] = seen.try_emplace(key_at(row), std::ssize(firsts));
    if (fresh) firsts.push_back(static_cast<std::int64_t>(row));
    static_cast<std::int64_t*>(positions.view.data)[row] = entry->second;
  }
  const NewArray first_rows(firsts.size());
  std::ranges::copy(firsts, static_cast<std::int64_t*>(first_rows.view.data));
  return nb::make_tuple(first_rows.owner, positions.owner);
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
}

bool is_matrix_of_floats(nb::handle object) {
  return PyArray_CheckExact(object.ptr()) && PyArray_NDIM(as_array(object)) == 2 &&
         PyArray_ISFLOAT(as_array(object));
}

Array::Array(nb::handle given) : owner(nb::borrow(given)) {
  PyArrayObject* array = as_array(owner);
  if (!PyArray_Check(given.ptr()) || PyArray_NDIM(array) < 1 || PyArray_NDIM(array) > 2) {
    throw UsageError("expected a NumPy array of one or two dimensions");
  }
  const bool narrow = PyArray_TYPE(array) == NPY_FLOAT;
  if (!can_view(array)) {
    owner = checked(PyArray_FROM_OTF(given.ptr(), narrow ? NPY_FLOAT : NPY_DOUBLE,
                                     NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST));
    array = as_array(owner);
  }
  view.data = PyArray_DATA(array);
  view.precision = narrow ? Precision::f32 : Precision::f64;
  view.rows = static_cast<std::size_t>(PyArray_DIM(array, 0));
  view.columns = static_cast<std::size_t>(columns_of(array));
  view.stride = view.rows <= 1
                    ? view.columns
                    : static_cast<std::size_t>(PyArray_STRIDE(array, 0) / PyArray_ITEMSIZE(array));
}

NewArray::NewArray(std::initializer_list<std::size_t> shape, Precision precision) {
  std::array<npy_intp, 3> sizes = {1, 1, 1};
  std::ranges::copy(shape, sizes.begin());
  owner = checked(PyArray_SimpleNew(static_cast<int>(shape.size()), sizes.data(),
                                    precision == Precision::f32 ? NPY_FLOAT : NPY_DOUBLE));
  view.data = PyArray_DATA(as_array(owner));
  view.precision = precision;
  view.rows = static_cast<std::size_t>(sizes[0]);
  view.stride = view.columns = static_cast<std::size_t>(sizes[1] * sizes[2]);
}

NewArray::NewArray(std::size_t length) {
  const auto size = static_cast<npy_intp>(length);
  owner = checked(PyArray_SimpleNew(1, &size, NPY_INT64));
  view.data = PyArray_DATA(as_array(owner));
}

nb::tuple find_distinct(nb::handle vector) {
  const nb::object owner = checked(PyArray_FROM_OF(vector.ptr(), NPY_ARRAY_IN_ARRAY));
  PyArrayObject* array = as_array(owner);
  const auto rows = static_cast<std::size_t>(PyArray_SIZE(array));
  const auto size = static_cast<std::size_t>(PyArray_ITEMSIZE(array));
  const char* bytes = PyArray_BYTES(array);
  if (PyArray_ISOBJECT(array)) {
    return distinct_by<nb::object, AsInDict, AsInDict>(rows, [&](std::size_t row) {
      return nb::borrow(reinterpret_cast<PyObject* const*>(bytes)[row]);
    });
  }
  if (size == sizeof(std::uint64_t)) {  // the usual whole numbers and dates, which need no hashing
    return distinct_by<std::uint64_t>(rows, [&](std::size_t row) {
      std::uint64_t key = 0;
      std::memcpy(&key, bytes + row * sizeof key, sizeof key);
      return key;
    });
  }
  return distinct_by<std::string_view>(
      rows, [&](std::size_t row) { return std::string_view(bytes + row * size, size); });
}

}  // namespace vecprop::python
