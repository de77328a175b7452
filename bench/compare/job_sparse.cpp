// PCA of a sparse matrix. The arrays are its compressed storage, and then its sizes and the components
// wanted.
#include "bridge.hpp"
#include "separa/sparse.hpp"

namespace bridge {
namespace {

template <int Order>
Eigen::MatrixXd sparse_pca(const Arrays& arrays, bool keep) {
  const auto sizes = vector_of<int>(arrays[3]);
  const Eigen::Map<const Eigen::SparseMatrix<double, Order>> X(
      sizes(0), sizes(1), arrays[2].rows, vector_of<int>(arrays[0]).data(), vector_of<int>(arrays[1]).data(),
      vector_of<double>(arrays[2]).data());
  return deliver(separa::fit_pca(X, separa::PcaOptions{sizes(2)}).variances(), keep);
}

const Registration by_rows("PCA of csr", sparse_pca<Eigen::RowMajor>);
const Registration by_columns("PCA of csc", sparse_pca<Eigen::ColMajor>);

}  // namespace
}  // namespace bridge
