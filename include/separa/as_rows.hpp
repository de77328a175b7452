// Data that are held in a plain array.
#pragma once

#include <iterator>
#include <type_traits>

#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"

namespace separa {

/// A view of a `std::vector`, `std::array` or the like that holds one observation after another. Nothing is
/// copied, so `values` must outlive the view.
///
///     auto pca = separa::fit_pca(separa::as_rows(pixels, 28 * 28));
template <class Values>
auto as_rows(const Values& values, Index features) {
  using Scalar = std::decay_t<decltype(*std::data(values))>;
  using Rows = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto size = static_cast<Index>(std::size(values));
  if (features < 1 || size % features != 0) {
    detail::fail(ErrorCode::size_mismatch, size, " values do not make whole rows of ", features, " features");
  }
  return Eigen::Map<const Rows>(std::data(values), size / features, features);
}

/// A view of a temporary would dangle: give the values a name first.
template <class Values>
void as_rows(const Values&& values, Index features) = delete;

}  // namespace separa
