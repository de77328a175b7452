// The numbers behind each plot, from the library.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <random>
#include <separa/explain.hpp>
#include <set>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "classes.hpp"
#include "model.hpp"
#include "report/spectrum.hpp"

namespace cli {

/// Priors under which the plain Gaussian rule draws the model's borders: t (Gaussian score) + b + log prior
/// ranks the classes as (Gaussian score) + (b + log prior) / t does.
inline std::vector<double> equivalent_priors(const Lda& lda) {
  const separa::FitReport& report = lda.report();
  std::vector<double> priors = to_vector(lda.priors());
  if (report.validated_rows == 0) return priors;
  for (std::size_t k = 0; k < priors.size(); ++k) priors[k] = report.score_offsets[k] + std::log(priors[k]);
  const double largest = *std::max_element(priors.begin(), priors.end());
  for (double& prior : priors)
    prior = prior == largest ? 1 : std::exp((prior - largest) / report.score_scale);
  return priors;
}

/// A classifier in LD scores: there every class has unit covariance.
inline Lda in_score_space(const Lda& lda, Eigen::Index directions) {
  const Eigen::MatrixXd means = lda.transform(view(RowMatrix(lda.means()))).leftCols(directions);
  const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(directions, directions);
  return separa::make_lda(lda.classes(), means, unit, equivalent_priors(lda));
}

inline bool is_outlier(const Analysis& analysis, std::int64_t line) {
  return std::binary_search(analysis.outlier_lines.begin(), analysis.outlier_lines.end(), line);
}

/// Adds the plots of the rows that are at hand to the analysis. `features` names their columns, or is empty
/// if those mean nothing to a reader, as a kernel map's do not.
class Plotter {
 public:
  Plotter(const Rows& rows, std::vector<std::string> features, Analysis& analysis)
      : rows_(rows), features_(std::move(features)), analysis_(analysis), figures_(analysis.figures) {
    const bool by_class = !analysis.classes.empty() && analysis.classes.size() <= most_marked_classes;
    members_.resize(by_class ? analysis.classes.size() : 0);
    groups_.resize(rows.count);
    for (std::size_t i = 0; i < rows.count; ++i) {
      is_outlier_.push_back(!analysis.outlier_lines.empty() && is_outlier(analysis, rows.lines[i]));
      if (!by_class) continue;
      groups_[i] = position_of(analysis.classes, rows.labels[i]);
      if (!is_outlier_[i]) members_[groups_[i]].push_back(static_cast<Eigen::Index>(i));
    }
    // To PCA, a whole rare class may be outliers. It keeps its label all the same.
    const auto ordinary = members_;
    for (std::size_t i = 0; by_class && i < rows.count; ++i) {
      if (ordinary[groups_[i]].empty()) members_[groups_[i]].push_back(static_cast<Eigen::Index>(i));
    }
    if (analysis.outliers_left_out)
      sound_rows_ = rows.where([this](std::size_t i) { return !is_outlier_[i]; });
    choose_drawn_rows();
  }

  void add_model(const Pca& pca) {
    add_components(pca, "");
    if (pca.variances().size() == 1) add_scores_by_line(pca);
    if (pca.variances().size() > 1) add_biplot(pca);
    add_coefficients(pca, "PC", "Loadings", "Each component has unit length.", pca.components());
  }

  /// Takes the place of the loadings of the PCA that was rotated.
  void add_rotation(const separa::Varimax<double>& rotated) {
    add_coefficients(rotated, "RC", "Loadings after varimax",
                     "The other figures show the components before the rotation.", rotated.loadings());
  }

  template <class Classifier>
  void add_model(const Classifier& model) {
    if (features_.size() == 2) {
      Scatter scatter = scatter_of(view(rows_), "Decision regions", {features_[0], features_[1]});
      shade(scatter, model, "Shading is the predicted class.");
      figures_.scatters.push_back(std::move(scatter));
    }
    add_discriminants(model);
  }

  /// What PCA sees in the rows, to set beside a classifier's view.
  void add_unlabeled_view() {
    separa::PcaOptions options;
    options.standardize = true;
    add_components(separa::fit_pca(view(fitted_rows()), options),
                   "PCA of the standardized features, which ignores the labels. ");
  }

 private:
  static constexpr std::size_t most_drawn = 1500;

  const Rows& fitted_rows() const { return sound_rows_ ? *sound_rows_ : rows_; }

  bool is_outlined() const { return !members_.empty() && members_.size() <= most_outlined_classes; }

  /// A random choice in random order, so that no class covers another. A rare class keeps a few rows. The
  /// outliers are taken in the file's order, in which a finding names them.
  void choose_drawn_rows() {
    constexpr std::size_t fewest_a_kind = 20;
    std::vector<std::size_t> order(rows_.count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937());
    const std::vector<std::int64_t>& far_lines = analysis_.outlier_lines;
    std::vector<std::size_t> seen(members_.size() + 1);
    for (const std::size_t i : order) {
      const bool is_needed = is_outlier_[i]
                                 ? rows_.lines[i] <= far_lines[std::min(far_lines.size(), fewest_a_kind) - 1]
                                 : ++seen[groups_[i]] <= fewest_a_kind;
      if (is_needed || drawn_.size() < most_drawn) drawn_.push_back(i);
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

  /// A PCA that was fitted to its outliers shows them where they are, since they explain its axes.
  bool has_room_for_outliers() const { return analysis_.method == "pca" && !analysis_.outliers_left_out; }

  static Eigen::AlignedBox2d box_around(const std::vector<Point>& points, bool with_outliers) {
    Eigen::AlignedBox2d box;
    for (const Point& point : points) {
      if (with_outliers || !point.is_outlier) box.extend(Eigen::Vector2d(point.x, point.y));
    }
    return box;
  }

  /// Covers the ordinary rows and the ellipses, and those outliers that leave them a third of the room.
  void choose_ranges(Scatter& scatter) const {
    Eigen::AlignedBox2d box = box_around(scatter.points, has_room_for_outliers());
    for (const auto& [center, major, minor] : scatter.ellipses) {
      const Eigen::Vector2d reach(std::hypot(major[0], minor[0]), std::hypot(major[1], minor[1]));
      box.extend(Eigen::Vector2d(center.x, center.y) - reach)
          .extend(Eigen::Vector2d(center.x, center.y) + reach);
    }
    for (const Point& mean : scatter.means) box.extend(Eigen::Vector2d(mean.x, mean.y));
    const Eigen::AlignedBox2d nearby(box.min() - box.sizes(), box.max() + box.sizes());
    for (const Point& point : scatter.points) {
      if (nearby.contains(Eigen::Vector2d(point.x, point.y))) box.extend(Eigen::Vector2d(point.x, point.y));
    }
    scatter.x = padded(box.min().x(), box.max().x());
    scatter.y = padded(box.min().y(), box.max().y());
  }

  /// The drawn rows, and those that lie furthest each way, which a random choice would miss.
  std::vector<std::size_t> with_extremes(const RowMatrix& coordinates) const {
    std::vector<std::size_t> chosen = drawn_;
    for (const Eigen::Index j : {0, 1}) {
      std::array<std::size_t, 2> ends{};
      coordinates.col(j).minCoeff(&ends[0]);
      coordinates.col(j).maxCoeff(&ends[1]);
      for (const std::size_t i : ends) {
        if (std::find(chosen.begin(), chosen.end(), i) == chosen.end()) chosen.push_back(i);
      }
    }
    return chosen;
  }

  /// Labels the few outliers that lie furthest from the other points. `chosen` are the rows of the points.
  void name_far_rows(Scatter& scatter, const std::vector<std::size_t>& chosen) const {
    constexpr std::size_t most = 3;
    const Eigen::AlignedBox2d box = box_around(scatter.points, false);
    const auto offset = [&box](double value, Eigen::Index j) {
      const Range range = padded(box.min()(j), box.max()(j));
      return (value - range.at(0.5)) / (range.high - range.low);
    };
    std::vector<double> distances;
    for (const Point& point : scatter.points) {
      distances.push_back(point.is_outlier ? 1 + std::hypot(offset(point.x, 0), offset(point.y, 1)) : 0);
    }
    for (const std::size_t i : leaders(distances, most)) {
      const Point& point = scatter.points[i];
      if (point.is_outlier)
        scatter.far_rows.push_back({point.x, point.y, lines_text({rows_.lines[chosen[i]]})});
    }
  }

  /// Of the first two columns.
  Scatter scatter_of(const RowMatrix& coordinates, std::string title, std::array<std::string, 2> axes) const {
    Scatter scatter;
    scatter.title = std::move(title);
    scatter.axes = std::move(axes);
    const std::vector<std::size_t> chosen = with_extremes(coordinates);
    for (const std::size_t i : chosen) {
      const auto row = coordinates.row(static_cast<Eigen::Index>(i));
      scatter.points.push_back({row(0), row(1), groups_[i], is_outlier_[i]});
    }
    for (std::size_t k = 0; k < members_.size(); ++k) {
      if (members_[k].empty()) continue;
      const RowMatrix own = coordinates(members_[k], Eigen::seq(0, 1));
      scatter.means.push_back({own.col(0).mean(), own.col(1).mean(), k});
      if (is_outlined() && own.rows() >= 3) scatter.ellipses.push_back(ellipse_of(own, k));
    }
    choose_ranges(scatter);
    name_far_rows(scatter, chosen);
    if (!scatter.means.empty()) scatter.caption = "A label is tied to its class's mean. ";
    if (!scatter.ellipses.empty()) scatter.caption += "An ellipse holds 95% of a Gaussian class. ";
    scatter.caption += drawn_rows_caption();
    return scatter;
  }

  std::string drawn_rows_caption() const {
    const bool has_outliers = std::find(is_outlier_.begin(), is_outlier_.end(), true) != is_outlier_.end();
    return (drawn_.size() < rows_.count ? counted(most_drawn, "random row") + " are drawn, and the extremes. "
                                        : "") +
           (!has_outliers ? ""
            : has_room_for_outliers()
                ? "An outlier has a ring. "
                : "An outlier has a ring, and is drawn on the edge if it lies far beyond. ");
  }

  template <class Classifier>
  void shade(Scatter& scatter, const Classifier& model, const char* caption) const {
    if (!is_outlined()) return;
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

  /// As "PC2 (22.9%)", with its share of the variance or of the separation.
  template <class Fitted>
  static std::string axis_name(const Fitted& model, const std::string& name, Eigen::Index j) {
    return name + " (" + percent(model.explained_variance_ratio()(j)) + ')';
  }

  template <class Fitted>
  static std::string axis_name(const Fitted& model, Eigen::Index j) {
    return axis_name(model, score_name<Fitted>(j), j);
  }

  template <class Fitted>
  Scatter* add_scores(const Fitted& model, const char* title) {
    const RowMatrix scores = model.transform(view(rows_));
    if (scores.cols() < 2) return nullptr;
    return &figures_.scatters.emplace_back(
        scatter_of(scores, title, {axis_name(model, 0), axis_name(model, 1)}));
  }

  void add_components(const Pca& pca, const std::string& caption) {
    if (Scatter* scatter = add_scores(pca, "Principal components")) scatter->caption.insert(0, caption);
    figures_.scree = {caption, to_vector(pca.explained_variance_ratio())};
  }

  /// One component makes no plane, so its scores are set against the rows' places in the file.
  void add_scores_by_line(const Pca& pca) {
    RowMatrix coordinates(rows_.count, 2);
    std::transform(rows_.lines.begin(), rows_.lines.end(), coordinates.col(0).begin(),
                   [](std::int64_t line) { return static_cast<double>(line); });
    coordinates.col(1) = pca.transform(view(rows_));
    Scatter scatter = scatter_of(coordinates, "Principal component", {"Line of the file", axis_name(pca, 0)});
    scatter.means.clear();
    scatter.ellipses.clear();
    scatter.caption = drawn_rows_caption();
    choose_ranges(scatter);
    figures_.scatters.push_back(std::move(scatter));
  }

  /// The plot of the scores again, with an arrow for each leading feature in place of the classes' outlines.
  /// A spectrum has none, as its leaders are neighbors that all point one way.
  void add_biplot(const Pca& pca) {
    constexpr std::size_t arrows_a_component = 4;
    constexpr double least_arrow = 0.1;  // Of the longest. A shorter one is all head.
    if (features_.empty() || spectrum_of(features_)) return;
    Scatter biplot = figures_.scatters.back();
    if (members_.empty()) figures_.scatters.pop_back();
    biplot.title = "Biplot";
    biplot.caption =
        "An arrow's reach along an axis is in proportion to its feature's loading, times the "
        "component's standard deviation. " +
        drawn_rows_caption();
    biplot.means.clear();
    biplot.ellipses.clear();
    std::set<std::size_t> shown;
    for (const Eigen::Index k : {0, 1}) {
      const std::vector<double> loadings = to_vector(pca.components().col(k));
      const std::vector<std::size_t> order = leaders(loadings, arrows_a_component);
      for (const std::size_t j : order) {
        if (std::abs(loadings[j]) >= least_arrow * std::abs(loadings[order[0]])) shown.insert(j);
      }
    }
    if (shown.size() < rows_.features) biplot.caption += "The features are the leaders of each component.";
    // The arrows start at the origin, and may take nine tenths of the way to the edge.
    for (Range* range : {&biplot.x, &biplot.y}) {
      const double least = (range->high - range->low) / 3;
      *range = {std::min(range->low, -least), std::max(range->high, least)};
    }
    double reach = 0;
    for (const std::size_t j : shown) {
      const auto loadings = pca.components().row(static_cast<Eigen::Index>(j));
      const double x = loadings(0) * std::sqrt(pca.variances()(0));
      const double y = loadings(1) * std::sqrt(pca.variances()(1));
      biplot.arrows.push_back({x, y, features_[j]});
      reach = std::max({reach, x / biplot.x.low, x / biplot.x.high, y / biplot.y.low, y / biplot.y.high});
    }
    for (NamedPoint& arrow : biplot.arrows) {
      arrow.x *= 0.9 / reach;
      arrow.y *= 0.9 / reach;
    }
    figures_.scatters.push_back(std::move(biplot));
  }

  void add_discriminants(const Lda& lda) {
    if (Scatter* scatter = add_scores(lda, "Discriminant scores")) {
      shade(*scatter, in_score_space(lda, 2),
            lda.directions().cols() == 2 ? "Shading is the predicted class."
                                         : "Shading is the class that these two directions alone predict.");
      if (rows_.features >= rows_.count) {
        scatter->caption +=
            " With more features than rows, these training rows crowd together as new ones will not.";
      }
    }
    add_histogram(lda);
    add_standardized_coefficients(lda);
  }

  void add_discriminants(const Mda& mda) {
    add_scores(mda, "Discriminant scores");
    add_standardized_coefficients(mda.subclass_model());
  }

  /// QDA has no directions, so LDA lends its own. A plane of them takes three classes.
  void add_discriminants(const Qda& /*qda*/) {
    const Rows& fitted = fitted_rows();
    if (classes_among(fitted.labels).size() < 3) return;
    if (Scatter* scatter = add_scores(separa::fit_lda(view(fitted), fitted.labels), "Discriminant scores")) {
      scatter->caption.insert(0, "The directions are LDA's, since QDA has none. ");
    }
  }

  void add_histogram(const Lda& lda) {
    if (!is_outlined() || lda.directions().cols() == 0) return;
    const Eigen::VectorXd scores = lda.transform(view(rows_)).col(0);
    Histogram& histogram = figures_.histogram.emplace();
    histogram.caption =
        "Each class is scaled to its own peak. At a dashed line, the class that LD1 predicts changes.";
    if (!analysis_.outlier_lines.empty()) histogram.caption += " The outliers are not drawn.";
    Eigen::AlignedBox1d box;
    for (const auto& members : members_) {
      for (const double score : histogram.scores.emplace_back(to_vector(Eigen::VectorXd(scores(members))))) {
        box.extend(Eigen::Matrix<double, 1, 1>(score));
      }
    }
    histogram.range = padded(box.min()(0), box.max()(0));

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
    add_coefficients(
        lda, "LD", "Standardized coefficients",
        "The change in score for one within-class standard deviation, the other features held fixed.",
        separa::standardized_coefficients(lda));
  }

  template <class Fitted>
  void add_coefficients(const Fitted& model, const char* prefix, std::string title, std::string caption,
                        const Eigen::MatrixXd& directions) {
    constexpr Eigen::Index most_directions = 4;
    if (directions.cols() == 0 || features_.empty()) return;
    Coefficients coefficients{std::move(title), std::move(caption), features_, {}};
    for (Eigen::Index k = 0; k < std::min(directions.cols(), most_directions); ++k) {
      coefficients.directions.push_back(
          {axis_name(model, concat(prefix, k + 1), k), to_vector(directions.col(k))});
    }
    figures_.coefficients = std::move(coefficients);
  }

  const Rows& rows_;
  std::vector<std::string> features_;
  const Analysis& analysis_;
  Figures& figures_;
  std::vector<std::size_t> groups_;                 ///< One a row; all 0 where classes are not shown.
  std::vector<std::vector<Eigen::Index>> members_;  ///< The ordinary rows of each class that is shown.
  std::vector<bool> is_outlier_;
  std::optional<Rows> sound_rows_;  ///< If the fit left the outliers out.
  std::vector<std::size_t> drawn_;
};

}  // namespace cli
