// The four models' fits and methods.
#include "fits.hpp"
#include "separa/confusion.hpp"
#include "separa/fisher.hpp"

namespace bench::models {

constexpr auto fit_fisher = [](const auto& X, const Labels& y) { return separa::fit_fisher(X, y); };

void add_fits() {
  for (const Shape shape : {tiny, thin, small, medium, tall, broad, images, wide}) {
    in_all_formats(shape, [&](const auto& subject) {
      subject.time("fit_pca", shape.scatter(), fit_pca);
      subject.time("fit_lda", shape.scatter(), fit_lda);
      if (shape.rows > shape.features) subject.time("fit_qda", shape.scatter(), fit_qda);
    });
  }
}

void add_predictions() {
  for (const Shape shape : {tiny, thin, small, tall, broad, fewer_images}) {
    in_all_formats(shape, [&](const auto& subject) {
      subject.time_with("pca_transform", shape.product(shape.features), fit_pca, transform);
      subject.time_with("lda_transform", shape.product(shape.classes - 1), fit_lda, transform);
      subject.time_with("lda_predict", shape.linear_scores(), fit_lda, predict);
      subject.time_with("lda_predict_proba", shape.linear_scores(), fit_lda, predict_proba);
      subject.time_with("qda_predict", shape.quadratic_scores(), fit_qda, predict);
      subject.time_with("qda_predict_proba", shape.quadratic_scores(), fit_qda, predict_proba);
    });
  }
}

void add_fisher() {
  for (const Shape shape : two_classes) {
    in_all_formats(shape, [&](const auto& subject) {
      subject.time("fit_fisher", shape.scatter(), fit_fisher);
      subject.time_with("fisher_transform", shape.product(1), fit_fisher, transform);
      subject.time_with("fisher_predict", shape.product(1), fit_fisher, predict);
    });
  }
}

template <class Matrix, class Fit>
void add_other_methods(const Subject<Matrix>& subject, const std::string& model, double operations, Fit fit) {
  const auto add = [&](const char* method, auto call) {
    subject.time_with(model + method, operations, fit,
                      [call](const auto& fitted, const Matrix& X, const Labels&) { return call(fitted, X); });
  };
  add("_predict_log_proba", [](const auto& fitted, const Matrix& X) { return fitted.predict_log_proba(X); });
  add("_decision_function", [](const auto& fitted, const Matrix& X) { return fitted.decision_function(X); });
  add("_mahalanobis", [](const auto& fitted, const Matrix& X) { return fitted.mahalanobis(X); });
  subject.time_with(
      model + "_predict_into", operations,
      [fit](const Matrix& X, const Labels& y) { return std::pair(fit(X, y), y); },
      [](auto& prepared, const Matrix& X, const Labels&) {
        prepared.first.predict(X, prepared.second);
        return prepared.second.data();
      });
}

template <class Matrix>
void add_other_fits(const Subject<Matrix>& subject) {
  const double operations = subject.shape.scatter();
  subject.time_with(
      "fit_lda_weighted", operations,
      [](const Matrix& X, const Labels&) { return Eigen::VectorXd::LinSpaced(X.rows(), 1, 2).eval(); },
      [](const auto& weights, const Matrix& X, const Labels& y) { return separa::fit_lda(X, y, weights); });
  subject.time("fit_lda_ledoit_wolf", operations, [](const Matrix& X, const Labels& y) {
    separa::LdaOptions options;
    options.shrinkage = separa::Shrinkage::ledoit_wolf();
    return separa::fit_lda(X, y, options);
  });
}

void add_others() {
  for (const Shape shape : {tiny, medium}) {
    in_all_formats(shape, [&](const auto& subject) {
      add_other_fits(subject);
      add_other_methods(subject, "lda", shape.linear_scores(), fit_lda);
      add_other_methods(subject, "qda", shape.quadratic_scores(), fit_qda);
      subject.time_with(
          "pca_inverse_transform", shape.product(shape.features), fit_pca,
          [](const auto& pca, const auto& X, const Labels&) { return pca.inverse_transform(X); });
    });

    const Subject<ByRows<double>> subject{shape};
    const auto from_moments = [&](const char* operation, auto fit) {
      subject.time_with(
          operation, 0,
          [](const auto& X, const Labels& y) { return separa::ClassMoments<int>(X.cols()).add(X, y); },
          [fit](const auto& moments, const auto&...) { return fit(moments); });
    };
    from_moments("fit_pca_from_moments", [](const auto& moments) { return separa::fit_pca(moments); });
    from_moments("fit_lda_from_moments", [](const auto& moments) { return separa::fit_lda(moments); });
    from_moments("fit_qda_from_moments", [](const auto& moments) { return separa::fit_qda(moments); });
    subject.time_with("lda_with_priors", 0, fit_lda,
                      [](const auto& lda, const auto&...) { return lda.with_priors({}); });
    subject.time("confusion_matrix", 0,
                 [](const auto&, const Labels& y) { return separa::confusion_matrix(y, y); });
  }
}

const Suite suite([] {
  add_fits();
  add_predictions();
  add_fisher();
  add_others();
});

}  // namespace bench::models
