// The expected values are SciPy's `chi2.sf` and `f.sf`.
#include <limits>
#include <separa/detail/modules/explain/tails.hpp>

#include "support/compare.hpp"

namespace tails_test {

using separa::detail::chi_square_tail;
using separa::detail::f_tail;

TEST_CASE("the chi-square tail has ten digits at any degrees of freedom") {
  const auto [x, df, tail] = GENERATE(table<double, double, double>({
      {2769479.3333333, 2769480, 0.500000000010493},
      {2800000, 2769480, 1.716110513320968e-38},
      {1000100000, 1e9, 0.012675611994935564},
      {0.001, 1, 0.9747728793699604},
      {3.84, 1, 0.05004352124870519},
      {1300, 2, 5.111951948651156e-283},
      {80, 100.5, 0.9344834865499677},
      {20, 4, 0.0004993992273873336},
  }));
  CHECK_THAT(chi_square_tail(x, df), WithinRel(tail, 1e-10));
}

TEST_CASE("the F tail has ten digits at any degrees of freedom") {
  const auto [f, df1, df2, tail] = GENERATE(table<double, double, double, double>({
      {1.2, 10, 1e14, 0.2850565003166473},
      {3, 1, 1e12, 0.08326451666385874},
      {30, 4, 1e14, 5.341471565430868e-25},
      {1.001, 2e6, 3e7, 0.16647117181745202},
      {0.999, 5e6, 5e6, 0.8683431583365372},
      {199.1, 8, 288, 1.4032983608407165e-112},
      {0.2, 3, 2.5, 0.889827133332634},
      {1e8, 2, 1, 7.071067794187806e-05},
  }));
  CHECK_THAT(f_tail(f, df1, df2), WithinRel(tail, 1e-10));
}

TEST_CASE("tails run from 1 to 0") {
  // Under -ffast-math, arithmetic on a constant infinity is folded to anything.
  const volatile double infinity = std::numeric_limits<double>::infinity();
  for (const double df : {1.0, 1e9}) {
    CHECK(chi_square_tail(0, df) == 1);
    CHECK(chi_square_tail(1e-300, df) == 1);
    CHECK(chi_square_tail(1e300, df) == 0);
    CHECK(f_tail(0, 3, df) == 1);
    CHECK(f_tail(infinity, 3, df) == 0);
  }
}

}  // namespace tails_test
