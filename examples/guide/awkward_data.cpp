// The code of docs/awkward-data.md.
#include <iostream>
#include <separa/qda.hpp>

#include "support/csv.hpp"

int main() try {
  const example::Table digits = example::read_csv(SEPARA_EXAMPLE_DATA "/digits.csv");
  // [report]
  const auto qda = separa::fit_qda(digits.X, digits.y);  // 8 x 8 images, with pixels that are always blank
  const separa::FitReport& report = qda.report();
  std::cout << "rank " << report.rank << "; ignored columns:";  // rank 61; ignored columns: 0 32 39
  for (const separa::Index column : report.ignored_features) std::cout << ' ' << column;
  std::cout << "\npooling of the first class: " << report.pooling[0] << '\n';  // 0.256303
  // [/report]

  // [strict]
  separa::QdaOptions textbook;
  textbook.pooling = separa::Pooling::none();
  try {
    separa::fit_qda(digits.X, digits.y, textbook);
  } catch (const separa::Error& error) {
    std::cout << error.what() << '\n';  // class 0 has 178 rows and a singular covariance (rank 48 of 61); ...
  }
  // [/strict]
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
