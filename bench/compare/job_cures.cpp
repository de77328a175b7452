// Outliers, selection and the kernel discriminant. The arrays are the rows, their labels, and rows to judge
// by.
#include "bridge.hpp"
#include "separa/outliers.hpp"
#include "separa/pipeline.hpp"

namespace bridge {
namespace {

Eigen::MatrixXd outlier_weights(const Arrays& arrays, bool keep) {
  return deliver(separa::find_outliers(matrix_of<double>(arrays[0])).weights(), keep);
}

/// Selects as many features as the third array has entries, and gives their indices.
Eigen::MatrixXd selected_features(const Arrays& arrays, bool keep) {
  const separa::SelectionOptions options{arrays[2].rows, /*stepwise=*/false, /*enter=*/1};
  const auto chosen =
      separa::select_features(matrix_of<double>(arrays[0]), vector_of<int>(arrays[1]), options);
  return deliver(Eigen::VectorX<Eigen::Index>::Map(chosen.features().data(), arrays[2].rows), keep);
}

Eigen::MatrixXd kernel_posteriors(const Arrays& arrays, bool keep) {
  const auto model = separa::fit_pipeline(matrix_of<double>(arrays[0]), vector_of<int>(arrays[1]),
                                          separa::KernelOptions{}, separa::LdaOptions{});
  escape(model);
  return keep ? model.predict_proba(matrix_of<double>(arrays[2])) : Eigen::MatrixXd();
}

const Registration outliers("outliers", outlier_weights);
const Registration selection("selection", selected_features);
const Registration kernel_discriminant("kernel discriminant", kernel_posteriors);

}  // namespace
}  // namespace bridge
