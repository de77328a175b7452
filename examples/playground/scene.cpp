// Every number that the playground shows, computed by the library. types.d.ts describes the result.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <separa/separa.hpp>
#include <string>
#include <vector>

namespace {

using emscripten::val;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Labels = std::vector<int>;

constexpr double extent = 10;
constexpr int grid_side = 81;
constexpr int groups = 3;
constexpr int fewest_points = 3;  // That span the plane, and so give a class a covariance.

/// The arrays that JavaScript views, kept until the next call.
struct {
  Eigen::VectorXd pca_scores;
  Eigen::VectorXd lda_scores;
  Matrix log_posteriors;
  Labels classes;
} shared;

template <class Array>
val view(const Array& array) {
  return val(emscripten::typed_memory_view(static_cast<std::size_t>(array.size()), array.data()));
}

template <class Model>
double accuracy(const Model& model, const Matrix& X, const Labels& y) {
  return separa::accuracy(separa::confusion_matrix(y, model.predict(X)));
}

val class_shape(const Matrix& points, int group) {
  const double radius = std::sqrt(-2 * std::log(0.05));  // A Gaussian has 95% of its mass within it.
  val shape = val::object();
  shape.set("group", group);
  shape.set("x", points.col(0).mean());
  shape.set("y", points.col(1).mean());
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
void judge(val&& axis, const Eigen::VectorXd& scores, const Labels& y) {
  const Matrix projections = scores;
  const auto lda = separa::fit_lda(projections, y);
  axis.set("accuracy", accuracy(lda, projections, y));
  if (lda.eigenvalues().size() == 0) return axis.set("criterion", 0);
  axis.set("criterion",
           lda.classes().size() == 2 ? separa::fit_fisher(projections, y).criterion() : lda.eigenvalues()(0));
}

Matrix make_grid() {
  Matrix nodes(grid_side * grid_side, 2);
  const Eigen::VectorXd ticks = Eigen::VectorXd::LinSpaced(grid_side, 0, extent);
  for (int i = 0; i < nodes.rows(); ++i) nodes.row(i) << ticks(i % grid_side), ticks(i / grid_side);
  return nodes;
}

template <class Model>
val regions(const Model& model, const Matrix& X, const Labels& y) {
  static const Matrix grid = make_grid();
  shared.log_posteriors = model.predict_log_proba(grid);
  shared.classes = model.classes();
  val result = val::object();
  result.set("groups", view(shared.classes));
  result.set("side", grid_side);
  result.set("logPosteriors", view(shared.log_posteriors));
  result.set("accuracy", accuracy(model, X, y));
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

/// Fills in as much of the scene as the points allow, and returns what is missing for the rest.
std::string fill(val& scene, const Matrix& X, const Labels& y, const std::string& model) {
  std::array<std::vector<Eigen::Index>, groups> members;
  for (std::size_t i = 0; i < y.size(); ++i)
    members.at(static_cast<std::size_t>(y[i])).push_back(static_cast<Eigen::Index>(i));

  int classes = 0;
  std::string small_class;
  for (int k = 0; k < groups; ++k) {
    const Matrix points = X(members[static_cast<std::size_t>(k)], Eigen::seq(0, 1));
    if (points.rows() == 0) continue;
    ++classes;
    scene["shapes"].call<void>("push", class_shape(points, k));
    if (points.rows() < fewest_points) {
      small_class = "Class " + std::string(1, static_cast<char>('A' + k)) + " needs " +
                    more_points(fewest_points - points.rows()) + " for a covariance of its own.";
    }
  }
  if (X.rows() == 0) return "Click or drag to add points, or pick a preset.";
  if (X.rows() == 1) return "PCA needs a second point, and LDA a second class.";

  const auto pca = separa::fit_pca(X);
  if (pca.components().cols() == 0) return "All points lie on one spot. Add one elsewhere.";
  scene.set("pca", axis(X, pca.mean(), pca.components().col(0), shared.pca_scores));
  if (classes < 2) return "LDA needs a second class. Pick another and add points.";
  if (X.rows() < classes + 2)
    return "LDA needs " + more_points(classes + 2 - X.rows()) + " to see the spread within classes.";

  const auto lda = separa::fit_lda(X, y);
  judge(scene["pca"], shared.pca_scores, y);
  const bool has_axis = lda.directions().cols() > 0;
  if (has_axis) {
    scene.set("lda", axis(X, pca.mean(), lda.directions().col(0).normalized(), shared.lda_scores));
    judge(scene["lda"], shared.lda_scores, y);
  }
  if (model == "lda") scene.set("regions", regions(lda, X, y));
  if (model == "qda" && small_class.empty()) scene.set("regions", regions(separa::fit_qda(X, y), X, y));
  if (model == "mda") scene.set("regions", regions(separa::fit_mda(X, y, quick_search(X.rows())), X, y));
  return has_axis ? small_class : "The class means coincide, so LDA has no axis.";
}

val analyze(const val& table, const std::string& model) {
  Matrix points(table["length"].as<Eigen::Index>() / 3, 3);
  view(points).call<void>("set", table);
  Labels y;
  for (const double group : points.col(2)) y.push_back(static_cast<int>(group));

  val scene = val::object();
  scene.set("shapes", val::array());
  try {
    scene.set("message", fill(scene, points.leftCols(2), y, model));
  } catch (const separa::Error& error) {
    scene.set("message", std::string("Add more points: ") + error.what());
  }
  return scene;
}

}  // namespace

EMSCRIPTEN_BINDINGS(playground) { emscripten::function("analyze", &analyze); }
