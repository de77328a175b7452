// A C interface through which Python times separa's public calls on its own arrays. bridge.py mirrors it.
// Defining SEPARA_BRIDGE_LEAN leaves out float and MDA, for a quicker rebuild while tuning.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "bridge.hpp"
#include "separa/lda.hpp"
#include "separa/mda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"

namespace bridge {

/// MDA takes exactly this many steps of EM, from one start.
constexpr int mixture_steps = 20;

struct Request {
  const char* model;  ///< "pca", "lda", "qda" or "mda".
  Array rows;
  const int* labels;
  const char* const* names;  ///< If given, row i has the string label names[labels[i]].
  const double* weights;     ///< May be null.
  std::int64_t components;   ///< For MDA, the subclasses of each class. 0 is the default.
  std::int64_t maximum_likelihood, unshrunk;
};

/// A fitted model of any type. Each call makes its result, and returns it as doubles only if `keep` is set.
struct Subject {
  std::function<void()> refit;
  std::function<Eigen::MatrixXd(const std::string& method, const Array& rows, bool keep)> call;
};

namespace {

template <class Scalar>
Eigen::MatrixXd call(const separa::Pca<Scalar>& pca, const std::string& method, const Array& rows,
                     bool keep) {
  if (method == "variances") return deliver(pca.variances(), keep);
  if (method == "transform") return deliver(pca.transform(matrix_of<Scalar>(rows)), keep);
  throw std::invalid_argument("PCA has no method " + method);
}

/// Predictions are kept as class indices.
template <class Scalar, class Label, class Model>
Eigen::MatrixXd call(const separa::Classifier<Scalar, Label, Eigen::Dynamic, Model>& model,
                     const std::string& method, const Array& rows, bool keep) {
  if (method == "predict_proba") return deliver(model.predict_proba(matrix_of<Scalar>(rows)), keep);
  if (method != "predict") throw std::invalid_argument("the classifier has no method " + method);
  const std::vector<Label> labels = model.predict(matrix_of<Scalar>(rows));
  escape(labels);
  if (!keep) return {};
  const auto& classes = model.classes();
  Eigen::MatrixXd indices(rows.rows, 1);
  std::transform(labels.begin(), labels.end(), indices.data(), [&](const Label& label) {
    return static_cast<double>(std::lower_bound(classes.begin(), classes.end(), label) - classes.begin());
  });
  return indices;
}

template <class Scalar, class Label>
Eigen::MatrixXd call(const separa::Lda<Scalar, Label>& lda, const std::string& method, const Array& rows,
                     bool keep) {
  if (method == "transform") return deliver(lda.transform(matrix_of<Scalar>(rows)), keep);
  return call<Scalar, Label, separa::Lda<Scalar, Label>>(lda, method, rows, keep);
}

template <class Fit>
Subject subject_of(Fit fit) {
  auto model = fit();
  return {[fit = std::move(fit)] { escape(fit()); },
          [model = std::move(model)](const std::string& method, const Array& rows, bool keep) {
            return call(model, method, rows, keep);
          }};
}

/// `fit` takes the weights, or nothing where the request has none.
template <class Fit>
Subject weighted_subject_of(const Request& request, Fit fit) {
  return subject_of([fit = std::move(fit), weights = request.weights, count = request.rows.rows] {
    return weights != nullptr ? fit(Eigen::Map<const Eigen::VectorXd>(weights, count)) : fit();
  });
}

template <class Options>
Options classifier_options(const Request& request) {
  Options options;
  if (request.maximum_likelihood != 0) options.divisor = separa::Divisor::maximum_likelihood;
  if (request.unshrunk == 0) return options;
  options.shrinkage = separa::Shrinkage::none();
  if constexpr (std::is_same_v<Options, separa::QdaOptions>) options.pooling = separa::Pooling::none();
  return options;
}

template <class Rows, class Labels>
Subject fit_classifier(const Request& request, const Rows& X, const Labels& y) {
  const std::string model = request.model;
  if (model == "lda") {
    return weighted_subject_of(
        request, [X, y, options = classifier_options<separa::LdaOptions>(request)](const auto&... w) {
          return separa::fit_lda(X, y, w..., options);
        });
  }
  if (model == "qda") {
    return weighted_subject_of(
        request, [X, y, options = classifier_options<separa::QdaOptions>(request)](const auto&... w) {
          return separa::fit_qda(X, y, w..., options);
        });
  }
#ifndef SEPARA_BRIDGE_LEAN
  if constexpr (std::is_same_v<separa::detail::LabelOf<Labels>, int>) {
    separa::MdaOptions options;
    options.subclasses = request.components;
    options.starts = 1;
    options.max_iterations = mixture_steps;
    options.tolerance = 0;
    if (model == "mda") return subject_of([X, y, options] { return separa::fit_mda(X, y, options); });
  }
#endif
  throw std::invalid_argument("this build of the bridge has no model " + model);
}

template <class Scalar>
Subject fit(const Request& request) {
  const auto X = matrix_of<Scalar>(request.rows);
  if (request.model == std::string("pca")) {
    separa::PcaOptions options;
    if (request.components > 0) options.components = request.components;
    return weighted_subject_of(request,
                               [X, options](const auto&... w) { return separa::fit_pca(X, w..., options); });
  }
  const Eigen::Map<const Eigen::VectorXi> y(request.labels, X.rows());
  if (request.names == nullptr) return fit_classifier(request, X, y);
  std::vector<std::string> names;
  for (const int label : y) names.emplace_back(request.names[label]);
  return fit_classifier(request, X, names);
}

/// The best time of at least `runs` calls, and of as many more as fit in `seconds`.
double best_time(const std::function<void()>& work, std::int64_t runs, double seconds) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::max();
  for (double spent = 0; runs > 0 || spent < seconds; --runs) {
    const auto start = Clock::now();
    work();
    const double time = std::chrono::duration<double>(Clock::now() - start).count();
    best = std::min(best, time);
    spent += time;
  }
  return best;
}

using Receiver = void (*)(const double* column_major, std::int64_t rows, std::int64_t columns);

/// Returns null, or the message of what `work` threw.
template <class Work>
const char* guarded(const Work& work) {
  static std::string message;
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* bridge_compiler() {
#ifdef __clang__
  return __VERSION__;
#else
  return "GCC " __VERSION__;
#endif
}

int bridge_mixture_steps() { return mixture_steps; }

const char* bridge_active_path() { return separa::kernel::name(separa::kernel::active_path()); }

const char* bridge_force_path(const char* name) {
  using separa::kernel::Path;
  for (const Path path : {Path::avx512, Path::avx2, Path::baseline, Path::portable}) {
    if (separa::kernel::name(path) == std::string(name) && separa::kernel::force_path(path)) return nullptr;
  }
  return "this processor or build lacks that kernel path";
}

/// The request's arrays must outlive the subject.
const char* bridge_fit(const Request* request, Subject** subject) {
  return guarded([&] {
#ifdef SEPARA_BRIDGE_LEAN
    if (request->rows.is_float != 0) throw std::invalid_argument("this build of the bridge has no float");
    *subject = new Subject(fit<double>(*request));
#else
    *subject = new Subject(request->rows.is_float != 0 ? fit<float>(*request) : fit<double>(*request));
#endif
  });
}

void bridge_free(const Subject* subject) { delete subject; }

const char* bridge_call(const Subject* subject, const char* method, const Array* rows, Receiver receive) {
  return guarded([&] {
    const Eigen::MatrixXd result = subject->call(method, *rows, true);
    receive(result.data(), result.rows(), result.cols());
  });
}

/// Times a job of a job_*.cpp file, and then hands over its answer.
const char* bridge_job(const char* name, const Array* arrays, std::int64_t count, std::int64_t runs,
                       double seconds, double* best, Receiver receive) {
  return guarded([&] {
    const auto job = jobs().find(name);
    if (job == jobs().end()) throw std::invalid_argument(std::string("the bridge has no job ") + name);
    const Arrays arguments(arrays, arrays + count);
    *best = best_time([&] { job->second(arguments, false); }, runs, seconds);
    const Eigen::MatrixXd result = job->second(arguments, true);
    receive(result.data(), result.rows(), result.cols());
  });
}

/// The method "fit" repeats the subject's own fit, and ignores `rows`.
const char* bridge_time(const Subject* subject, const char* method, const Array* rows, std::int64_t runs,
                        double seconds, double* best) {
  return guarded([&, name = std::string(method)] {
    *best = name == "fit" ? best_time(subject->refit, runs, seconds)
                          : best_time([&] { subject->call(name, *rows, false); }, runs, seconds);
  });
}
}
#pragma GCC visibility pop

}  // namespace bridge
