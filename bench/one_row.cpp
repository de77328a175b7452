// One row at a time, beside the lines of Eigen that a user would write, with no check of the input.
#include "fits.hpp"

namespace bench::one_row {

/// A model's numbers, copied out as a user would, and room for the results.
template <class Scalar>
struct Lines {
  using Matrix = ByColumns<Scalar>;
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

  Matrix coefficients;
  Vector offsets;
  Vector scores = Vector(coefficients.cols());
  Vector centered = Vector(coefficients.rows());
};

/// Welford's update of the mean and the scatter.
struct Stream {
  Eigen::VectorXd mean;
  Eigen::VectorXd deviation = mean;
  Eigen::MatrixXd scatter = Eigen::MatrixXd::Zero(mean.size(), mean.size());
  double count = 0;

  template <class Row>
  const Stream* add(const Row& x) {
    count += 1;
    deviation = x.transpose().template cast<double>() - mean;
    mean += deviation / count;
    scatter.selfadjointView<Eigen::Lower>().rankUpdate(deviation, 1 - 1 / count);
    return this;
  }
};

/// Times `ours(model, x, out)` and `theirs(lines, x)` on each row x.
template <class Scalar, class Fit, class Copy, class Ours, class Theirs>
void add_pair(const char* operation, Shape shape, Fit fit, Copy copy, Ours ours, Theirs theirs) {
  Subject<ByRows<Scalar>>{shape}.time_with(
      operation, 0,
      [=](const auto& X, const Labels& y) { return std::pair(fit(X, y), copy(fit(X, y)).scores); },
      for_each_row(
          [=](auto& both, const auto& X, Index i) { return ours(both.first, X.row(i), both.second); }));
  Subject<ByRows<Scalar>>{shape, "eigen"}.time_with(
      operation, 0, [=](const auto& X, const Labels& y) { return copy(fit(X, y)); },
      for_each_row([=](auto& lines, const auto& X, Index i) { return theirs(lines, X.row(i).transpose()); }));
}

template <class Scalar>
void add_shape(Shape shape) {
  const auto of_lda = [](const auto& lda) { return Lines<Scalar>{lda.coefficients(), lda.intercepts()}; };
  add_pair<Scalar>(
      "predict_one", shape, fit_lda, of_lda,
      [](const auto& lda, const auto& x, auto&) { return lda.predict_one(x); },
      [](auto& lines, const auto& x) {
        Index best = 0;
        lines.scores.noalias() = lines.coefficients.transpose() * x;
        (lines.scores + lines.offsets).maxCoeff(&best);
        return best;
      });
  add_pair<Scalar>(
      "predict_proba_one", shape, fit_lda, of_lda,
      [](const auto& lda, const auto& x, auto& out) {
        lda.predict_proba_one(x, out);
        return out.data();
      },
      [](auto& lines, const auto& x) {
        lines.scores.noalias() = lines.coefficients.transpose() * x;
        lines.scores += lines.offsets;
        lines.scores = (lines.scores.array() - lines.scores.maxCoeff()).exp();
        lines.scores /= lines.scores.sum();
        return lines.scores.data();
      });
  add_pair<Scalar>(
      "transform_one", shape,
      [shape](const auto& X, const Labels&) {
        return separa::fit_pca(X, std::min(shape.features, shape.classes));
      },
      [](const auto& pca) {
        return Lines<Scalar>{pca.components(), pca.mean()};
      },
      [](const auto& pca, const auto& x, auto& out) {
        pca.transform_one(x, out);
        return out.data();
      },
      [](auto& lines, const auto& x) {
        lines.centered = x - lines.offsets;
        lines.scores.noalias() = lines.coefficients.transpose() * lines.centered;
        return lines.scores.data();
      });
  Subject<ByRows<Scalar>>{shape}.time_with(
      "add_one", 0, [](const auto& X, const Labels&) { return separa::Moments(X.cols()); },
      for_each_row([](auto& moments, const auto& X, Index i) { return &moments.add_one(X.row(i)); }));
  Subject<ByRows<Scalar>>{shape, "eigen"}.time_with(
      "add_one", 0, [](const auto& X, const Labels&) { return Stream{Eigen::VectorXd::Zero(X.cols())}; },
      for_each_row([](Stream& sums, const auto& X, Index i) { return sums.add(X.row(i)); }));
}

const Suite suite([] {
  for (const Shape shape : {Shape{256, 2, 2}, Shape{256, 16, 4}, Shape{256, 100, 10}, Shape{64, 1000, 3}}) {
    add_shape<double>(shape);
    add_shape<float>(shape);
  }
});

}  // namespace bench::one_row
