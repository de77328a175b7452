// Awkward data sets, and validation the slow way: one public fit for each set of held-out rows.
#pragma once

#include <algorithm>
#include <separa/lda.hpp>
#include <separa/qda.hpp>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace support {

struct Awkward {
  std::string name;
  Sample data;
  double tolerance = 1e-8;
};

/// Three or four classes, numbered from 0, with one difficulty each.
inline std::vector<Awkward> awkward_samples(unsigned seed) {
  std::vector<Awkward> all;
  const auto add = [&](const char* name, Eigen::Index rows, Eigen::Index features) -> Sample& {
    all.push_back({name, gaussian_classes(rows, features, 3, seed)});
    all.back().data.X = on_grid(all.back().data.X);
    return all.back().data;
  };
  const auto labels = [](const Sample& s) {
    return Eigen::Map<const Eigen::VectorXi>(s.y.data(), s.X.rows()).cast<double>().eval();
  };
  add("plain", 47, 5);
  add("one feature", 20, 1);
  add("two features", 25, 2);
  add("constant column", 40, 4).X.col(1).setConstant(7);
  add("huge offset", 40, 4).X.array() += 1e9;
  all.back().tolerance = 1e-5;  // A model keeps its means to the precision of the data.
  add("mixed units", 40, 4).X *= random_units(4, 6, seed).asDiagonal();
  add("outlier", 40, 4).X(5, 2) = 1e7;
  add("barely enough rows", 12, 8);
  add("just enough rows", 11, 8);
  add("too few rows", 12, 15);
  add("wide", 15, 80);
  add("class of one row", 40, 4).y[7] = 3;
  if (Sample& s = add("class of two rows", 40, 1); true) s.y[7] = s.y[8] = 3;
  if (Sample& s = add("class that one row makes singular", 40, 3); true) std::fill_n(s.y.begin(), 4, 3);
  if (Sample& s = add("singular class", 40, 4); true) s.X(Eigen::seqN(0, 14, 3), 2).setZero();
  if (Sample& s = add("dependent column", 40, 4); true) s.X.col(3) = s.X.col(0) - s.X.col(1);
  if (Sample& s = add("column that one row varies", 40, 4); true) s.X.col(0) = Eigen::VectorXd::Unit(40, 9);
  if (Sample& s = add("dependence that one row breaks", 40, 4); true)
    s.X.col(3) = s.X.col(0) + Eigen::VectorXd::Unit(40, 9);
  if (Sample& s = add("nearly dependent column", 40, 4); true) s.X.col(3) = s.X.col(0) + 1e-8 * s.X.col(3);
  all.back().tolerance = 1e-5;  // The last column holds eight digits of its own.
  if (Sample& s = add("separating feature", 40, 4); true) s.X.col(0) = labels(s).cwiseMin(1.0);
  if (Sample& s = add("separating direction", 40, 4); true) s.X.col(0) = s.X.col(1) + labels(s).cwiseMin(1.0);
  all.back().tolerance = 1e-6;  // The direction's gain magnifies rounding.
  if (Sample& s = add("distant class", 40, 4); true) s.X.col(0) += 1e5 * labels(s).cwiseMin(1.0);
  return all;
}

/// The rows for which `keep(i)` holds.
template <class Keep>
Sample rows_where(const Sample& all, const Keep& keep) {
  std::vector<Eigen::Index> rows;
  Sample part;
  for (std::size_t i = 0; i < all.y.size(); ++i) {
    if (!keep(i)) continue;
    rows.push_back(static_cast<Eigen::Index>(i));
    part.y.push_back(all.y[i]);
  }
  part.X = all.X(rows, Eigen::seqN(0, all.X.cols()));
  return part;
}

/// Each row's posteriors under `fit(rows of the other folds)`.
template <class Fit>
Eigen::MatrixXd refitted_posteriors(const Sample& all, const std::vector<Eigen::Index>& folds,
                                    const Fit& fit) {
  Eigen::MatrixXd result =
      Eigen::MatrixXd::Zero(all.X.rows(), *std::max_element(all.y.begin(), all.y.end()) + 1);
  for (Eigen::Index fold = 0; fold <= *std::max_element(folds.begin(), folds.end()); ++fold) {
    const auto model = fit(rows_where(all, [&](std::size_t i) { return folds[i] != fold; }));
    for (Eigen::Index i = 0; i < all.X.rows(); ++i) {
      if (folds[static_cast<std::size_t>(i)] != fold) continue;
      result(i, model.classes()) = model.predict_proba(all.X.middleRows(i, 1));
    }
  }
  return result;
}

/// The entries of `values` for the classes that occur in `y`.
inline std::vector<double> of_present_classes(const std::vector<double>& values, const std::vector<int>& y) {
  std::vector<double> kept;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (std::count(y.begin(), y.end(), static_cast<int>(k)) > 0) kept.push_back(values[k]);
  }
  return kept;
}

}  // namespace support
