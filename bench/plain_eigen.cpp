// The same operations on Eigen alone, under the same names, with "eigen" in place of "separa".
#include "plain_eigen.hpp"

#include "harness.hpp"

namespace bench::plain_eigen {

using Eigen::MatrixXd;

constexpr auto fit_pca = [](const auto& X, const Labels&) { return plain::Pca(X); };
constexpr auto fit_lda = [](const auto& X, const Labels& y) { return plain::Lda(X, y); };
constexpr auto fit_qda = [](const auto& X, const Labels& y) { return plain::Qda(X, y); };

void add_models() {
  const auto add_fits = [](const auto& subject) {
    subject.time("fit_pca", subject.shape.scatter(), fit_pca);
    subject.time("fit_lda", subject.shape.scatter(), fit_lda);
    subject.time("fit_qda", subject.shape.scatter(), fit_qda);
  };
  add_fits(Subject<MatrixXd>{fixed, "eigen"});
  for (const Shape shape : {tiny, thin, small, tall, broad, images}) in_both_orders(shape, "eigen", add_fits);

  for (const Shape shape : {tiny, thin, small, tall, broad, fewer_images}) {
    in_both_orders(shape, "eigen", [&](const auto& subject) {
      subject.time_with("pca_transform", shape.product(shape.features), fit_pca, transform);
      subject.time_with("lda_transform", shape.product(shape.classes - 1), fit_lda, transform);
      subject.time_with("lda_predict", shape.linear_scores(), fit_lda, predict);
      subject.time_with("lda_predict_proba", shape.linear_scores(), fit_lda, predict_proba);
      subject.time_with("qda_predict", shape.quadratic_scores(), fit_qda, predict);
      if (shape.features == images.features) return;  // It would take seconds, and tell nothing new.
      subject.time_with("qda_predict_proba", shape.quadratic_scores(), fit_qda, predict_proba);
    });
  }
  for (const Shape shape : two_classes) {
    in_both_orders(shape, "eigen", [&](const auto& subject) {
      subject.time("fit_fisher", shape.scatter(), fit_lda);
      subject.time_with("fisher_transform", shape.product(1), fit_lda, transform);
      subject.time_with("fisher_predict", shape.product(1), fit_lda, predict);
    });
  }
}

void add_eigenproblems() {
  for (const Index p : eigen_sizes) {
    time_on_square("eigen_all", p, "eigen",
                   [](const MatrixXd& a) { return Eigen::SelfAdjointEigenSolver<MatrixXd>(a); });
  }
  Subject<ByRows<double, 3>>{triples, "eigen"}.time_with(
      "eigen_2x2", 0, nothing, for_each_row([](int, const auto& X, Index i) {
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix2d> solver;
        solver.computeDirect(Eigen::Matrix2d{{X(i, 0), X(i, 1)}, {X(i, 1), X(i, 2)}});
        return solver;
      }));

  const auto axes_of_30 = [](int, const auto& X, Index first) {
    const Eigen::Vector3d mean = X.middleRows(first, 30).colwise().mean();
    Eigen::Matrix3d sum = Eigen::Matrix3d::Zero();
    for (Index i = first; i < first + 30; ++i) {
      const Eigen::Vector3d deviation = X.row(i).transpose() - mean;
      sum.noalias() += deviation * deviation.transpose();
    }
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
    solver.computeDirect(sum / 29);
    return solver;
  };
  in_both_orders<double, 3>(clouds, "eigen", [&](const auto& subject) {
    subject.time_with("principal_axes_of_30", 0, nothing, for_each_row(axes_of_30, 30));
  });
}

const Suite suite([] {
  add_models();
  add_eigenproblems();
});

}  // namespace bench::plain_eigen
