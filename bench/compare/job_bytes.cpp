// Fits to a matrix of bytes. The arrays are the pixels and their labels.
#include <cstdint>

#include "bridge.hpp"
#include "separa/lda.hpp"
#include "separa/pca.hpp"

namespace bridge {
namespace {

Eigen::MatrixXd pca_of_bytes(const Arrays& arrays, bool keep) {
  return deliver(separa::fit_pca(matrix_of<std::uint8_t>(arrays[0])).variances(), keep);
}

/// The answer is the posteriors of the third array's rows.
Eigen::MatrixXd lda_of_bytes(const Arrays& arrays, bool keep) {
  separa::LdaOptions options;
  if (keep) options.divisor = separa::Divisor::maximum_likelihood;  // As the peer's.
  const auto lda = separa::fit_lda(matrix_of<std::uint8_t>(arrays[0]), vector_of<int>(arrays[1]), options);
  escape(lda);
  return keep ? lda.predict_proba(matrix_of<std::uint8_t>(arrays[2])) : Eigen::MatrixXd();
}

const Registration pca("PCA of bytes", pca_of_bytes);
const Registration lda("LDA of bytes", lda_of_bytes);

}  // namespace
}  // namespace bridge
