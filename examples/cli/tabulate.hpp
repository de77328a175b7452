// The library's vectors and matrices, as the analysis holds them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "model.hpp"

namespace cli {

template <class Item>
const Item& item_at(const std::vector<Item>& items, Eigen::Index i) {
  return items[static_cast<std::size_t>(i)];
}

inline void add_vector(Analysis& analysis, const char* name, const Eigen::VectorXd& vector) {
  analysis.vectors.emplace_back(name, to_vector(vector));
}

inline void add_matrix(Analysis& analysis, const char* name, const Eigen::MatrixXd& matrix) {
  auto& rows = analysis.matrices.emplace_back(name, std::vector<std::vector<double>>()).second;
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) rows.push_back(to_vector(matrix.row(i)));
}

/// The features or classes that a table has room for, by their weights. A few keep their order.
inline std::vector<Eigen::Index> tabled_rows(const Eigen::VectorXd& weights) {
  std::vector<Eigen::Index> rows;
  for (Eigen::Index j = 0; j < weights.size(); ++j) rows.push_back(j);
  if (rows.size() <= brief_rows) return rows;
  std::stable_sort(rows.begin(), rows.end(), [&](auto a, auto b) { return weights(a) > weights(b); });
  rows.resize(std::min(rows.size(), most_tabled_rows));
  return rows;
}

/// Each named feature's share in the ranking, or 0.
inline Eigen::VectorXd ranked_shares(const std::vector<std::string>& names, const Analysis& analysis) {
  std::map<std::string, double> by_name;
  const Ranking ranking = analysis.ranking.value_or(Ranking());
  for (const auto& [feature, share] : ranking.shares) by_name[analysis.features[feature]] = share;
  Eigen::VectorXd shares(names.size());
  for (Eigen::Index j = 0; j < shares.size(); ++j) shares(j) = by_name[item_at(names, j)];
  return shares;
}

/// A sentence if a table shows only some of what there is.
inline std::string excerpt_note(std::size_t shown, Eigen::Index all, const char* noun) {
  return static_cast<Eigen::Index>(shown) == all
             ? ""
             : concat("The table shows ", shown, " of ", counted(all, noun), ". ");
}

}  // namespace cli
