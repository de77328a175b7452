// Mistakes that must not compile. Each is a test, which expects the words after its #ifdef in a
// static_assert.
#include <Eigen/SparseCore>
#include <separa/cross_validation.hpp>
#include <separa/mda.hpp>
#include <separa/missing.hpp>
#include <separa/outliers.hpp>
#include <separa/pca.hpp>
#include <separa/qda.hpp>
#include <string>
#include <vector>

void misuse(const Eigen::MatrixXd& X, const std::vector<int>& y, const separa::Qda<double, int, 2>& planar) {
#ifdef LONG_INTEGER_DATA  // the data must be float, double, or integers of 8, 16 or 32 bits
  separa::Moments(2).add(Eigen::MatrixX<long long>(4, 2));
#endif
#ifdef SPARSE_WITHOUT_HEADER  // include <separa/sparse.hpp>
  separa::fit_qda(Eigen::SparseMatrix<double>(4, 2), y);
#endif
#ifdef MDA_WITH_MISSING  // this call takes only complete rows
  separa::fit_mda(separa::with_missing(X), y);
#endif
#ifdef DISTANCES_WITH_MISSING  // this call takes only complete rows
  planar.mahalanobis(separa::with_missing(X));
#endif
#ifdef MOMENTS_WITH_MISSING  // this call takes only complete rows
  separa::Moments(2).add(separa::with_missing(X));
#endif
#ifdef SPARSE_OUTLIERS  // this call takes no sparse matrix
  separa::find_outliers(Eigen::SparseMatrix<double>(4, 2), y);
#endif
#ifdef UNORDERED_LABELS  // labels must be integers, enums, bools, strings
  separa::fit_qda(X, std::vector<std::vector<int>>(4));
#endif
#ifdef OTHER_LABEL_TYPE  // these labels are of another type than the classes
  separa::ClassMoments<std::string>(2).add(X, y);
#endif
#ifdef QDA_FROM_POOLED_MOMENTS  // QDA needs each class's scatter
  separa::fit_qda(separa::PooledMoments<int>(2));
#endif
#ifdef LABELS_FOR_PCA  // fit_pca takes no labels
  separa::fit_pca(X, y);
#endif
#ifdef GROUPS_FOR_WEIGHTS  // holds weights, not groups
  separa::cross_validate_lda(X, y, y, 10);
#endif
#ifdef FRACTION_FOR_PCA  // a whole number of components
  separa::fit_pca(X, 0.95);
#endif
#ifdef NESTED_VECTORS_TO_FIT  // copy nested vectors into
  separa::fit_qda(std::vector<std::vector<double>>(4), y);
#endif
#ifdef NESTED_VECTORS_TO_PREDICT  // copy nested vectors into
  planar.predict(std::vector<std::vector<double>>(4));
#endif
#ifdef ONE_VECTOR_TO_PREDICT  // is one observation. call predict_one
  planar.predict(std::vector<double>(2));
#endif
#ifdef LDA_OPTIONS_FOR_QDA  // fit_qda takes QdaOptions
  separa::fit_qda(X, y, separa::LdaOptions{});
#endif
#ifdef WRONG_FIXED_SIZE  // size is not the model's dimension
  planar.predict_one(Eigen::Vector3d(1, 2, 3));
#endif
#ifdef WRONG_FIXED_WIDTH  // column count is not the model's dimension
  planar.predict(Eigen::MatrixX3d(4, 3));
#endif
}
