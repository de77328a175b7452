#include "mixed_flags.hpp"

namespace build_test {

Models fit_with_avx2(const Rows& X, const std::vector<int>& y) {
  return {0, separa::fit_lda(X, y), separa::fit_qda(X, y)};
}

Eigen::MatrixXd posteriors_with_avx2(const Models& models, const Rows& X) {
  return models.lda.predict_proba(X) + models.qda.predict_proba(X);
}

std::size_t size_with_avx2() { return sizeof(Models); }

}  // namespace build_test
