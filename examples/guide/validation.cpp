#include <iostream>
#include <separa/separa.hpp>

#include "../support/csv.hpp"

int main() {
  const example::Table wdbc = example::read_csv(SEPARA_EXAMPLE_DATA "/wdbc.csv");
  const Eigen::MatrixXd& X = wdbc.X;
  const std::vector<std::string>& y = wdbc.y;

  // [leave-one-out]
  const auto lda = separa::leave_one_out_lda(X, y);
  const separa::QdaOptions textbook{{}, separa::Pooling::none(), separa::Shrinkage::none()};
  const auto qda = separa::leave_one_out_qda(X, y, textbook);
  std::cout << lda.errors << ' ' << qda.errors << '\n';  // wdbc: 24 25
  // [/leave-one-out]

  // [folds]
  const auto folds = separa::Folds::stratified(10, /*seed=*/1);
  std::cout << separa::cross_validate_lda(X, y, folds).error_rate() << '\n';
  // [/folds]

  // [any]
  const auto mixture = separa::cross_validate(
      X, y, folds, [](const auto& rows, const auto& labels) { return separa::fit_mda(rows, labels); });
  // [/any]
  std::cout << mixture.error_rate() << '\n';

  // [choose]
  std::vector<separa::QdaOptions> candidates;
  for (const double amount : {0.0, 0.1, 0.3, 0.6, 1.0}) {
    candidates.emplace_back().pooling = separa::Pooling::fixed(amount);
  }
  const auto choice = separa::choose_qda(X, y, folds, candidates);
  const auto model = separa::fit_qda(X, y, choice.options);
  // [/choose]
  std::cout << "pooling " << model.pooling()[0] << " makes "
            << choice.errors[static_cast<std::size_t>(choice.index)] << " errors\n";

  // [metrics]
  const auto table = separa::confusion_matrix(y, lda.predictions);
  std::cout << table << separa::balanced_accuracy(table) << '\n';
  std::cout << separa::log_loss(y, lda.posteriors, lda.classes) << '\n';
  std::cout << separa::roc_curve(y, lda.posteriors.col(1), lda.classes[1]).area << '\n';
  // [/metrics]

  // [costs]
  const auto screening = model.with_priors({0.99, 0.01});

  const Eigen::Matrix2d costs{{0, 1}, {10, 0}};  // A missed tumor costs as much as ten false alarms.
  const auto calls = separa::predict_with_costs(screening, X, costs);
  const auto held_out = separa::least_cost_classes(lda.posteriors, lda.classes, costs);
  // [/costs]
  const auto cautious = separa::confusion_matrix(y, held_out);
  std::cout << separa::confusion_matrix(y, calls) << cautious;
  return lda.errors == 24 && qda.errors == 25 && separa::recall(cautious)(1) > separa::recall(table)(1) ? 0
                                                                                                        : 1;
}
