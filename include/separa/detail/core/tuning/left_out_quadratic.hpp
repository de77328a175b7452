// The left-out scores of QDA. Each class's covariance is factored or, if the class has few rows, inverted as
// a low-rank update of a matrix that is diagonal in the eigenbasis.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/pooling.hpp"
#include "separa/detail/core/tuning/left_out_factored.hpp"

namespace separa::detail {

template <class = OnDemand>
class LeftOutQuadratic {
 public:
  /// It refers to the basis.
  LeftOutQuadratic(const Eigenbasis<>& basis, Divisor divisor)
      : basis_(basis),
        divisor_(divisor),
        parts_(basis.sample.classes.size()),
        log_determinants_(basis.classes()) {
    const double unit = basis.pooled.weights().all;
    for (Index k = 0; k < basis.classes(); ++k) {
      const ValidationRows::Class& own = at(basis.sample.classes, k);
      const bool narrow = 2 * own.rows.count <= basis.values.size();
      if (!basis.is_span && !(narrow && own.whole)) continue;
      Matrix& part = at(parts_, k);
      Vector roots = vector_of({&basis.sample.weights(own.rows.first), own.rows.count});
      scale_by(roots, unit);
      part = scale_columns(columns_of(basis.residuals, own.rows.first, own.rows.count), square_roots(roots));
      if (!narrow) part = gram(view(part));
    }
  }

  /// Under the shrinkage a, with `rows` rows' worth of the pooled covariance added to each class. Empty if
  /// rounding leaves a class singular. `all_rows` factors the covariances of all rows, and not the basis's
  /// part.
  std::optional<LeftOutScores> operator()(double rows, double a, bool all_rows = false) {
    const PooledCovariance& pooled = basis_.pooled;
    LeftOutScores scores{room_for_scores(basis_.sample), room_for_scores(basis_.sample)};
    std::vector<char> regular(parts_.size());
    const auto work =
        static_cast<double>(basis_.residuals.size()) * static_cast<double>(basis_.values.size());
    for_each_job(basis_.classes(), work, [&](Index k) {
      const Index code = at(basis_.sample.classes, k).code;
      const PoolingWeights blend = pooling_weights(
          pooled, code, divisor_, pooling_amount(pooled.source().groups(), code, divisor_, rows));
      const std::optional<InverseProducts> h = all_rows || at(parts_, k).size() == 0
                                                   ? by_factoring(basis_, blend, a)
                                                   : in_basis(at(parts_, k), blend, a);
      at(regular, k) = h ? 1 : 0;
      if (!h) return;
      log_determinants_(k) = h->log_determinant;
      std::fill_n(&scores.log_determinants(0, k), basis_.sample.rows(), log_determinants_(k));
      leave_out(basis_.sample, *h, {(1 - a) * blend.all, code, (1 - a) * blend.own}, k, scores);
    });
    if (std::find(regular.begin(), regular.end(), 0) != regular.end()) return std::nullopt;
    return scores;
  }

  /// Of the latest call's covariances, up to a constant.
  const Vector& log_determinants() const { return log_determinants_; }

 private:
  std::optional<InverseProducts> in_basis(const Matrix& part, const PoolingWeights& blend, double a) const {
    const double unit = basis_.pooled.weights().all;
    const Vector inverse = shrunk_inverse(basis_.values, blend.all / unit, a);
    const double own = (1 - a) * blend.own / unit;
    std::optional<InverseProducts> h =
        part.cols() < part.rows()
            ? by_woodbury(part, own, inverse)
            : by_cholesky(part, own, reciprocals(inverse), basis_.residuals, basis_.means);
    if (h) add_scaled(h->means, 1 / a, basis_.outside);
    return h;
  }

  /// For a class of few rows F this is many times as fast. With D the `inverse` of the diagonal part,
  /// H = D - B B', where B = D F (I + F' D F)^-1/2.
  std::optional<InverseProducts> by_woodbury(const Matrix& part, double own, const Vector& inverse) const {
    Matrix b = scale_rows(part, inverse);
    Matrix core = inner(part, b);
    scale_by(core, own);
    for (Index i = 0; i < core.rows(); ++i) core(i, i) += 1;
    if (!inverse_cholesky(core)) return std::nullopt;
    const double log_determinant =
        log_determinant_from(core) - log_product(inverse.size(), [&](Index j) { return inverse(j); });
    scale_by(core, std::sqrt(own));
    b = multiply(b, core);
    Matrix slopes = scale_rows(basis_.means, inverse);
    multiply_into(slopes.data(), slopes.rows(), view(b), view(inner(b, basis_.means)), Store::add, -1);
    Vector rows = squared_norms(view(inner(b, basis_.residuals)));
    for (Index i = 0; i < rows.size(); ++i) rows(i) = dot(basis_.squares.col(i), inverse) - rows(i);
    return InverseProducts{std::move(rows), inner(basis_.residuals, slopes), inner(basis_.means, slopes),
                           log_determinant};
  }

  const Eigenbasis<>& basis_;
  Divisor divisor_;
  // In the eigenbasis and over the pooled divisor: a class's few rows F, or its scatter. It is empty for a
  // class that is quicker to factor in the features' own coordinates.
  std::vector<Matrix> parts_;
  Vector log_determinants_;
};

}  // namespace separa::detail
