#include <iostream>
#include <separa/separa.hpp>

#include "../support/csv.hpp"

int main() {
  const auto [names, X, y] = example::read_csv(SEPARA_EXAMPLE_DATA "/iris.csv");

  // [tests]
  const separa::Manova means = separa::manova(X, y);
  std::cout << means.wilks.statistic << ' ' << means.wilks.p_value << '\n';  // iris: 0.0234386 1.36501e-112
  std::cout << means.significant_directions(0.05) << '\n';                   // 2

  const separa::BoxM spreads = separa::box_m(X, y);
  std::cout << spreads.chi_square << ' ' << spreads.p_value << '\n';  // 140.943 3.35203e-20
  // [/tests]

  return means.significant_directions(0.05) == 2 ? 0 : 1;
}
