// LDA on rows with holes. The arrays are the rows, their labels, and complete rows to check the fit on.
#include "bridge.hpp"
#include "separa/missing.hpp"

namespace bridge {
namespace {

Eigen::MatrixXd lda_with_missing(const Arrays& arrays, bool keep) {
  const auto lda =
      separa::fit_lda(separa::with_missing(matrix_of<double>(arrays[0])), vector_of<int>(arrays[1]));
  escape(lda);
  return keep ? lda.predict_proba(matrix_of<double>(arrays[2])) : Eigen::MatrixXd();
}

const Registration with_holes("LDA with missing values", lda_with_missing);

}  // namespace
}  // namespace bridge
