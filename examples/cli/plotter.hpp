// The numbers behind each plot, from the library.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <separa/explain.hpp>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "failure.hpp"
#include "model.hpp"

namespace cli {

/// The range with a margin, and never empty.
inline Range padded(double low, double high) {
  const double margin = high > low ? 0.04 * (high - low) : std::max(1.0, 1e-6 * std::abs(low));
  return {low - margin, high + margin};
}

/// A classifier in LD scores: there every class has unit covariance.
inline Lda in_score_space(const Lda& lda, Eigen::Index directions) {
  const Eigen::MatrixXd means = lda.transform(view(RowMatrix(lda.means()))).leftCols(directions);
  const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(directions, directions);
  return separa::make_lda(lda.classes(), means, unit, to_vector(lda.priors()));
}

/// Plots the rows that are at hand.
class Plotter {
 public:
  Plotter(const Rows& rows, const Analysis& analysis) : rows_(rows), analysis_(analysis) {
    const bool by_class = !analysis.classes.empty() && analysis.classes.size() <= max_shown_classes;
    members_.resize(by_class ? analysis.classes.size() : 0);
    groups_.resize(rows.count);
    for (std::size_t i = 0; by_class && i < rows.count; ++i) {
      groups_[i] = position_of(analysis.classes, rows.labels[i]);
      members_[groups_[i]].push_back(static_cast<Eigen::Index>(i));
    }
    choose_drawn_rows();
  }

  Figures plot(const Pca& pca) {
    add_components(pca, "");
    add_coefficients<Pca>("Loadings", "Each component has unit length.", pca.components());
    return figures_;
  }

  template <class Classifier>
  Figures plot(const Classifier& model) {
    if (rows_.features == 2) {
      Scatter scatter =
          scatter_of(view(rows_), "Decision regions", {analysis_.features[0], analysis_.features[1]});
      shade(scatter, model, "Shading is the predicted class.");
      figures_.scatters.push_back(std::move(scatter));
    }
    add_discriminants(model);
    separa::PcaOptions options;
    options.standardize = true;
    options.components = static_cast<int>(std::min({rows_.features, rows_.count - 1, std::size_t{15}}));
    add_components(separa::fit_pca(view(rows_), options),
                   "PCA of the standardized features, which ignores the labels. ");
    return figures_;
  }

 private:
  /// A random choice in random order, so that no class covers another. A rare class keeps a few rows.
  void choose_drawn_rows() {
    constexpr std::size_t most = 1500;
    constexpr std::size_t fewest_a_class = 10;
    std::vector<std::size_t> order(rows_.count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937());
    std::vector<std::size_t> seen(members_.size() + 1);
    for (const std::size_t i : order) {
      if (++seen[groups_[i]] <= fewest_a_class || drawn_.size() < most) drawn_.push_back(i);
    }
  }

  static Ellipse ellipse_of(const RowMatrix& points, std::size_t group) {
    const double radius = std::sqrt(-2 * std::log(0.05));  // A Gaussian has 95% of its mass within it.
    const Pca pca = separa::fit_pca(view(points));
    Eigen::Matrix2d axes = Eigen::Matrix2d::Zero();
    for (Eigen::Index j = 0; j < pca.variances().size(); ++j) {
      axes.col(j) = radius * std::sqrt(pca.variances()(j)) * pca.components().col(j);
    }
    return {{pca.mean()(0), pca.mean()(1), group}, {axes(0, 0), axes(1, 0)}, {axes(0, 1), axes(1, 1)}};
  }

  /// Of the first two columns.
  Scatter scatter_of(const RowMatrix& coordinates, std::string title, std::array<std::string, 2> axes) const {
    Scatter scatter;
    scatter.title = std::move(title);
    scatter.axes = std::move(axes);
    Eigen::Array2d low = Eigen::Array2d::Constant(std::numeric_limits<double>::max());
    Eigen::Array2d high = -low;
    const auto include = [&](const Point& point, const Eigen::Array2d& reach) {
      low = low.min(Eigen::Array2d(point.x, point.y) - reach);
      high = high.max(Eigen::Array2d(point.x, point.y) + reach);
    };
    for (const std::size_t i : drawn_) {
      const auto row = coordinates.row(static_cast<Eigen::Index>(i));
      include(scatter.points.emplace_back(Point{row(0), row(1), groups_[i]}), {0, 0});
    }
    for (std::size_t k = 0; k < members_.size(); ++k) {
      if (members_[k].size() < 3) continue;
      const auto& [center, major, minor] =
          scatter.ellipses.emplace_back(ellipse_of(coordinates(members_[k], Eigen::seq(0, 1)), k));
      include(center, {std::hypot(major[0], minor[0]), std::hypot(major[1], minor[1])});
    }
    scatter.x = padded(low.x(), high.x());
    scatter.y = padded(low.y(), high.y());
    if (!scatter.ellipses.empty()) scatter.caption = "An ellipse holds 95% of a Gaussian class. ";
    if (drawn_.size() < rows_.count)
      scatter.caption += concat(counted(drawn_.size(), "random row"), " are drawn. ");
    return scatter;
  }

  template <class Classifier>
  void shade(Scatter& scatter, const Classifier& model, const char* caption) const {
    if (members_.empty()) return;
    constexpr auto columns = static_cast<int>(Scatter::grid_columns);
    constexpr auto rows = static_cast<int>(Scatter::grid_rows);
    RowMatrix grid(columns * rows, 2);
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        grid.row(row * columns + column) << scatter.x.at((column + 0.5) / columns),
            scatter.y.at(1 - (row + 0.5) / rows);
      }
    }
    for (const std::string& label : model.predict(view(grid))) {
      scatter.regions.push_back(position_of(model.classes(), label));
    }
    scatter.caption += caption;
  }

  template <class Fitted>
  Scatter* add_scores(const Fitted& model, const char* title) {
    const RowMatrix scores = model.transform(view(rows_));
    if (scores.cols() < 2) return nullptr;
    return &figures_.scatters.emplace_back(
        scatter_of(scores, title, {score_name<Fitted>(0), score_name<Fitted>(1)}));
  }

  void add_components(const Pca& pca, const std::string& caption) {
    if (Scatter* scatter = add_scores(pca, "Principal components")) scatter->caption.insert(0, caption);
    figures_.scree = {caption + "The line is the running total.", to_vector(pca.explained_variance_ratio())};
  }

  void add_discriminants(const Lda& lda) {
    if (Scatter* scatter = add_scores(lda, "Discriminant scores")) {
      shade(*scatter, in_score_space(lda, 2),
            lda.directions().cols() == 2 ? "Shading is the predicted class."
                                         : "Shading is the class that these two directions alone predict.");
    }
    add_histogram(lda);
    add_standardized_coefficients(lda);
  }

  void add_discriminants(const Mda& mda) {
    add_scores(mda, "Discriminant scores");
    add_standardized_coefficients(mda.subclass_model());
  }

  /// QDA has no directions, so LDA lends its own.
  void add_discriminants(const Qda& /*qda*/) {
    if (std::all_of(rows_.labels.begin(), rows_.labels.end(),
                    [&](const auto& label) { return label == rows_.labels[0]; })) {
      return;
    }
    if (Scatter* scatter = add_scores(separa::fit_lda(view(rows_), rows_.labels), "Discriminant scores")) {
      scatter->caption.insert(0, "The directions are LDA's, since QDA has none. ");
    }
  }

  void add_histogram(const Lda& lda) {
    if (members_.empty() || lda.directions().cols() == 0) return;
    const Eigen::VectorXd scores = lda.transform(view(rows_)).col(0);
    Histogram& histogram = figures_.histogram.emplace();
    histogram.caption =
        "Each class is scaled to its own peak. At a dashed line, the class that LD1 predicts changes.";
    histogram.range = padded(scores.minCoeff(), scores.maxCoeff());
    histogram.scores.resize(members_.size());
    for (std::size_t i = 0; i < rows_.count; ++i)
      histogram.scores[groups_[i]].push_back(scores(static_cast<Eigen::Index>(i)));

    const Lda on_line = in_score_space(lda, 1);
    const RowMatrix steps = Eigen::VectorXd::LinSpaced(2000, histogram.range.low, histogram.range.high);
    std::vector<std::string> winners = on_line.predict(view(steps));
    winners.erase(std::unique(winners.begin(), winners.end()), winners.end());
    const auto index = [&](std::size_t i) {
      return static_cast<Eigen::Index>(position_of(lda.classes(), winners[i]));
    };
    for (std::size_t i = 1; i < winners.size(); ++i) {
      const auto boundary = on_line.boundary(index(i - 1), index(i));
      histogram.thresholds.push_back(-boundary.offset / boundary.normal(0));
    }
  }

  template <class Linear>
  void add_standardized_coefficients(const Linear& lda) {
    add_coefficients<Lda>(
        "Standardized coefficients",
        "The change in score for one within-class standard deviation, the other features held fixed.",
        separa::standardized_coefficients(lda));
  }

  template <class Fitted>
  void add_coefficients(std::string title, std::string caption, const Eigen::MatrixXd& directions) {
    if (directions.cols() == 0) return;
    if (rows_.features > Coefficients::most_shown) {
      caption += concat(" These are the ", Coefficients::most_shown, " features that weigh most.");
    }
    Coefficients coefficients{std::move(title), std::move(caption), {}, {}};
    for (Eigen::Index j = 0; j < std::min<Eigen::Index>(directions.cols(), 2); ++j) {
      coefficients.directions.push_back(score_name<Fitted>(j));
      coefficients.values.push_back(to_vector(directions.col(j)));
    }
    figures_.coefficients = std::move(coefficients);
  }

  const Rows& rows_;
  const Analysis& analysis_;
  std::vector<std::size_t> groups_;                 ///< One a row; all 0 where classes are not shown.
  std::vector<std::vector<Eigen::Index>> members_;  ///< The rows of each class that is shown.
  std::vector<std::size_t> drawn_;
  Figures figures_;
};

}  // namespace cli
