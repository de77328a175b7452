// Reads UCI's Wine Quality data (Cortez, Cerdeira, Almeida, Matos and Reis, 2009):
// https://archive.ics.uci.edu/ml/datasets/wine+quality
#pragma once

#include <algorithm>

#include "csv.hpp"

namespace example {

struct Wines {
  std::vector<std::string> names;
  Eigen::MatrixXd X;  ///< z-scores over all wines; the red ones come first.
  std::vector<std::string> color;
  std::vector<int> quality;
  Eigen::Index whites = 0;

  /// The named measurements.
  Eigen::MatrixXd columns(const std::vector<std::string>& wanted) const {
    std::vector<Eigen::Index> positions;
    for (const std::string& name : wanted) {
      positions.push_back(std::find(names.begin(), names.end(), name) - names.begin());
      if (positions.back() == X.cols()) throw std::runtime_error("the wine files have no column " + name);
    }
    return X(Eigen::seqN(0, X.rows()), positions);
  }
};

inline Wines read_wines(const std::string& folder) {
  const Table red = read_csv(folder + "/winequality-red.csv", ';');
  const Table white = read_csv(folder + "/winequality-white.csv", ';');
  if (red.names != white.names || red.names.size() != 12) {
    throw std::runtime_error("each wine file must have the same 11 measurements and a quality");
  }
  Eigen::MatrixXd all(red.X.rows() + white.X.rows(), 12);
  all << red.X, white.X;

  Wines wines{{red.names.begin(), red.names.end() - 1}, all.leftCols(11), {}, {}, white.X.rows()};
  wines.X.rowwise() -= wines.X.colwise().mean().eval();
  wines.X = std::sqrt(static_cast<double>(all.rows() - 1)) * wines.X.colwise().normalized().eval();
  for (Eigen::Index i = 0; i < all.rows(); ++i) {
    wines.color.emplace_back(i < red.X.rows() ? "red" : "white");
    wines.quality.push_back(static_cast<int>(all(i, 11)));
  }
  return wines;
}

}  // namespace example
