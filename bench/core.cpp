// The scatter and eigen core beside BLAS and LAPACK, and the moments' streaming operations.
#include <cblas.h>
#include <lapacke.h>

#include <stdexcept>

#include "harness.hpp"
#include "separa/class_moments.hpp"
#include "separa/detail/linalg/eigen.hpp"

namespace bench::core {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr auto scatter = [](const auto& X, const Labels&) {
  separa::Moments moments(X.cols());
  moments.add(X);
  return moments;
};

/// Adds the rows in batches of at most this many.
template <class Moments>
auto labeled_scatter(Index batch) {
  return [batch](const auto& X, const Labels& y) {
    Moments moments(X.cols());
    for (Index first = 0; first < X.rows(); first += batch) {
      const Index count = std::min(batch, X.rows() - first);
      moments.add(X.middleRows(first, count), Eigen::Map<const Eigen::VectorXi>(y.data() + first, count));
    }
    return moments;
  };
}

/// Not centered, so it does less than ours.
template <class Matrix>
MatrixXd dsyrk(const Matrix& X) {
  const auto n = static_cast<int>(X.rows());
  const auto p = static_cast<int>(X.cols());
  MatrixXd result(p, p);
  cblas_dsyrk(CblasColMajor, CblasLower, Matrix::IsRowMajor ? CblasNoTrans : CblasTrans, p, n, 1, X.data(),
              static_cast<int>(X.outerStride()), 0, result.data(), p);
  return result;
}

void add_scatter() {
  for (const Shape shape : {tiny, thin, small, tall, broad, images}) {
    in_all_formats(shape, [&](const auto& subject) {
      subject.time("scatter", shape.scatter(), scatter);
      subject.time("pooled_scatter", shape.scatter(),
                   labeled_scatter<separa::PooledMoments<int>>(shape.rows));
      subject.time("class_scatter", shape.scatter(), labeled_scatter<separa::ClassMoments<int>>(shape.rows));
    });
    in_both_orders(shape, "dsyrk", [&](const auto& subject) {
      subject.time("scatter", shape.scatter(), [](const auto& X, const Labels&) { return dsyrk(X); });
    });
  }
}

void add_paths() {
  using separa::kernel::Path;
  const Path usual = separa::kernel::active_path();
  for (const Shape shape : {thin, tall, broad, fewer_images}) {
    for (const Path path : {Path::avx512, Path::avx2, Path::baseline}) {
      if (!is_available(path)) continue;
      in_both_orders(shape, name(path), [&](const auto& subject) {
        subject.time("forced_scatter", shape.scatter(), [=](const auto& X, const Labels& y) {
          force_path(path);
          auto moments = scatter(X, y);
          force_path(usual);
          return moments;
        });
      });
    }
  }
}

void add_streams() {
  for (const Shape shape : {thin, tall, broad}) {
    in_both_orders(shape, "batches", [&](const auto& subject) {
      subject.time("scatter", shape.scatter(), [](const auto& X, const Labels&) {
        separa::Moments moments(X.cols());
        for (Index first = 0; first < X.rows(); first += 1000) moments.add(X.middleRows(first, 1000));
        return moments;
      });
      subject.time("pooled_scatter", shape.scatter(), labeled_scatter<separa::PooledMoments<int>>(1000));
      subject.time("class_scatter", shape.scatter(), labeled_scatter<separa::ClassMoments<int>>(1000));
    });
  }

  const auto by_class = labeled_scatter<separa::ClassMoments<int>>(stream.rows);
  in_all_formats(stream, [&](const auto& subject) {
    subject.time_with("add_one_labeled", stream.scatter(), by_class,
                      [](auto& moments, const auto& X, const Labels& y) {
                        for (Index i = 0; i < X.rows(); ++i)
                          moments.add_one(X.row(i), y[static_cast<std::size_t>(i)]);
                        return &moments;
                      });
  });
  const Subject<ByRows<double>> subject{stream};
  subject.time_with("merge", 0, by_class,
                    [](const auto& moments, const auto&...) { return moments + moments; });
  subject.time_with("forget", 0, by_class,
                    [](auto& moments, const auto&...) { return &(moments *= 1 - 1e-9); });
}

void require_success(lapack_int status) {
  if (status != 0) throw std::runtime_error("LAPACK failed with status " + std::to_string(status));
}

separa::detail::Spectrum dsyevd(MatrixXd a) {
  const auto n = static_cast<int>(a.rows());
  VectorXd values(n);
  require_success(LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, a.data(), n, values.data()));
  return {std::move(values), std::move(a)};
}

separa::detail::Spectrum dsyevr(MatrixXd a, int count) {
  const auto n = static_cast<int>(a.rows());
  separa::detail::Spectrum result{VectorXd(n), MatrixXd(n, count)};
  Eigen::VectorXi support(2 * count);
  int found = 0;
  require_success(LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, a.data(), n, 0, 0, n - count + 1, n, 0,
                                 &found, result.values.data(), result.vectors.data(), n, support.data()));
  return result;
}

void add_eigenproblems() {
  for (const Index p : eigen_sizes) {
    time_on_square("eigen_all", p, "separa",
                   [p](const MatrixXd& a) { return separa::detail::symmetric_eigen(a, p); });
    time_on_square("eigen_all", p, "dsyevd", dsyevd);
  }
  time_on_square("eigen_10", 784, "separa",
                 [](const MatrixXd& a) { return separa::detail::symmetric_eigen(a, 10); });
  time_on_square("eigen_10", 784, "dsyevr", [](const MatrixXd& a) { return dsyevr(a, 10); });
}

const Suite suite([] {
  LAPACKE_set_nancheck(0);
  openblas_set_num_threads(1);
  benchmark::AddCustomContext("BLAS", openblas_get_config());
  add_scatter();
  add_paths();
  add_streams();
  add_eigenproblems();
});

}  // namespace bench::core
