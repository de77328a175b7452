// Where LDA fails: ill patients score high on the heart and low on the lungs, or the reverse. Their mean is
// that of the healthy, and describes none of them.
#include <cstdio>
#include <iostream>
#include <separa/separa.hpp>
#include <string>
#include <vector>

#include "support/noise.hpp"

struct Patients {
  Eigen::MatrixXd X;
  std::vector<std::string> y;
};

Patients simulate(int rows, unsigned seed) {
  Patients patients{example::noise(rows, 2, seed), {}};
  for (int i = 0; i < rows; ++i) {
    const bool ill = i % 2 == 1;
    if (ill) patients.X.row(i) += (i % 4 == 1 ? 1 : -1) * Eigen::RowVector2d(2.5, -2.5);
    patients.y.emplace_back(ill ? "ill" : "healthy");
  }
  return patients;
}

int main() {
  const auto [X, y] = simulate(1000, 1);
  const Patients test = simulate(20'000, 2);
  const auto judge = [&](const char* name, const std::vector<std::string>& predicted) {
    const double error = 100 * static_cast<double>(separa::confusion_matrix(test.y, predicted).errors()) /
                         static_cast<double>(predicted.size());
    std::printf("%-14s errs on %4.1f%% of new patients\n", name, error);
    return error;
  };
  const double lda_error = judge("LDA", separa::fit_lda(X, y).predict(test.X));

  // [check]
  const auto findings = separa::check_assumptions(X, y, {"cardiac", "respiratory"});
  for (const separa::Finding& finding : findings) std::cout << finding << '\n';
  // [/check]

  // [fit]
  const auto mda = separa::fit_mda(X, y);
  std::cout << separa::summary(mda, {"cardiac", "respiratory"});
  std::cout << "\nSubclass means:\n" << mda.subclass_means() << "\n\n";
  // [/fit]

  separa::PcaOptions options;
  options.components = 1;
  const auto pca = separa::fit_pca(X, options);
  judge("PC1, then LDA", separa::fit_lda(pca.transform(X), y).predict(pca.transform(test.X)));
  judge("PC1, then QDA", separa::fit_qda(pca.transform(X), y).predict(pca.transform(test.X)));
  judge("QDA", separa::fit_qda(X, y).predict(test.X));
  const double mda_error = judge("MDA", mda.predict(test.X));

  if (lda_error < 30 || mda_error > 7 || findings.empty() ||
      findings[0].kind != separa::Finding::Kind::several_groups)
    return 1;
  std::puts(
      "No line separates these classes. QDA bends around the healthy; MDA also names the two phenotypes.");
}
