// Validation on given folds. The arrays are the rows, their labels and their folds.
#include "bridge.hpp"
#include "separa/cross_validation.hpp"

namespace bridge {
namespace {

Eigen::MatrixXd validate_lda(const Arrays& arrays, bool keep) {
  const auto folds = separa::Folds::given(vector_of<int>(arrays[2]));
  return deliver(
      separa::cross_validate_lda(matrix_of<double>(arrays[0]), vector_of<int>(arrays[1]), folds).posteriors,
      keep);
}

Eigen::MatrixXd validate_qda(const Arrays& arrays, bool keep) {
  const auto folds = separa::Folds::given(vector_of<int>(arrays[2]));
  return deliver(
      separa::cross_validate_qda(matrix_of<double>(arrays[0]), vector_of<int>(arrays[1]), folds).posteriors,
      keep);
}

const Registration validated_lda("validate LDA", validate_lda);
const Registration validated_qda("validate QDA", validate_qda);

}  // namespace
}  // namespace bridge
