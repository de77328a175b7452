// Training and test rows, and the errors of a classifier on them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/datasets.hpp"
#include "support/random.hpp"

namespace support {

struct Split {
  Table train;
  Table test;
};

/// The set's own split or, where it has none, the even rows against the odd ones.
inline std::optional<Split> load_split(const std::string& name) {
  const std::optional<Dataset> set = load_dataset(name);
  if (!set) return std::nullopt;
  if (set->test) return Split{set->train, *set->test};
  const auto every_other = [&all = set->train](Eigen::Index first) {
    Table half{all.names, Eigen::MatrixXd((all.X.rows() + 1 - first) / 2, all.X.cols()), {}};
    for (Eigen::Index i = first; i < all.X.rows(); i += 2) {
      half.X.row(i / 2) = all.X.row(i);
      half.y.push_back(all.y[static_cast<std::size_t>(i)]);
    }
    return half;
  };
  return Split{every_other(0), every_other(1)};
}

/// `rows` has `X` and `y`.
template <class Model, class Rows>
double percent_wrong(const Model& model, const Rows& rows) {
  const auto predicted = model.predict(rows.X);
  double wrong = 0;
  for (std::size_t i = 0; i < predicted.size(); ++i) wrong += predicted[i] == rows.y[i] ? 0 : 1;
  return 100 * wrong / static_cast<double>(predicted.size());
}

/// Two rings about the origin, of radius 1 and 2, each with Gaussian noise of 0.25 along the radius.
inline Sample two_rings(Eigen::Index rows, unsigned seed) {
  Sample sample{normal_matrix(rows, 2, 2 * seed), {}};
  const Eigen::VectorXd noise = normal_matrix(rows, 1, 2 * seed + 1);
  for (int i = 0; i < rows; ++i) {
    sample.X.row(i) *= (1 + sample.y.emplace_back(i % 2) + noise(i) / 4) / sample.X.row(i).norm();
  }
  return sample;
}

}  // namespace support
