#include "tests/kernels/cases.hpp"

#include "engine/data/random.hpp"

namespace vecprop::kernels::testing {
namespace {

class Cases {
 public:
  /// Random activations and loss on these widths, the first of which is the inputs'. Without a
  /// row count, that is drawn here too: compilers evaluate arguments in different orders.
  Case& add(const std::vector<size_t>& widths, size_t rows = 0) {
    if (rows == 0) rows = 1 + below(50);
    Case& added = cases.emplace_back(Case{widths[0], {}, Loss::mse, rows, cases.size()});
    for (size_t layer = 1; layer < widths.size(); ++layer) {
      const bool last = layer + 1 == widths.size();
      added.layers.push_back({widths[layer], static_cast<Activation>(below(last ? 6 : 5)),
                              widths[layer] <= 4 && below(4) != 0, below(3) == 0});
    }
    added.loss = static_cast<Loss>(below(losses_of(added.layers.back().activation)));
    return added;
  }

  static size_t losses_of(Activation output) {
    return output == Activation::sigmoid || output == Activation::softmax ? 5 : 4;
  }

  size_t below(size_t limit) { return random_.bits() % limit; }

  std::vector<Case> cases;

 private:
  Random random_{1};
};

}  // namespace

std::vector<NamedTable> simd_tables() {
  std::vector<NamedTable> tables = {
      {"avx2", avx2_table()}, {"avx512", avx512_table()}, {"neon", neon_table()}};
  std::erase_if(tables, [](const NamedTable& named) { return named.table == nullptr; });
  return tables;
}

std::ostream& operator<<(std::ostream& out, const Case& given) {
  out << "case " << given.seed << ": " << given.rows << " rows of " << given.inputs;
  for (const LayerSpec& layer : given.layers) {
    out << '-' << layer.units
        << (layer.narrow   ? " narrow"
            : layer.dotted ? " dotted"
                           : "")
        << " (activation " << static_cast<int>(layer.activation) << ')';
  }
  return out << ", loss " << static_cast<int>(given.loss);
}

std::vector<Case> all_cases() {
  Cases list;
  for (size_t width = 1; width <= 70; ++width) {
    list.add({width, 1 + list.below(9), 2});
    list.add({3, width, 1 + list.below(9)});
    list.add({2, 1 + list.below(9), width});
    list.add({3, 7, 2}, width);
  }
  for (size_t edge = 80; edge <= 272; edge += 16) {
    for (const size_t rows : {edge - 1, edge, edge + 1}) list.add({1 + list.below(8), 7, 1}, rows);
  }
  for (size_t output = 0; output < 6; ++output) {
    for (size_t loss = 0; loss < Cases::losses_of(static_cast<Activation>(output)); ++loss) {
      for (const size_t outputs : {2, 19}) {
        Case& added = list.add({4, 6, outputs}, 21);
        added.layers.back().activation = static_cast<Activation>(output);
        added.loss = static_cast<Loss>(loss);
      }
    }
  }
  for (const size_t wide : {127, 128, 129, 255, 256, 257, 600}) {
    list.add({wide, 13, 3}, 33);
    list.add({2, 7, wide, 3}, 17);
  }
  for (int shape = 0; shape < 60; ++shape) {
    std::vector<size_t> widths(2 + list.below(4));
    for (size_t& width : widths) width = 1 + list.below(list.below(2) == 0 ? 8 : 40);
    list.add(widths);
  }
  return list.cases;
}

}  // namespace vecprop::kernels::testing
