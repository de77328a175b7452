// Validation, mixtures, tests, explanations and saved models.
#include <sstream>

#include "fits.hpp"
#include "separa/json.hpp"
#include "separa/separa.hpp"

namespace bench::analysis {

using Rows = ByRows<double>;

void add_validation() {
  for (const Shape shape : {tiny, thin, small, tall, broad}) {
    in_both_orders(shape, "separa", [](const auto& subject) {
      subject.time("lda_leave_one_out", 0,
                   [](const auto& X, const Labels& y) { return separa::leave_one_out_lda(X, y); });
      subject.time("qda_leave_one_out", 0,
                   [](const auto& X, const Labels& y) { return separa::leave_one_out_qda(X, y); });
      subject.time("lda_10_fold", 0,
                   [](const auto& X, const Labels& y) { return separa::cross_validate_lda(X, y); });
      subject.time("qda_10_fold", 0,
                   [](const auto& X, const Labels& y) { return separa::cross_validate_qda(X, y); });
    });
  }
}

void add_mixtures(const Subject<Rows>& subject) {
  const auto fit_three = [](const Rows& X, const Labels& y) {
    separa::MdaOptions options;
    options.subclasses = 3;
    return separa::fit_mda(X, y, options);
  };
  subject.time("fit_mda", 0, [](const Rows& X, const Labels& y) { return separa::fit_mda(X, y); });
  subject.time("fit_mda_3_subclasses", 0, fit_three);
  subject.time_with("mda_predict", 3 * subject.shape.linear_scores(), fit_three, predict);
  subject.time_with("mda_predict_proba", 3 * subject.shape.linear_scores(), fit_three, predict_proba);
}

void add_checks(const Subject<Rows>& subject) {
  const double scatter = subject.shape.scatter();
  subject.time("manova", scatter, [](const Rows& X, const Labels& y) { return separa::manova(X, y); });
  subject.time("box_m", scatter, [](const Rows& X, const Labels& y) { return separa::box_m(X, y); });
  subject.time("check_assumptions", 0,
               [](const Rows& X, const Labels& y) { return separa::check_assumptions(X, y); });
  subject.time("choose_lda_of_5", 0, [](const Rows& X, const Labels& y) {
    std::vector<separa::LdaOptions> candidates;
    for (const double amount : {0.0, 0.1, 0.3, 0.6, 1.0})
      candidates.push_back({{}, separa::Shrinkage::fixed(amount)});
    return separa::choose_lda(X, y, separa::Folds::stratified(), candidates);
  });
  subject.time_with("hotelling_t2", 0, fit_pca, [](const auto& pca, const Rows& X, const Labels&) {
    return separa::hotelling_t2(pca, X);
  });
  subject.time_with("q_residuals", 0, fit_pca, [](const auto& pca, const Rows& X, const Labels&) {
    return separa::q_residuals(pca, X);
  });
  subject.time_with("f_to_remove", 0, fit_lda,
                    [](const auto& lda, const auto&...) { return separa::f_to_remove(lda); });
  subject.time_with("summary", 0, fit_lda,
                    [](const auto& lda, const auto&...) { return separa::summary(lda); });
}

void add_metrics(const Subject<Rows>& subject) {
  const auto judge = [](const Rows& X, const Labels& y) {
    const auto lda = fit_lda(X, y);
    return std::pair(lda.predict_proba(X), lda.classes());
  };
  subject.time_with("log_loss", 0, judge, [](const auto& judged, const Rows&, const Labels& y) {
    return separa::log_loss(y, judged.first, judged.second);
  });
  subject.time_with("roc_curve", 0, judge, [](const auto& judged, const Rows&, const Labels& y) {
    return separa::roc_curve(y, judged.first.col(0), 0);
  });
  const Index classes = subject.shape.classes;
  const Eigen::MatrixXd costs = 1 - Eigen::MatrixXd::Identity(classes, classes).array();
  subject.time_with("predict_with_costs", 0, fit_lda, [costs](const auto& lda, const Rows& X, const Labels&) {
    return separa::predict_with_costs(lda, X, costs);
  });
}

template <class Fit>
void add_json(const Subject<Rows>& subject, const std::string& name, Fit fit) {
  using Model = std::invoke_result_t<Fit, Rows, Labels>;
  const auto save = [](const Model& model, const auto&...) {
    std::ostringstream out;
    separa::save(model, out);
    return out.str();
  };
  subject.time_with(name + "_save", 0, fit, save);
  subject.time_with(
      name + "_load", 0, [=](const Rows& X, const Labels& y) { return save(fit(X, y)); },
      [](const std::string& text, const auto&...) { return separa::load<Model>(std::istringstream(text)); });
}

const Suite suite([] {
  add_validation();
  for (const Shape shape : {tiny, medium}) {
    add_mixtures({shape});
    add_checks({shape});
    add_metrics({shape});
  }
  for (const Shape shape : {tiny, broad}) {
    add_json({shape}, "pca", fit_pca);
    add_json({shape}, "lda", fit_lda);
    add_json({shape}, "qda", fit_qda);
  }
});

}  // namespace bench::analysis
