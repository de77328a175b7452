// A sentence, in place of a page of candidates, for a fit to a vector of vectors.
#pragma once

#include <vector>

namespace separa {
namespace detail {

template <class Item>
auto refuse_vector_as_rows() {
  static_assert(
      sizeof(Item) == 0,
      "separa: the data must be an Eigen matrix with one observation a row; copy nested vectors into "
      "one, or view a flat vector with separa::as_rows(values, features)");
  return 0;
}

}  // namespace detail

template <class Item, class... Rest>
auto fit_pca(const std::vector<Item>& /*X*/, const Rest&... /*rest*/) {
  return detail::refuse_vector_as_rows<Item>();
}

template <class Item, class... Rest>
auto fit_fisher(const std::vector<Item>& /*X*/, const Rest&... /*rest*/) {
  return detail::refuse_vector_as_rows<Item>();
}

template <class Item, class... Rest>
auto fit_lda(const std::vector<Item>& /*X*/, const Rest&... /*rest*/) {
  return detail::refuse_vector_as_rows<Item>();
}

template <class Item, class... Rest>
auto fit_qda(const std::vector<Item>& /*X*/, const Rest&... /*rest*/) {
  return detail::refuse_vector_as_rows<Item>();
}

template <class Item, class... Rest>
auto fit_mda(const std::vector<Item>& /*X*/, const Rest&... /*rest*/) {
  return detail::refuse_vector_as_rows<Item>();
}

}  // namespace separa
