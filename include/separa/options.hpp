// The choices that shape an estimate.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>
#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"

namespace separa {

/// What a scatter matrix is divided by to give a covariance.
enum class Divisor {
  unbiased,           ///< n - 1, n - K and n_k - 1, as in R and MATLAB.
  maximum_likelihood  ///< n and n_k.
};

namespace detail {

template <class T>
using IfNumber = std::enable_if_t<std::is_arithmetic_v<T> && !std::is_same_v<T, bool>, int>;

inline double checked_share(double amount, const char* what) {
  if (!is_finite(amount) || amount < 0 || amount > 1) {
    fail(ErrorCode::invalid_option, what, " must be between 0 and 1, not ", amount);
  }
  return amount;
}

}  // namespace detail

/// Replaces a covariance C by (1 - a) C + a diag(C), which does not depend on the features' units.
class Shrinkage {
 public:
  enum class Method { automatic, fixed, ledoit_wolf, oas };

  /// A number stands for `fixed(amount)`.
  template <class Number, detail::IfNumber<Number> = 0>
  Shrinkage(Number amount) : Shrinkage(fixed(static_cast<double>(amount))) {}

  /// None from 3 p degrees of freedom up. Below that it fades in, to reach Ledoit-Wolf's amount (OAS's from
  /// moments) at 2 p. With four features or fewer, it acts only where C is singular.
  static Shrinkage automatic() { return {Method::automatic, 0}; }
  /// With too few rows, this gives the pseudo-inverse on standardized features.
  static Shrinkage none() { return fixed(0); }
  /// An amount of 1 gives diagonal LDA, or Gaussian naive Bayes in QDA.
  static Shrinkage fixed(double amount) {
    return {Method::fixed, detail::checked_share(amount, "shrinkage")};
  }
  /// Estimates the amount with no assumption about the distribution. It needs the rows.
  static Shrinkage ledoit_wolf() { return {Method::ledoit_wolf, 0}; }
  /// Oracle approximating shrinkage: estimates the amount, assuming Gaussian classes.
  static Shrinkage oas() { return {Method::oas, 0}; }

  Method method() const { return method_; }
  double amount() const { return amount_; }  ///< Of `fixed`.

 private:
  Shrinkage(Method method, double amount) : method_(method), amount_(amount) {}

  Method method_;
  double amount_;
};

/// Replaces QDA's class covariance C_k by (1 - a) C_k + a C, where C is the pooled covariance.
class Pooling {
 public:
  enum class Method { automatic, fixed };

  /// A number stands for `fixed(amount)`.
  template <class Number, detail::IfNumber<Number> = 0>
  Pooling(Number amount) : Pooling(fixed(static_cast<double>(amount))) {}

  /// a_k = p / (n_k - 1 + p) if a class is singular, and otherwise a share of that which fades as automatic
  /// shrinkage does. A feature that is constant in a class takes the whole pooled variance there.
  static Pooling automatic() { return {Method::automatic, 0}; }
  /// A singular class is then an error.
  static Pooling none() { return fixed(0); }
  /// An amount of 1 gives LDA.
  static Pooling fixed(double amount) { return {Method::fixed, detail::checked_share(amount, "pooling")}; }

  Method method() const { return method_; }
  double amount() const { return amount_; }  ///< Of `fixed`.

 private:
  Pooling(Method method, double amount) : method_(method), amount_(amount) {}

  Method method_;
  double amount_;
};

struct PcaOptions {
  /// How many to keep. By default, all that stand above rounding. Fewer can be much faster to find.
  std::optional<Index> components{};
  /// In place of `components`: keeps the fewest that explain this share of the variance. 1 gives the rank.
  std::optional<double> variance_fraction{};
  /// Divides each feature by its standard deviation. Use it when the features have different units.
  bool standardize = false;
  /// Scales the scores to variance 1, for methods that assume it.
  bool whiten = false;
  /// Turn it off to decompose the second moments about 0, as a plain SVD does.
  bool center = true;
  Divisor divisor = Divisor::unbiased;
};

/// For LDA and for Fisher's discriminant.
struct LdaOptions {
  /// In class order. Give them when the classes' shares in use differ from those in training.
  std::vector<double> priors{};
  /// By default C is shrunk when there are few rows for the features. Set it to choose the amount.
  Shrinkage shrinkage = Shrinkage::automatic();
  /// Projects and classifies in this many directions. Fewer can predict better when there are many classes.
  std::optional<Index> components{};
  Divisor divisor = Divisor::unbiased;
};

struct QdaOptions {
  /// In class order. Give them when the classes' shares in use differ from those in training.
  std::vector<double> priors{};
  /// By default small classes are pooled towards LDA. Set it to choose the amount.
  Pooling pooling = Pooling::automatic();
  /// Shrink towards naive Bayes when there are few rows for the features.
  Shrinkage shrinkage = Shrinkage::automatic();
  Divisor divisor = Divisor::unbiased;
};

struct SelectionOptions {
  /// The most features to select. By default there is no limit, unless the features number over half of the
  /// n - K degrees of freedom. Some then always pass the test by chance, and the limit is (n - K) / 4.
  std::optional<Index> max_features{};
  /// Turn it off for forward selection, in which no feature leaves.
  bool stepwise = true;
  /// A feature enters if its p-value is at most this. Lower it for fewer features; 1 lets any in.
  double enter = 0.15;
  /// A feature leaves if its p-value rises above this.
  double stay = 0.15;
};

/// For the fits to `with_missing(X, options)`.
struct MissingOptions {
  /// The most steps of EM. It needs more the more is missing.
  Index max_iterations = 1000;
  /// EM stops when a step moves no mean or covariance by more than this, in standard deviations.
  double tolerance = 1e-8;
};

/// One number for every class, or one for each class in order. Empty leaves the choice to the data.
struct SubclassCounts {
  SubclassCounts() = default;
  SubclassCounts(Index all) : counts{all} {}
  SubclassCounts(std::initializer_list<Index> each) : counts(each) {}
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  SubclassCounts(const std::vector<Integer>& each) : counts(each.begin(), each.end()) {}

  std::vector<Index> counts;
};

struct MdaOptions {
  /// In class order. Give them when the classes' shares in use differ from those in training.
  std::vector<double> priors{};
  /// `3`, or `{1, 2}`. By default BIC chooses. A class gets at most one subclass for every two of its rows.
  SubclassCounts subclasses{};
  /// Of the covariance within subclasses.
  Shrinkage shrinkage = Shrinkage::automatic();
  /// Chooses the starts. It draws the same numbers on every platform.
  std::uint64_t seed = 0;
  /// How many k-means starts compete. More find a better optimum, at a cost in proportion.
  Index starts = 8;
  /// The most steps of EM from the winning start.
  Index max_iterations = 100;
  /// EM stops when a step gains less log-likelihood than this for each row.
  double tolerance = 1e-5;
  /// The most subclasses that BIC may give a class.
  Index max_subclasses = 8;
  Divisor divisor = Divisor::unbiased;
};

}  // namespace separa
