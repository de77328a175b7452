#include "mixed_flags.hpp"

int main() {
  using namespace build_test;
  if (!separa::kernel::is_available(separa::kernel::Path::avx2)) return 77;
  require(sizeof(Models) == size_with_avx2(), "a model has one size under any -m flags");

  const Sample sample = gaussian_classes(300, 4, 3, 1.0);
  const Rows X = sample.X;
  const Models here{0, separa::fit_lda(X, sample.y), separa::fit_qda(X, sample.y)};
  const Models there = fit_with_avx2(X, sample.y);
  require(near(there.lda.predict_proba(X) + there.qda.predict_proba(X), posteriors_with_avx2(here, X), 1e-12),
          "each file predicts with the other one's models");
}
