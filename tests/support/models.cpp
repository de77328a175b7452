#include "support/models.hpp"

#include <algorithm>

#include "separa/fisher.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"

namespace support {
namespace models {

using Eigen::Index;

/// A copy of a matrix in either layout, seen through one type.
template <class T>
class Stored {
 public:
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  using View = Eigen::Map<const separa::MatrixOf<T>, 0, Strides>;

  Stored(const Eigen::MatrixXd& m, bool row_major) : values_(m.cast<T>()), row_major_(row_major) {
    if (row_major) values_.transposeInPlace();
  }

  Index size() const { return row_major_ ? values_.cols() : values_.rows(); }
  View all() const { return rows(0, size()); }
  View rows(Index first, Index count) const {
    if (row_major_)
      return {values_.data() + first * values_.rows(), count, values_.rows(), {1, values_.rows()}};
    return {values_.data() + first, count, values_.cols(), {values_.rows(), 1}};
  }

 private:
  separa::MatrixOf<T> values_;
  bool row_major_;
};

/// Calls `add(first, count[, weights])` on batches of 1, 4, 13, 40 ... rows.
template <class Add>
void in_batches(Index rows, const Eigen::VectorXd& weights, const Add& add) {
  for (Index first = 0, length = 1; first < rows; first += length, length = 3 * length + 1) {
    const Index count = std::min(length, rows - first);
    weights.size() > 0 ? add(first, count, Eigen::VectorXd(weights.segment(first, count)))
                       : add(first, count);
  }
}

template <class T, class Fitted>
Classification predictions(const Fitted& model, const Stored<T>& test) {
  Classification result;
  result.classes = model.classes();
  result.labels = model.predict(test.all());
  result.posteriors = Doubles(model.predict_proba(test.all()));
  result.log_posteriors = Doubles(model.predict_log_proba(test.all()));
  result.report = model.report();

  const double rounding = sizeof(T) == 4 ? 1e-5 : 1e-13;
  CHECK(largest_entry(result.posteriors.rowwise().sum().array() - 1) <= rounding);
  CHECK(absolute_error(result.log_posteriors.array().exp(), result.posteriors) <= rounding);
  // Either call may settle a tie its own way, so each label is judged by its posterior, on every row.
  const auto shortfall = [&](Index i, int label) {
    const Index k = std::find(result.classes.begin(), result.classes.end(), label) - result.classes.begin();
    return result.posteriors.row(i).maxCoeff() - result.posteriors(i, k);
  };
  double in_blocks = 0;
  double singly = 0;
  for (Index i = 0; i < test.size(); ++i) {
    in_blocks = std::max(in_blocks, shortfall(i, result.labels[static_cast<std::size_t>(i)]));
    singly = std::max(singly, shortfall(i, model.predict_one(test.rows(i, 1))));
  }
  CHECK(in_blocks == 0);
  CHECK(singly <= rounding);
  return result;
}

template <class T>
Classification classify_as(Model model, const Route& route, const Sample& train, const Stored<T>& test,
                           const Choices& choices) {
  const Stored<T> X(train.X, route.row_major);
  const auto fit = [&](const auto& from_rows, const auto& from_moments, const auto& options) {
    if (!route.streamed) {
      return choices.weights.size() > 0 ? from_rows(X.all(), train.y, choices.weights, options)
                                        : from_rows(X.all(), train.y, options);
    }
    separa::ClassMoments<int> moments(train.X.cols());
    in_batches(X.size(), choices.weights, [&](Index first, Index count, const auto&... weights) {
      const auto begin = train.y.begin() + first;
      moments.add(X.rows(first, count), std::vector<int>(begin, begin + count), weights...);
    });
    return from_moments(moments, options);
  };
  const separa::LdaOptions& linear = choices;

  if (model == Model::fisher) {
    const auto fisher = fit([](const auto&... data) { return separa::fit_fisher(data...); },
                            [](const auto&... data) { return separa::fit_fisher<T>(data...); }, linear);
    Classification result = predictions(fisher, test);
    result.directions = Doubles(fisher.direction());
    result.scores = Doubles(fisher.transform(test.all()));
    CHECK(result.directions.norm() == Approx(1));
    return result;
  }
  if (model == Model::lda) {
    const auto lda = fit([](const auto&... data) { return separa::fit_lda(data...); },
                         [](const auto&... data) { return separa::fit_lda<T>(data...); }, linear);
    Classification result = predictions(lda, test);
    result.directions = Doubles(lda.directions());
    result.scores = Doubles(lda.transform(test.all()));
    result.eigenvalues = Doubles(lda.eigenvalues());
    result.shares = Doubles(lda.explained_variance_ratio());
    CHECK((lda.coefficients().allFinite() && result.directions.allFinite() && result.shares.allFinite()));
    return result;
  }
  const auto qda =
      fit([](const auto&... data) { return separa::fit_qda(data...); },
          [](const auto&... data) { return separa::fit_qda<T>(data...); },
          separa::QdaOptions{choices.priors, choices.pooling, choices.shrinkage, choices.divisor});
  Classification result = predictions(qda, test);
  result.log_determinants = Doubles(qda.log_determinants());
  CHECK(result.log_determinants.allFinite());
  return result;
}

template <class T>
Decomposition decompose_as(const Route& route, const Eigen::MatrixXd& train, const Stored<T>& test,
                           const separa::PcaOptions& options, const Eigen::VectorXd& weights) {
  const Stored<T> X(train, route.row_major);
  const auto pca = [&] {
    if (!route.streamed) {
      return weights.size() > 0 ? separa::fit_pca(X.all(), weights, options)
                                : separa::fit_pca(X.all(), options);
    }
    separa::Moments moments(train.cols());
    in_batches(X.size(), weights, [&](Index first, Index count, const auto&... part) {
      moments.add(X.rows(first, count), part...);
    });
    return separa::fit_pca<T>(moments, options);
  }();
  const separa::MatrixOf<T> scores = pca.transform(test.all());
  CHECK(orthogonality_error(Doubles(pca.components())) <= route.pick(1e-9, 1e-5));
  return {Doubles(pca.mean()),
          Doubles(pca.variances()),
          Doubles(pca.explained_variance_ratio()),
          Doubles(pca.components()),
          Doubles(scores),
          Doubles(pca.inverse_transform(scores)),
          pca.report()};
}

}  // namespace models

Classification classify(Model model, const Route& route, const Sample& train, const Eigen::MatrixXd& test,
                        const Choices& choices) {
  return route.single ? models::classify_as<float>(model, route, train, {test, route.row_major}, choices)
                      : models::classify_as<double>(model, route, train, {test, route.row_major}, choices);
}

Decomposition decompose(const Route& route, const Eigen::MatrixXd& train, const Eigen::MatrixXd& test,
                        const separa::PcaOptions& options, const Eigen::VectorXd& weights) {
  return route.single ? models::decompose_as<float>(route, train, {test, route.row_major}, options, weights)
                      : models::decompose_as<double>(route, train, {test, route.row_major}, options, weights);
}

}  // namespace support
