// Memory: what the largest fits take, and how quickly the impossible ones are refused. Linux only.
#include <sys/resource.h>

#include <ctime>
#include <fstream>

#include "separa/lda.hpp"
#include "separa/pca.hpp"
#include "separa/pipeline.hpp"
#include "separa/qda.hpp"
#include "separa/sparse.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace {

using Eigen::Index;
using Eigen::MatrixXd;

/// A line of /proc/self/status, in bytes.
double memory(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == field + ":") status >> kibibytes;
  }
  REQUIRE(kibibytes > 0);
  return 1024 * kibibytes;
}

/// Caps the address space at 2 GB while it lives.
class Cap {
 public:
  Cap() {
    REQUIRE(getrlimit(RLIMIT_AS, &before_) == 0);
    const rlimit capped{2'000'000'000, before_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &capped) == 0);
  }
  Cap(const Cap&) = delete;
  Cap& operator=(const Cap&) = delete;
  ~Cap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

std::vector<int> labels(Index rows, int classes) {
  std::vector<int> y(static_cast<std::size_t>(rows));
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = static_cast<int>(i) % classes;
  return y;
}

/// The process's peak so far, input included, must stay under four times the input.
template <class Scalar>
void check_wide_fits() {
  separa::MatrixOf<Scalar> X(200, 200'000);
  for (Index first = 0; first < X.cols(); first += 1000) {
    X.middleCols(first, 1000) =
        support::uniform_matrix(200, 1000, static_cast<unsigned>(first)).cast<Scalar>();
  }
  const std::vector<int> y = labels(200, 4);
  const std::vector<int> first(y.begin(), y.begin() + 4);
  const double input = static_cast<double>(X.size()) * sizeof(Scalar);
  CHECK(separa::fit_pca(X).components().cols() == 199);
  CHECK(memory("VmHWM") / input < 4);
  CHECK(separa::fit_lda(X, y).predict(X.topRows(4)) == first);
  CHECK(memory("VmHWM") / input < 4);
  CHECK(separa::fit_qda(X, y).predict(X.topRows(4)) == first);
  CHECK(memory("VmHWM") / input < 4);
}

TEST_CASE("a few components of a sparse matrix take under 1.5 times its size beside it") {
  constexpr int rows = 60'000;
  constexpr int columns = 6000;
  constexpr int step = 20;
  Eigen::SparseMatrix<float> X(rows, columns);
  X.reserve(rows / step * columns);
  for (int j = 0; j < columns; ++j) {
    X.startVec(j);
    for (int i = j % step; i < rows; i += step) X.insertBack(i, j) = static_cast<float>(1 + j % step);
  }
  X.finalize();
  const double input = static_cast<double>(X.nonZeros()) * (sizeof(float) + sizeof(int));
  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the peak.
  const double before = memory("VmRSS");
  CHECK(separa::fit_pca(X, separa::PcaOptions{5}).components().cols() == 5);
  CHECK((memory("VmHWM") - before) / input < 1.5);
}

TEST_CASE("a kernel discriminant never holds all of its mapped rows") {
  const MatrixXd X = support::uniform_matrix(60'000, 8, 3);
  const std::vector<int> y = labels(X.rows(), 2);
  std::ofstream("/proc/self/clear_refs") << "5";
  const double before = memory("VmRSS");
  const auto model = separa::fit_pipeline(X, y, separa::KernelOptions{128}, separa::LdaOptions{});
  CHECK(model.predict(X).size() == y.size());
  const double mapped = static_cast<double>(X.rows() * model.classifier().features()) * sizeof(double);
  CHECK((memory("VmHWM") - before) / mapped < 0.25);
}

TEST_CASE("200 rows of 200,000 features are fitted in under four times their size") {
  check_wide_fits<float>();  // The smaller input first, since the peak never falls.
  check_wide_fits<double>();
}

TEST_CASE("requests that cannot fit are refused at once, with their size and a remedy") {
  const MatrixXd tall = support::uniform_matrix(200'000, 160, 1);
  const Eigen::VectorXd target = tall.col(0);
  const MatrixXd some = tall.topRows(50'000);
  const Eigen::VectorXd some_targets = target.head(50'000);
  const MatrixXd few = tall.topRows(8000);
  const MatrixXd wide = support::uniform_matrix(6, 100'000, 2);
  const auto lda = separa::fit_lda(wide, labels(6, 2));
  const auto qda = separa::fit_qda(wide, labels(6, 2));
  const float cell = 1;  // Repeated by strides of 0 into a matrix that takes no memory.
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  const Eigen::Map<const Eigen::MatrixXf, 0, Strides> huge(&cell, 100'000, 100'000, Strides(0, 0));

  const Cap cap;
  const std::clock_t start = std::clock();
  CHECK_REFUSED(separa::Moments(1'000'000), too_large, "1000000 x 1000000", "GiB", "fit from the rows");
  CHECK_REFUSED(separa::PooledMoments<int>(1'000'000), too_large, "1000000 x 1000000", "fit from the rows");
  CHECK_REFUSED(separa::ClassMoments<int>(1'000'000), too_large, "1000000 x 1000000", "fit from the rows");
  CHECK_REFUSED(separa::Moments(Index{1} << 40), too_large, "GiB");
  CHECK_REFUSED(separa::fit_qda(tall, target), too_large, "classes", "continuous target");
  CHECK_REFUSED(separa::fit_lda(tall, target), too_large, "classes", "continuous target");
  CHECK_REFUSED(separa::fit_qda(some, some_targets), too_large, "160 x 160", "GiB", "continuous target");
  CHECK_REFUSED(separa::fit_lda(some, some_targets), too_few_rows, "50000 class means", "continuous target");
  CHECK_REFUSED(separa::fit_qda(few, labels(8000, 7000)), too_large, "7000 classes", "160 x 160",
                "continuous target");
  CHECK_REFUSED(separa::ClassMoments<double>(160).add(some, some_targets), too_large, "GiB",
                "continuous target");
  CHECK_REFUSED(separa::fit_pca(huge), too_large, "100000 x 100000", "a few components");
  CHECK_REFUSED(separa::fit_lda(huge, labels(100'000, 2)), too_large, "100000 x 100000");
  CHECK_REFUSED(lda.covariance(), too_large, "100000 x 100000", "coefficients");
  CHECK_REFUSED(qda.boundary(0, 1), too_large, "100000 x 100000", "decision_function");
  CHECK(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC < 1);
}

}  // namespace
