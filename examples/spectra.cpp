// From replicated spectra to an instrument that names the oil, says "unsure", or says "none of these".
// It writes oil.h, and new spectra with their verdicts. spectra.c checks the header against those.
#include <fstream>
#include <iostream>
#include <separa/export.hpp>
#include <separa/separa.hpp>

#include "support/spectra.hpp"

int main() {
  const auto [X, oils, bottles] = example::simulate_spectra(60, 1);
  const double sure = 0.9;

  // [limit]
  const auto folds = separa::Folds::grouped(bottles, 10);  // A bottle's replicates stay together.
  const auto fit = [](const auto& rows, const auto& labels) { return separa::fit_lda(rows, labels); };
  const double limit = separa::distance_limit(X, oils, folds, fit, 0.95);
  const auto model = fit(X, oils);
  const auto is_stranger = [&](const Eigen::MatrixXd& row) {
    return model.mahalanobis(row).minCoeff() > limit;
  };
  // [/limit]

  const auto validation = separa::cross_validate(X, oils, folds, fit);
  int unsure = 0;
  int wrong = 0;
  for (std::size_t i = 0; i < oils.size(); ++i) {
    const bool abstains = validation.posteriors.row(static_cast<Eigen::Index>(i)).maxCoeff() < sure;
    unsure += abstains ? 1 : 0;
    wrong += !abstains && validation.predictions[i] != oils[i] ? 1 : 0;
  }
  std::cout << "Of " << X.rows() << " held-out spectra, " << validation.errors
            << " are misnamed. Abstaining on " << unsure << " leaves " << wrong << ".\n";

  // [export]
  separa::ExportOptions options;
  options.distance_limit = limit;
  separa::write_c(model, "oil.h", "oil", options);
  // [/export]

  Eigen::MatrixXd fresh = example::simulate_spectra(40, 2).X;
  fresh.row(0).setZero();                       // The lamp is off.
  fresh.row(1).segment(20, 3).array() += 0.05;  // An adulterant has a line of its own.
  std::ofstream verdicts("oil.txt");
  verdicts.precision(17);
  int strangers = 0;
  for (const auto x : fresh.rowwise()) {
    const double top = model.predict_proba_one(x).maxCoeff();
    strangers += is_stranger(x) ? 1 : 0;
    verdicts << x << ' ' << (is_stranger(x) ? "stranger" : (top < sure ? "unsure" : model.predict_one(x)))
             << '\n';
  }
  std::cout << "Of " << fresh.rows() << " new spectra, 2 are faulty and " << strangers << " are strangers.\n";
  return is_stranger(fresh.row(0)) && is_stranger(fresh.row(1)) && strangers < 24 && wrong < 6 ? 0 : 1;
}
