// Data and registration for the benchmarks. Each is named OPERATION/ROWSxFEATURESxCLASSES/SCALAR/ORDER/WHO.
#pragma once

#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace bench {

using Eigen::Index;
using Labels = std::vector<int>;

template <class Scalar, int Dim = Eigen::Dynamic>
using ByRows = Eigen::Matrix<Scalar, Eigen::Dynamic, Dim, Eigen::RowMajor>;
template <class Scalar, int Dim = Eigen::Dynamic>
using ByColumns = Eigen::Matrix<Scalar, Eigen::Dynamic, Dim, Eigen::ColMajor>;

struct Shape {
  Index rows, features, classes;

  std::string name() const {
    return std::to_string(rows) + "x" + std::to_string(features) + "x" + std::to_string(classes);
  }

  /// The floating-point operations in multiplying the rows by a matrix of this many columns.
  double product(Index columns) const { return 2 * static_cast<double>(rows * features * columns); }
  /// The same for a scatter matrix, or for the Gram matrix of wide data.
  double scatter() const { return product(std::min(rows, features) + 1) / 2; }
  double linear_scores() const { return product(classes); }
  double quadratic_scores() const { return static_cast<double>(classes) * scatter(); }
};

inline constexpr Shape fixed{30, 2, 2}, tiny{150, 4, 3}, small{6'497, 11, 3}, thin{1'000'000, 2, 2},
    tall{1'000'000, 16, 4}, broad{200'000, 64, 10}, images{60'000, 784, 10}, fewer_images{10'000, 784, 10},
    wide{200, 20'000, 4}, medium{100'000, 16, 4};

inline constexpr Shape two_classes[] = {{150, 4, 2}, thin, {100'000, 16, 2}};
inline constexpr Index eigen_sizes[] = {16, 32, 64, 128, 256, 784};

/// Shapes for operations that take nanoseconds, and are timed over all the rows.
inline constexpr Shape triples{1024, 3, 1}, pairs{1024, 2, 2}, clouds{30 * 256, 3, 1}, stream{1024, 16, 4};

/// Uniform in [0, 1), and a function of its arguments alone, so that every format holds the same data.
inline double noise(Index i, Index j) {
  auto bits = static_cast<std::uint64_t>(i * 1'000'003 + j);
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31)) * 0x9e3779b97f4a7c15U + 1;
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

/// Shuffled, overlapping classes with correlated features. Each is made on first use, and kept.
template <class Matrix>
struct Data {
  Matrix X;
  Labels y;

  static const Data& of(const Shape& shape) {
    static std::map<std::string, Data> made;
    return made.try_emplace(shape.name(), shape).first->second;
  }

  explicit Data(const Shape& shape) : y(static_cast<std::size_t>(shape.rows)) {
    const auto classes = static_cast<double>(shape.classes);
    const double separation = 2 / std::sqrt(static_cast<double>(shape.features));
    const auto label = [&](Index i) { return static_cast<int>(noise(i, -1) * classes); };
    for (Index i = 0; i < shape.rows; ++i) y[static_cast<std::size_t>(i)] = label(i);
    X = Matrix::NullaryExpr(shape.rows, shape.features, [&](Index i, Index j) {
      const double mean = separation * noise(-1 - y[static_cast<std::size_t>(i)], j);
      return static_cast<typename Matrix::Scalar>(mean + noise(i, j) + noise(i, -2) / 2);
    });
  }
};

/// Registers `run`, with counters for the work of one iteration. No operations means no GFLOP/s.
void add(const std::string& name, Index rows, double bytes, double operations,
         const std::function<void(benchmark::State&)>& run);

/// For a call that needs nothing prepared.
inline constexpr auto nothing = [](const auto&, const Labels&) { return 0; };

inline constexpr auto transform = [](const auto& model, const auto& X, const Labels&) {
  return model.transform(X);
};
inline constexpr auto predict = [](const auto& model, const auto& X, const Labels&) {
  return model.predict(X);
};
inline constexpr auto predict_proba = [](const auto& model, const auto& X, const Labels&) {
  return model.predict_proba(X);
};

/// One implementation, on one shape in one format.
template <class Matrix>
struct Subject {
  Shape shape;
  std::string who = "separa";

  /// Times `call(X, y)`, with the allocation and release of its result.
  template <class Call>
  void time(const std::string& operation, double operations, Call call) const {
    time_with(operation, operations, nothing,
              [call](int, const Matrix& X, const Labels& y) { return call(X, y); });
  }

  /// Times `call(prepared, X, y)`, where `prepare(X, y)` made the first argument off the clock.
  template <class Prepare, class Call>
  void time_with(const std::string& operation, double operations, Prepare prepare, Call call) const {
    using Scalar = typename Matrix::Scalar;
    const std::string name = operation + "/" + shape.name() +
                             (std::is_same_v<Scalar, float> ? "/float" : "/double") +
                             (Matrix::IsRowMajor ? "/row/" : "/column/") + who;
    const double bytes = static_cast<double>(shape.rows * shape.features) * sizeof(Scalar);
    add(name, shape.rows, bytes, operations, [shape = shape, prepare, call](benchmark::State& state) {
      const auto& [X, y] = Data<Matrix>::of(shape);
      auto prepared = prepare(X, y);
      benchmark::DoNotOptimize(&prepared);
      for ([[maybe_unused]] auto iteration : state) {
        const auto result = call(prepared, X, y);
        benchmark::DoNotOptimize(&result);
      }
    });
  }
};

/// Calls `visit(subject)` for each storage order.
template <class Scalar = double, int Dim = Eigen::Dynamic, class Visit>
void in_both_orders(const Shape& shape, const std::string& who, const Visit& visit) {
  visit(Subject<ByRows<Scalar, Dim>>{shape, who});
  visit(Subject<ByColumns<Scalar, Dim>>{shape, who});
}

/// Calls `visit(subject)` for separa in each scalar type and storage order.
template <class Visit>
void in_all_formats(const Shape& shape, const Visit& visit) {
  in_both_orders<double>(shape, "separa", visit);
  in_both_orders<float>(shape, "separa", visit);
}

/// Times `solve(a)` for a positive definite p x p matrix.
template <class Solve>
void time_on_square(const std::string& operation, Index p, const std::string& who, Solve solve) {
  Subject<ByColumns<double>>{{p, p, 1}, who}.time_with(
      operation, 0, [](const auto& X, const Labels&) { return Eigen::MatrixXd(X.transpose() * X); },
      [solve](const Eigen::MatrixXd& a, const auto&...) { return solve(a); });
}

/// Makes a call on `(prepared, X, y)` from `step(prepared, X, i)`, for operations too quick to time singly.
template <class Step>
auto for_each_row(Step step, Index stride = 1) {
  return [step, stride](auto& prepared, const auto& X, const Labels&) {
    for (Index i = 0; i < X.rows(); i += stride) {
      const auto result = step(prepared, X, i);
      benchmark::DoNotOptimize(result);
    }
    return X.rows();
  };
}

/// A source file's `Suite` object names the function that `main` calls to register its benchmarks.
struct Suite {
  explicit Suite(void (*add_all)()) { all().push_back(add_all); }

  static std::vector<void (*)()>& all() {
    static std::vector<void (*)()> suites;
    return suites;
  }
};

}  // namespace bench
