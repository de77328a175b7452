// Every number that the playground shows, computed by the library. types.d.ts describes the result.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <separa/fisher.hpp>
#include <separa/mda.hpp>
#include <separa/metrics.hpp>
#include <separa/outliers.hpp>
#include <separa/pca.hpp>
#include <separa/pipeline.hpp>
#include <separa/principal_axes.hpp>
#include <separa/qda.hpp>
#include <string>
#include <vector>

namespace {

using emscripten::val;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Labels = std::vector<int>;

constexpr double extent = 10;
constexpr int grid_side = 81;
constexpr int groups = 3;
constexpr int fewest_points = 3;      // That span the plane, and so give a class a covariance.
constexpr int fewest_a_subclass = 5;  // As fit_mda has it.
constexpr int fewest_for_kernel =
    15;                             // A landmark takes 3 points, and under 5 landmarks draw no closed curve.
constexpr int most_landmarks = 30;  // Plenty for a plane, and few enough to shade it within a frame.

/// The arrays that JavaScript views, kept until the next call.
struct {
  Eigen::VectorXd pca_scores;
  Eigen::VectorXd lda_scores;
  Matrix log_posteriors;
  Labels classes;
  std::vector<int> outliers;
} shared;

template <class Array>
val view(const Array& array) {
  return val(emscripten::typed_memory_view(static_cast<std::size_t>(array.size()), array.data()));
}

template <class Model>
double accuracy(const Model& model, const Matrix& X, const Labels& y) {
  return separa::accuracy(separa::confusion_matrix(y, model.predict(X)));
}

bool has_spread(const Matrix& points) { return points.colwise().minCoeff() != points.colwise().maxCoeff(); }

val class_shape(const Matrix& points, int group) {
  const double radius = std::sqrt(-2 * std::log(0.05));  // A Gaussian has 95% of its mass within it.
  val shape = val::object();
  shape.set("group", group);
  shape.set("x", points.col(0).mean());
  shape.set("y", points.col(1).mean());
  shape.set("hasSpread", has_spread(points));
  for (const char* name : {"major", "minor", "angle"}) shape.set(name, 0);
  if (points.rows() < fewest_points) return shape;

  const auto axes = separa::principal_axes(points);
  shape.set("major", radius * std::sqrt(axes.variances(0)));
  shape.set("minor", radius * std::sqrt(axes.variances(1)));
  shape.set("angle", std::atan2(axes.rotation(1, 0), axes.rotation(0, 0)));
  return shape;
}

/// The line through `center` along `direction`, and each point's place on it.
val axis(const Matrix& X, const Eigen::Vector2d& center, const Eigen::Vector2d& direction,
         Eigen::VectorXd& scores) {
  scores = (X.rowwise() - center.transpose()) * direction;
  val result = val::object();
  result.set("x", center.x());
  result.set("y", center.y());
  result.set("dx", direction.x());
  result.set("dy", direction.y());
  result.set("scores", view(scores));
  return result;
}

/// How well the classes separate on an axis: a fit to the projections alone gives J(w) and the accuracy.
/// Returns whether the classes have any spread along it, without which J(w) is infinite.
bool judge(val&& axis, const Eigen::VectorXd& scores, const Labels& y) {
  const Matrix projections = scores;
  const auto lda = separa::fit_lda(projections, y);
  axis.set("accuracy", accuracy(lda, projections, y));
  if (lda.eigenvalues().size() == 0) {
    axis.set("criterion", 0);
    return true;
  }
  // A spread under a thousandth of the gap is less than a pixel, and may be only the projections' rounding.
  if (lda.eigenvalues()(0) > 1e6) return false;
  axis.set("criterion",
           lda.classes().size() == 2 ? separa::fit_fisher(projections, y).criterion() : lda.eigenvalues()(0));
  return true;
}

Matrix make_grid() {
  Matrix nodes(grid_side * grid_side, 2);
  const Eigen::VectorXd ticks = Eigen::VectorXd::LinSpaced(grid_side, 0, extent);
  for (int i = 0; i < nodes.rows(); ++i) nodes.row(i) << ticks(i % grid_side), ticks(i / grid_side);
  return nodes;
}

/// The points and the grid's nodes, in the coordinates that the classifiers get.
struct Space {
  Matrix X;
  Matrix grid;
};

/// Points on one line are given by their places along it. A fit in the plane would turn to what little lies
/// across the line, which is only the rounding to pixels.
Space space_of(const Matrix& X, const separa::Pca<double>& pca) {
  constexpr double pixel = 0.025;  // About, on a phone.
  static const Matrix grid = make_grid();
  const Eigen::VectorXd& variances = pca.variances();
  const bool is_line = variances.size() < 2 || variances(1) < std::min(pixel * pixel, 0.01 * variances(0));
  if (!is_line) return {X, grid};
  return {pca.transform(X).leftCols(1), pca.transform(grid).leftCols(1)};
}

template <class Model>
val regions(const Model& model, const Space& space, const Labels& y) {
  shared.log_posteriors = model.predict_log_proba(space.grid);
  shared.classes = model.classes();
  val result = val::object();
  result.set("groups", view(shared.classes));
  result.set("side", grid_side);
  result.set("logPosteriors", view(shared.log_posteriors));
  result.set("accuracy", accuracy(model, space.X, y));
  return result;
}

/// MDA must finish within a frame: the more points, the fewer starts.
separa::MdaOptions quick_search(Eigen::Index points) {
  separa::MdaOptions options;
  options.starts = std::clamp<Eigen::Index>(2000 / points, 1, options.starts);
  options.tolerance = 1e-4;
  return options;
}

std::string more_points(Eigen::Index count) {
  return std::to_string(count) + (count == 1 ? " more point" : " more points");
}

/// A class that has points.
struct Class {
  int group;
  Matrix points;

  double variance() const {
    return (points.rowwise() - points.colwise().mean()).squaredNorm() / static_cast<double>(points.rows());
  }

  /// As "Class B needs 2 more points".
  std::string needs(int fewest) const {
    return "Class " + std::string(1, static_cast<char>('A' + group)) + " needs " +
           more_points(fewest - points.rows());
  }
};

std::vector<Class> classes_of(const Matrix& X, const Labels& y) {
  std::array<std::vector<Eigen::Index>, groups> members;
  for (std::size_t i = 0; i < y.size(); ++i)
    members.at(static_cast<std::size_t>(y[i])).push_back(static_cast<Eigen::Index>(i));
  std::vector<Class> classes;
  for (int k = 0; k < groups; ++k) {
    const auto& own = members[static_cast<std::size_t>(k)];
    if (!own.empty()) classes.push_back({k, X(own, Eigen::seq(0, 1))});
  }
  return classes;
}

/// A sentence on the first class that has too few points for a covariance, or nothing.
std::string covariance_shortfall(const std::vector<Class>& classes) {
  for (const Class& own : classes) {
    if (own.points.rows() < fewest_points) return own.needs(fewest_points) + " for a covariance of its own.";
  }
  return "";
}

/// Adds MDA's regions, and returns why they may disappoint. The class that a user means to be split is the
/// one that is spread widest.
std::string add_mda_regions(val& scene, const Space& space, const Labels& y,
                            const std::vector<Class>& classes) {
  const auto mda = separa::fit_mda(space.X, y, quick_search(space.X.rows()));
  scene.set("regions", regions(mda, space, y));
  const Class& widest = *std::max_element(classes.begin(), classes.end(), [](const Class& a, const Class& b) {
    return a.variance() < b.variance();
  });
  const std::string groups_text = "groups of " + std::to_string(fewest_a_subclass) + " or more";
  if (widest.points.rows() < 2 * fewest_a_subclass) {
    return widest.needs(2 * fewest_a_subclass) + " before MDA can split it into " + groups_text + '.';
  }
  if (mda.subclass_means().rows() > mda.means().rows()) return "";
  return "MDA finds no clear " + groups_text + " points within a class, so its regions are LDA's.";
}

/// Adds the regions of a model other than LDA, and returns why they are absent or no better than LDA's.
std::string add_curved_regions(val& scene, const Space& space, const Labels& y,
                               const std::vector<Class>& classes, const std::string& model) {
  const Matrix& X = space.X;
  if (model == "mda") return add_mda_regions(scene, space, y, classes);
  if (model == "qda") {
    if (std::string lack = covariance_shortfall(classes); !lack.empty()) return lack;
    scene.set("regions", regions(separa::fit_qda(X, y), space, y));
  }
  if (model == "kernel") {
    if (X.rows() < fewest_for_kernel) {
      return "The kernel needs " + more_points(fewest_for_kernel - X.rows()) + " to place its landmarks.";
    }
    separa::KernelOptions kernel;
    kernel.landmarks = most_landmarks;
    scene.set("regions", regions(separa::fit_pipeline(X, y, kernel, separa::LdaOptions{}), space, y));
  }
  return "";
}

/// For classes with no spread. A fit would standardize x and y, but on the plane they have one unit, and the
/// gap between the classes is the one that is seen.
template <class Lda>
Lda nearest_mean(const Lda& lda) {
  const Eigen::MatrixXd small_spread = 0.01 * Eigen::MatrixXd::Identity(lda.features(), lda.features());
  return separa::make_lda(lda.classes(), lda.means(), small_spread,
                          std::vector<double>(lda.classes().size(), 1));
}

/// Whether the points lie in a narrow band, and the direction is over 30 degrees off it.
bool crosses_narrow_band(const separa::Pca<double>& pca, const Eigen::Vector2d& direction) {
  constexpr double narrow = 0.08;  // Its width over its length.
  return pca.variances().size() == 2 && pca.variances()(1) < narrow * narrow * pca.variances()(0) &&
         std::abs(direction.dot(pca.components().col(1))) > 0.5;
}

/// Fills in as much of the scene as the points allow, and returns what is missing for the rest.
std::string fill(val& scene, const Matrix& X, const Labels& y, const std::string& model) {
  const std::vector<Class> classes = classes_of(X, y);
  bool any_spread = false;
  for (const Class& own : classes) {
    any_spread = any_spread || has_spread(own.points);
    scene["shapes"].call<void>("push", class_shape(own.points, own.group));
  }
  if (X.rows() == 0) return "Click or drag to add points, or pick a preset.";
  if (X.rows() == 1) return "PCA needs a second point, and LDA a second class.";

  const auto pca = separa::fit_pca(X);
  if (pca.components().cols() == 0) return "All points lie on one spot. Add one elsewhere.";
  scene.set("pca", axis(X, pca.mean(), pca.components().col(0), shared.pca_scores));
  if (classes.size() < 2) return "LDA needs a second class. Pick another and add points.";
  if (const auto lack = static_cast<Eigen::Index>(classes.size()) + 2 - X.rows(); lack > 0) {
    return "LDA needs " + more_points(lack) + " to see the spread within classes.";
  }

  const Space space = space_of(X, pca);
  const bool is_line = space.X.cols() == 1;
  const auto lda = any_spread ? separa::fit_lda(space.X, y) : nearest_mean(separa::fit_lda(space.X, y));
  judge(scene["pca"], shared.pca_scores, y);
  if (model == "lda" || (model != "none" && !any_spread)) scene.set("regions", regions(lda, space, y));
  std::string remark = any_spread ? add_curved_regions(scene, space, y, classes, model) : "";
  const auto with_remark = [&remark](const std::string& first) {
    return remark.empty() ? first : first + ' ' + remark;
  };
  if (lda.directions().cols() == 0) return with_remark("The class means coincide, so LDA has no axis.");

  const Eigen::Vector2d direction = (is_line ? pca.components() : lda.directions()).col(0).normalized();
  scene.set("lda", axis(X, pca.mean(), direction, shared.lda_scores));
  if (!judge(scene["lda"], shared.lda_scores, y)) {
    return with_remark(
        any_spread ? "The classes have no spread along LDA's axis, so J(w) has no finite value there."
                   : "The classes have no spread, so J(w) has no finite value. The nearest mean decides.");
  }
  if (is_line) return with_remark("All points lie on one line, so both axes follow it.");
  if (crosses_narrow_band(pca, direction)) {
    return with_remark(
        "The points lie near one line. Across it the classes have so little spread that a slight "
        "offset between them turns LDA's axis that way.");
  }
  return remark.empty() ? covariance_shortfall(classes) : remark;
}

/// Moves the outliers' positions into `shared`, and the other points up.
void leave_outliers_out(Matrix& X, Labels& y) {
  const Eigen::VectorXd weights = separa::find_outliers(X, y).weights();
  Labels kept;
  for (int i = 0; i < X.rows(); ++i) {
    if (weights(i) == 0) {
      shared.outliers.push_back(i);
      continue;
    }
    X.row(static_cast<Eigen::Index>(kept.size())) = X.row(i);
    kept.push_back(y[static_cast<std::size_t>(i)]);
  }
  X.conservativeResize(static_cast<Eigen::Index>(kept.size()), 2);
  y = kept;
}

val analyze(const val& table, const std::string& model, bool leaves_outliers_out) {
  Matrix points(table["length"].as<Eigen::Index>() / 3, 3);
  view(points).call<void>("set", table);
  Matrix X = points.leftCols(2);
  Labels y;
  for (const double group : points.col(2)) y.push_back(static_cast<int>(group));

  val scene = val::object();
  scene.set("shapes", val::array());
  shared.outliers.clear();
  try {
    if (leaves_outliers_out && X.rows() > 0) leave_outliers_out(X, y);
    scene.set("message", fill(scene, X, y, model));
  } catch (const separa::Error& error) {
    scene.set("message", std::string("Add more points: ") + error.what());
  }
  scene.set("outliers", view(shared.outliers));
  return scene;
}

}  // namespace

EMSCRIPTEN_BINDINGS(playground) { emscripten::function("analyze", &analyze); }
