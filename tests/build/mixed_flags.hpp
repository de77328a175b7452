// Models that pass between a file compiled for the baseline and one compiled with -mavx2.
#pragma once

#include <separa/lda.hpp>
#include <separa/qda.hpp>

#include "check.hpp"

namespace build_test {

using Rows = Eigen::Matrix<double, Eigen::Dynamic, 4>;  // Four doubles are one AVX register.

struct Models {
  char misalignment = 0;
  separa::Lda<double, int, 4> lda;
  separa::Qda<double, int, 4> qda;
};

Models fit_with_avx2(const Rows& X, const std::vector<int>& y);
Eigen::MatrixXd posteriors_with_avx2(const Models& models, const Rows& X);
std::size_t size_with_avx2();

}  // namespace build_test
