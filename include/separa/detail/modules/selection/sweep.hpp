// The sweep operator (Goodnight, 1979) on a scatter matrix A, of which only the swept columns are ever
// formed.
//
// With the features in S swept, the column of a feature s in S holds, for a feature i outside S, the
// coefficient of s in the regression of i on S, and for i in S the entry (i, s) of -A_SS^-1. The diagonal
// holds what S leaves of each other feature's scatter. A step costs O(p |S|).
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"

namespace separa::detail {

template <class = OnDemand>
class Sweep {
 public:
  /// A pivot counts as at least its floor, as if that had been added to A's diagonal.
  Sweep(Vector diagonal, Vector floors) : diagonal_(std::move(diagonal)), floors_(std::move(floors)) {}

  /// In the order of their entry.
  const std::vector<Index>& swept() const { return swept_; }
  bool holds(Index j) const { return diagonal_(j) < 0 && position_of(j) < size_of(swept_); }

  /// The scatter of feature j that the swept features other than j do not explain.
  double residual(Index j) const { return holds(j) ? -1 / diagonal_(j) : larger(diagonal_(j), floors_(j)); }

  /// `column` is column j of A.
  void enter(Index j, const Vector& column) {
    Vector own = column;
    for (Index s = 0; s < size_of(swept_); ++s) add_scaled(own, -column(at(swept_, s)), at(columns_, s));
    for (Index s = 0; s < size_of(swept_); ++s) own(at(swept_, s)) = at(columns_, s)(j);
    const double pivot = residual(j);
    eliminate(j, own, pivot, 1);
    divide_by(own, pivot);
    own(j) = diagonal_(j);
    columns_.push_back(std::move(own));
    swept_.push_back(j);
  }

  void remove(Index j) {
    const Index s = position_of(j);
    const Vector own = std::move(at(columns_, s));
    columns_.erase(columns_.begin() + s);
    swept_.erase(swept_.begin() + s);
    eliminate(j, own, diagonal_(j), -1);
  }

 private:
  Index position_of(Index j) const { return std::find(swept_.begin(), swept_.end(), j) - swept_.begin(); }

  /// Takes feature j, whose present column is `own`, out of the other columns and the diagonal.
  void eliminate(Index j, const Vector& own, double pivot, double sign) {
    for (Index s = 0; s < size_of(swept_); ++s) {
      const double factor = own(at(swept_, s)) / pivot;
      add_scaled(at(columns_, s), -factor, own);
      at(columns_, s)(j) = sign * factor;
    }
    for (Index i = 0; i < own.size(); ++i) diagonal_(i) -= own(i) / pivot * own(i);
    diagonal_(j) = -1 / pivot;
  }

  Vector diagonal_;
  Vector floors_;
  std::vector<Index> swept_;
  std::vector<Vector> columns_;
};

}  // namespace separa::detail
