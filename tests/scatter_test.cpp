// The pass over the rows, on every kernel path, against two passes in long double.
#include "separa/lda.hpp"
#include "support/trials.hpp"

namespace scatter_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using separa::detail::Scatter;

/// A copy with gaps of NaN between its rows or columns, or both. Reading a gap spoils the result.
template <class T>
class Scattered {
 public:
  Scattered(const MatrixXd& m, bool row_major, Index step, Index padding)
      : rows_(m.rows()),
        cols_(m.cols()),
        row_stride_(row_major ? step * cols_ + padding : step),
        col_stride_(row_major ? step : step * rows_ + padding),
        storage_(static_cast<std::size_t>(2 + (rows_ - 1) * row_stride_ + (cols_ - 1) * col_stride_),
                 std::numeric_limits<T>::quiet_NaN()) {
    map() = m.cast<T>();
  }

  /// It starts off any vector's alignment and ends with the storage, where a sanitizer sees an overrun.
  Eigen::Map<separa::MatrixOf<T>, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>> map() {
    return {storage_.data() + 1, rows_, cols_, {col_stride_, row_stride_}};
  }

 private:
  Index rows_, cols_, row_stride_, col_stride_;
  std::vector<T> storage_;
};

struct Problem {
  Sample sample;
  Eigen::VectorXd weights;  ///< Empty for none.
  Index step;
  Index padding;

  Problem(Trial& trial, Index rows, Index features)
      : step(trial.one_of({1, 1, 1, 3})), padding(trial.one_of({0, 5})) {
    const int classes = std::min(static_cast<int>(rows), trial.one_of({1, 2, 3, 5, 13}));
    sample = gaussian_classes(rows, features, classes, trial.seed());
    sample.X = on_grid(sample.X).array() + 100;
    const int order = trial.between(0, 2);  // Interleaved, sorted, or random and skewed.
    for (auto i = static_cast<std::size_t>(classes); order == 2 && i < sample.y.size(); ++i) {
      sample.y[i] = trial.between(0, classes - 1) * trial.between(0, 1);
    }
    if (trial.between(0, 2) == 0) {
      weights = (2 * uniform_matrix(rows, 1, trial.seed()).array() + 1).max(0);
      weights.head(classes).array() += 1;
    } else if (order == 1) {
      std::sort(sample.y.begin(), sample.y.end());
    }
  }
};

/// The statistic as a fit forms it: long float input is summed in float within each block. `reach` is about
/// how far the rows lie from their means.
template <class T>
void check_statistic(const Problem& problem, bool row_major, double reach = 1) {
  const auto& [X, y] = problem.sample;
  const textbook::Classes expected = textbook::summarize(X, y, problem.weights);
  Scattered<T> stored(X, row_major, problem.step, problem.padding);
  const auto map = stored.map();
  const separa::detail::LabeledData data(map, y, separa::detail::Unweighted{});
  separa::detail::Sample<T> sample = data.sample();
  if (problem.weights.size() > 0) sample.weights = problem.weights.data();
  CAPTURE(X.rows(), X.cols(), expected.counts.size(), problem.weights.size(), problem.step, problem.padding);

  on_each_path([&] {
    for (const Scatter kind : {Scatter::pooled, Scatter::per_class}) {
      const auto got = separa::detail::statistic_of(sample, kind, expected.counts.size());
      const double tolerance = sizeof(T) == 4 && sample.X.rows >= 2048 ? 2e-6 : 1e-13;
      CHECK(relative_error(got.counts, expected.counts) <= 1e-14);
      CHECK(absolute_error(got.means().transpose(), expected.means) <= tolerance * reach);
      const auto matrices = static_cast<Index>(got.scatters.size());
      for (Index k = 0; k < matrices; ++k) {
        const auto& scatter =
            kind == Scatter::pooled ? expected.within : expected.scatters[static_cast<std::size_t>(k)];
        CHECK(absolute_error(got.combined_scatter(Eigen::VectorXd::Unit(matrices, k)), scatter) <=
              tolerance * (1 + largest_entry(Doubles(scatter))));
      }
    }
  });
}

void check_statistic(Trial& trial, Index rows, Index features) {
  const Problem problem(trial, rows, features);
  if (trial.route.single) return check_statistic<float>(problem, trial.route.row_major);
  check_statistic<double>(problem, trial.route.row_major);
}

TEST_CASE("every kernel path sums 1 to 70 features correctly", "[scatter]") {
  for_each_trial(
      row_routes,
      [](Trial& trial) {
        for (Index features = 1; features <= 70; ++features) {
          check_statistic(trial, trial.one_of({1, 2, 3, 7, 15, 17, 31, 33, 63, 65, 129, 255, 257}), features);
        }
      },
      1);
}

TEST_CASE("every kernel path sums across the edges of its blocks", "[scatter]") {
  for_each_trial(
      row_routes,
      [](Trial& trial) {
        for (const Index features : {1, 2, 3, 4, 5, 8, 9, 16, 17, 25, trial.between(26, 70)}) {
          check_statistic(trial, trial.one_of({511, 512, 513, 1025}), features);
          check_statistic(trial, trial.one_of({2047, 2048, 2049, 2311, 4097}), features);
        }
      },
      1);
}

TEST_CASE("every kernel path keeps its digits when the means jump or drift along the rows", "[scatter]") {
  for_each_trial(
      row_routes,
      [](Trial& trial) {
        for (const Index features : {7, 16, trial.between(17, 40)}) {
          Problem problem(trial, 6000, features);
          MatrixXd& X = problem.sample.X;
          X.bottomRows(trial.between(1, 5999)).array() += 4096;
          for (Index i = 0; i < X.rows(); ++i) X(i, 1) += static_cast<double>(i) / 8;
          if (problem.weights.size() > 0) problem.weights.tail(trial.between(1, 5000)) *= 0x1p20;
          check_statistic<double>(problem, trial.route.row_major, 4096);
        }
      },
      2);
}

TEST_CASE("long float data take weights that a float could not hold", "[scatter]") {
  const Sample sample = gaussian_classes(3000, 12, 2, 1);
  const MatrixXd X = on_grid(sample.X);
  const Eigen::MatrixXf single = X.cast<float>();
  const textbook::Classes expected = textbook::summarize(X, sample.y);
  separa::LdaOptions options;
  options.divisor = separa::Divisor::maximum_likelihood;
  for (const double weight : {1e-90, 1e-42, 1e-3, 1e38, 1e90}) {
    CAPTURE(weight);
    const auto lda = separa::fit_lda(single, sample.y, Eigen::VectorXd::Constant(3000, weight), options);
    CHECK(relative_error(lda.covariance(), expected.within / 3000) <= 2e-6);
  }
}

TEST_CASE("every kernel path fits and scores 1 to 70 features correctly", "[scatter]") {
  Trial trial(1, row_routes[0]);
  for (Index features = 1; features <= 70; ++features) {
    const int classes = features > 20 ? 2 : trial.one_of({2, 3, 5, 9});
    Sample train = gaussian_classes(classes * (3 * features + 9), features, classes, trial.seed());
    train.X = on_grid(train.X);
    const MatrixXd test = on_grid(normal_matrix(trial.one_of({1, 7, 17, 49, 97}), features, trial.seed()));
    const Route& route = row_routes[trial.seed() % row_routes.size()];
    CAPTURE(features, classes, test.rows(), route.name());
    for (const Model model : {Model::lda, Model::qda}) {
      const textbook::Matrix expected = textbook_posteriors(model, train, test);
      on_each_path([&] {
        CHECK(absolute_error(classify(model, route, train, test, textbook_choices()).posteriors, expected) <=
              route.pick(1e-11, 1e-4));
      });
    }
  }
}

}  // namespace scatter_test
