// Fits the scale t and the offsets b under which softmax(t scores + b + log priors) best foretells the labels
// of the left-out rows. It is a logistic regression with K + 1 parameters, solved by Newton's method.
//
// Scores are measured in a typical margin between a row's own class and its nearest rival. In those units t
// has a gamma prior, which keeps it finite where the classes never overlap, and above 0 where a few rows
// happen to show no signal. The offsets have a normal one.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/core/tuning/validation_rows.hpp"
#include "separa/detail/linalg/cholesky.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

struct Calibration {
  double scale = 1;
  Vector offsets{};  ///< For the sample's classes.
  /// The squared errors of the posteriors, summed over rows and classes. Scores that say nothing give
  /// `highest`.
  double brier = highest<double>;

  bool is_valid() const { return brier < highest<double>; }
};

template <class = OnDemand>
class Calibrator {
 public:
  /// It refers to the sample. A row's say is its weight, but no more than the mean one: a row with many
  /// copies is still one piece of evidence.
  /// If the scores will hold the log priors already, t scales those too.
  explicit Calibrator(const ValidationRows& sample, bool adds_priors = true)
      : sample_(sample), adds_priors_(adds_priors), says_(sample.weights), totals_(classes()) {
    divide_by(says_, says_.sum() / static_cast<double>(rows()));
    for (double& say : says_) say = smaller(say, 1.0);
    scale_by(says_, says_.sum() / squared_norm(says_));
    for (Index k = 0; k < classes(); ++k) {
      totals_(k) = 0;
      for (Index i = range(k).first; i < range(k).end(); ++i) totals_(k) += says_(i);
    }
  }

  const Vector& says() const { return says_; }

  /// `scores` is padded to whole panels.
  Calibration operator()(Matrix scores, bool with_offsets) {
    scores_ = std::move(scores);
    const double margin = normalize();
    if (margin == 0) return {};
    Vector point = filled(with_offsets ? 1 + classes() : 1, 0);
    point(0) = start_;
    double loss = evaluate(point);
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      double gain = 0;
      Vector step = newton_step(point, gain);
      if (gain < least_gain) break;
      if (step(0) > 0.9 * point(0)) scale_by(step, 0.9 * point(0) / step(0));
      add_scaled(point, -1, step);
      double next = evaluate(point);
      for (int halving = 0; halving < most_iterations && next > loss; ++halving) {
        scale_by(step, 0.5);
        add_scaled(point, 1, step);
        next = evaluate(point);
      }
      loss = next;
    }
    start_ = point(0);
    return {point(0) / margin, with_offsets ? vector_of({&point(1), classes()}) : filled(classes(), 0),
            brier()};
  }

 private:
  // The prior of t is proportional to t^shape exp(-rate t). The rate is like that many rows that are wrong by
  // a typical margin: left-out rows are not independent, and 20 of them can look convincing by chance.
  static constexpr double scale_shape = 0.5;
  static constexpr double scale_rate = 1.75;
  static constexpr double offset_precision = 0.3;  // About the evidence of one row.
  static constexpr double worst_margin = 5;        // A wild row counts as wrong by this many margins at most.
  static constexpr double farthest_score = 1e6;    // Beyond this many margins, a class is simply out.
  static constexpr double least_gain = 1e-4;       // In log likelihood: a hundredth of a standard error.
  static constexpr int most_iterations = 50;

  Index rows() const { return sample_.rows(); }
  Index classes() const { return size_of(sample_.classes); }
  IndexRange range(Index k) const { return at(sample_.classes, k).rows; }

  /// Measures each row's scores from its best, in the typical margin, which it returns: 0 if there is none.
  /// The mean of roots within each class and the harmonic mean over classes keep wild rows and remote classes
  /// out of it.
  double normalize() {
    if (!kernel::run(kernel::AllFinite<double>{scores_.data(), rows(), classes(), scores_.rows()})) return 0;
    Vector tops = filled(scores_.rows(), 0);
    double inverses = 0;
    for (Index y = 0; y < classes(); ++y) {
      double roots = 0;
      for (Index i = range(y).first; i < range(y).end(); ++i) {
        double rival = -highest<double>;
        for (Index k = 0; k < classes(); ++k) rival = k == y ? rival : larger(rival, scores_(i, k));
        tops(i) = larger(rival, scores_(i, y));
        roots += says_(i) * std::sqrt(std::abs(scores_(i, y) - rival));
      }
      if (roots > least_safe_length * totals_(y)) inverses += square(totals_(y) / roots);
    }
    if (inverses == 0) return 0;
    const double inverse = inverses / static_cast<double>(classes());
    for (Index k = 0; k < classes(); ++k) {
      double* column = &scores_(0, k);
      for (Index i = 0; i < rows(); ++i) column[i] = larger((column[i] - tops(i)) * inverse, -farthest_score);
      for (Index i = range(k).first; i < range(k).end(); ++i) column[i] = larger(column[i], -worst_margin);
    }
    return 1 / inverse;
  }

  /// Sets the posteriors, and returns minus the log posterior of the parameters [t, b].
  double evaluate(const Vector& point) {
    const Index stride = scores_.rows();
    logits_.resize(stride, classes());
    posteriors_.resize(stride, classes());
    Vector sums = filled(stride, 1);
    double loss = scale_rate * point(0) - scale_shape * std::log(point(0));
    for (Index k = 0; k < classes(); ++k) {
      const double offset = point.size() > 1 ? point(1 + k) : 0;
      loss += offset_precision * square(offset) / 2;
      const double log_prior = adds_priors_ ? std::log(totals_(k)) : 0;
      combine(logits_.col(k), point(0), &scores_(0, k), offset + log_prior, sums.data());
    }
    kernel::run(
        kernel::Softmax<double>{logits_.data(), rows(), classes(), stride, posteriors_.data(), sums.data()});
    for (Index y = 0; y < classes(); ++y) {
      for (Index i = range(y).first; i < range(y).end(); ++i)
        loss += says_(i) * (std::log(sums(i)) - logits_(i, y));
    }
    return loss;
  }

  /// The step to subtract, and twice what it is expected to gain.
  Vector newton_step(const Vector& point, double& gain) const {
    const Index size = point.size();
    Matrix gradient = zeros(size, 1);
    Matrix hessian = zeros(size, size);
    Matrix weighted = posteriors_;
    scale_each(weighted, scores_);
    const Vector expected = row_sums(weighted);
    gradient(0) = scale_rate - scale_shape / point(0) + dot({expected.data(), rows()}, says_);
    hessian(0, 0) = scale_shape / square(point(0));
    for (Index k = 0; k < classes(); ++k) {
      const double* scores = &scores_(0, k);
      const double* posteriors = &posteriors_(0, k);
      double cross = 0;
      double variance = 0;
      for (Index i = 0; i < rows(); ++i) {
        const double deviation = scores[i] - expected(i);
        const double term = says_(i) * posteriors[i] * deviation;
        cross += term;
        variance += term * deviation;
      }
      hessian(0, 0) += variance;
      gradient(0) -= dot({scores + range(k).first, range(k).count}, {&says_(range(k).first), range(k).count});
      if (size == 1) continue;
      const double mass = dot({posteriors, rows()}, says_);
      gradient(1 + k) = mass - totals_(k) + offset_precision * point(1 + k);
      hessian(1 + k, 0) = cross;
      hessian(1 + k, 1 + k) = mass + offset_precision;
    }
    if (size > 1) {
      const Matrix roots =
          scale_rows(matrix_of(view(posteriors_).middle_rows(0, rows())), square_roots(says_));
      rank_update(&hessian(1, 1), size, view(roots).transposed(), -1);
    }
    if (!inverse_cholesky(hessian)) return filled(size, 0);
    const Matrix whitened = inner(hessian, gradient);
    gain = squared_norm(whitened);
    return vector_of(multiply(hessian, whitened));
  }

  double brier() const {
    double sum = 0;
    for (Index k = 0; k < classes(); ++k) {
      sum += weighted_squares({&posteriors_(0, k), rows()}, says_) + totals_(k) -
             2 * dot({&posteriors_(range(k).first, k), range(k).count},
                     {&says_(range(k).first), range(k).count});
    }
    return sum;
  }

  const ValidationRows& sample_;
  bool adds_priors_;
  Vector says_;    // They sum to the effective number of rows.
  Vector totals_;  // Of each class, which serve as its prior.
  Matrix scores_;
  Matrix logits_;
  Matrix posteriors_;
  double start_ = 2;  // The latest t, which is near the next.
};

}  // namespace separa::detail
