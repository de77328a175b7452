// From rows with holes to completed rows, with the scatter that filling the holes leaves out. The prior is
// settled first, and EM then runs under it.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/gram_source.hpp"
#include "separa/detail/core/covariance/shrinkage.hpp"
#include "separa/detail/modules/missing/low_rank_em.hpp"
#include "separa/detail/modules/missing/pilot.hpp"

namespace separa::detail {

template <class T>
struct Completion {
  MatrixOf<T> rows;            ///< With each hole at its conditional mean.
  MatrixOf<T> unlabeled_rows;  ///< As the pilot filled them, if there was one.
  /// p x 1, or p x K for a scatter a class: what the holes' conditional variances add to its diagonal.
  Matrix hole_squares;
  std::vector<Index> columns;         ///< Those that vary.
  std::vector<Matrix> hole_scatters;  ///< For tall data, all that is added, over `columns`.
  Convergence convergence{1, true};

  /// Whether a model is fitted to moments. Constant columns can make too many for that.
  bool is_tall() const {
    return !hole_scatters.empty() && rows.cols() <= larger(rows.rows(), most_features_with_moments);
  }
};

/// What a model asks of EM.
struct CompletionSettings {
  Index groups = 1;
  Scatter kind = Scatter::pooled;
  Namer name{};
  bool has_prior = true;  ///< Without it, tall data get the estimate of maximum likelihood.
  Pooling pooling = Pooling::none();
};

/// Every row must have some weight.
template <class T>
class Completer {
 public:
  Completer(const IncompleteSample<T>& sample, const CompletionSettings& settings)
      : options_(sample.options),
        settings_(settings),
        data_{{sample.X, sample.codes, sample.weights, sample.weight_range},
              {sample, settings.groups, settings.name},
              {}},
        counts_(class_weights(sample, settings.groups)) {
    // Weights count rows, unless they are so small that Kish's effective size is larger.
    const double total = counts_.sum();
    double squares = 0;
    for (Index i = 0; i < data_.rows(); ++i) squares += square(sample.weight(i) / total);
    row_weight_ = smaller(1.0, squares * total);
    choose_columns();
    if (settings.has_prior || is_low_rank()) find_thin_columns();
    data_.scale = data_.units.standard_deviations(data_.columns);
  }

  Completion<T> run() && {
    Completion<T> result{{}, {}, zeros(data_.sample.X.cols, scatters()), data_.columns, {}};
    if (data_.columns.empty()) {
      result.rows = data_.at_means();
      return result;
    }
    if (is_low_rank()) {
      const Matrix squares = solve<LowRankEm<>>(result).hole_squares();
      for (Index s = 0; s < scatters(); ++s) set_hole_squares(result, s, vector_of(squares.col(s)));
      return result;
    }
    const auto em = solve<Em<>>(result);
    for (const Matrix& added : em.hole_scatters()) {
      set_hole_squares(result, size_of(result.hole_scatters), diagonal_of(added));
      result.hole_scatters.push_back(scale_rows(scale_columns(added, data_.scale), data_.scale));
    }
    return result;
  }

 private:
  template <class Engine>
  Engine solve(Completion<T>& result) const {
    const double count = counts_.sum() / row_weight_;
    const Vector freedom = complete_freedom();
    const double scarcest = is_low_rank() ? 0 : *std::min_element(freedom.begin(), freedom.end());
    EmPrior prior{0, independence_, scatters() > 1 ? pooling(freedom) : Vector()};
    Matrix guess;
    if (scarcest < ample_rows_a_feature * features()) {
      Pilot<T> pilot = run_pilot<Engine>(data_.without_labels(), independence_, count);
      // Complete rows keep a covariance from singular, so the ridge fades as they go from 2 p to 3 p.
      if (settings_.has_prior || is_low_rank()) prior.ridge = pilot.ridge * scarcity(scarcest, features());
      guess = data_.values(view(pilot.rows));
      result.unlabeled_rows = std::move(pilot.rows);
    }
    const double exact = options_.tolerance.value_or(em_tolerance);
    const bool is_exact = options_.tolerance || (prior.ridge == 0 && independence_.size() == 0);
    const double tolerance = is_exact ? exact : negligible_error / std::sqrt(count);
    const double faint_tolerance = std::sqrt(prior.ridge > 0 ? tolerance : exact);

    Engine em(data_.observations(cells(), settings_.groups, settings_.kind));
    em.prior = std::move(prior);
    Matrix point = em.start(guess);
    result.convergence = em.converge(point, options_.max_iterations, tolerance, faint_tolerance);
    result.rows = data_.completed(em);
    return em;
  }

  void set_hole_squares(Completion<T>& result, Index s, const Vector& standardized) const {
    for (Index a = 0; a < standardized.size(); ++a) {
      result.hole_squares(at(data_.columns, a), s) = standardized(a) * square(data_.scale(a));
    }
  }

  /// Constant columns have no say in this.
  bool is_low_rank() const { return is_wide(data_.rows(), size_of(data_.columns)); }
  Index scatters() const { return settings_.kind == Scatter::per_class ? settings_.groups : 1; }
  double features() const { return static_cast<double>(data_.columns.size()); }
  double cells_in(Index column) const { return row_sum(data_.units.weights, column) / row_weight_; }

  /// A column that is constant within classes keeps its constants, if there are cells enough to believe them.
  /// One cell is constant whatever it holds.
  void choose_columns() {
    ObservedCells& units = data_.units;
    for (Index j = 0; j < units.cells.rows(); ++j) {
      const bool is_known =
          row_sum(units.cells, j) == static_cast<double>(data_.rows()) ||
          (cells_in(j) >= fewest_separator_cells && units.classes_with(j, 2) == settings_.groups);
      const bool is_doubted = !is_known && units.standard_deviation(j) == 0;
      units.share_mean(j, /*every_class=*/is_doubted);
      if (units.standard_deviation(j) == 0) continue;
      data_.columns.push_back(j);
      doubted_.push_back(is_doubted);
    }
  }

  /// The ridge suits the common run of columns. One with far fewer cells would be fitted exactly, so it gets
  /// pseudo-rows in which it is noise, unrelated to the class and to the other columns (Zellner's g-prior).
  /// One whose constants are not believed gets as many as it has cells.
  void find_thin_columns() {
    double mean_cells = 0;
    for (const Index j : data_.columns) mean_cells += cells_in(j) / features();
    const double coefficients = features() - 1 + static_cast<double>(settings_.groups);
    const double enough = smaller(ample_rows_a_feature * coefficients, mean_cells / 2);
    for (Index a = 0; a < size_of(data_.columns); ++a) {
      const double present = cells_in(at(data_.columns, a));
      const double lacking = larger(enough - present, at(doubted_, a) ? present / pseudo_rows_a_cell : 0.0);
      if (lacking <= 0) continue;
      independence_ = independence_.size() > 0 ? independence_ : filled(size_of(data_.columns), 0);
      independence_(a) = pseudo_rows_a_cell * lacking * row_weight_ / counts_.sum();
      data_.units.share_mean(at(data_.columns, a), /*every_class=*/true);
    }
  }

  /// For each covariance, the degrees of freedom of the rows that are complete but for thin columns. A class
  /// without such a row leaves none, since one of its means may be unknown.
  Vector complete_freedom() const {
    Vector complete = filled(settings_.groups, 0);
    for (Index i = 0; i < data_.rows(); ++i) {
      const auto is_there = [&](Index a) {
        return data_.has(i, at(data_.columns, a)) || (a < independence_.size() && independence_(a) > 0);
      };
      Index a = 0;
      while (a < size_of(data_.columns) && is_there(a)) ++a;
      if (a == size_of(data_.columns)) complete(data_.sample.code(i)) += data_.sample.weight(i) / row_weight_;
    }
    const bool has_all = count_positive(complete) == settings_.groups;
    for (double& count : complete) count -= 1;
    return scatters() > 1 ? complete : filled(1, has_all ? complete.sum() : 0);
  }

  /// Automatic pooling adds up to as many rows of the pooled covariance as it has dimensions. A class that
  /// lacks a column has no covariance of its own to fill it from.
  Vector pooling(const Vector& freedom) const {
    Vector amounts = filled(scatters(), settings_.pooling.amount());
    for (Index k = 0; k < scatters() && settings_.pooling.method() == Pooling::Method::automatic; ++k) {
      const double added = scarcity(freedom(k), features()) * features();
      const auto lacks = [&](Index j) { return data_.units.cells(j, k) == 0; };
      const bool is_unknown = std::any_of(data_.columns.begin(), data_.columns.end(), lacks);
      amounts(k) = is_unknown ? 1 : added / (counts_(k) / row_weight_ + added);
    }
    return amounts;
  }

  /// Where a column is constant in a class with a covariance of its own, its holes are that constant.
  Matrix cells() const {
    Matrix z = data_.values(data_.sample.X);
    for (Index i = 0; i < z.cols() && scatters() > 1 && !is_low_rank(); ++i) {
      const Index k = data_.sample.code(i);
      for (Index a = 0; a < z.rows(); ++a) {
        const Index j = at(data_.columns, a);
        if (data_.units.squares(j, k) == 0 && data_.units.cells(j, k) > 0) z(a, i) = 0;
      }
    }
    return z;
  }

  MissingOptions options_;
  CompletionSettings settings_;
  StandardizedCells<T> data_;
  Vector counts_;
  double row_weight_ = 1;
  std::vector<bool> doubted_;  // For each of the columns.
  Vector independence_;        // As in `EmPrior`.
};

}  // namespace separa::detail
