// The choices that shape an estimate.
#pragma once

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

/// Replaces a covariance C by (1 - a) C + a D, where D is the diagonal of the pooled covariance. That does
/// not depend on the features' units. An amount that is named, or named by its formula, gives the plain
/// Gaussian rule.
class Shrinkage {
 public:
  enum class Method { automatic, fixed, ledoit_wolf, oas };

  /// A number stands for `fixed(amount)`.
  template <class Number, detail::IfNumber<Number> = 0>
  Shrinkage(Number amount) : Shrinkage(fixed(static_cast<double>(amount))) {}

  /// None from 10 p degrees of freedom up, or with four features or fewer unless C is singular. Below that,
  /// the fit leaves out its own rows to choose the amount and to calibrate the posteriors.
  static Shrinkage automatic() { return {Method::automatic, 0}; }
  /// With too few rows, this gives the pseudo-inverse on standardized features.
  static Shrinkage none() { return fixed(0); }
  /// An amount of 1 gives diagonal LDA, in QDA too.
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

  /// Chosen together with automatic shrinkage, if a class has under 10 p degrees of freedom. Otherwise it is
  /// a_k = p / (n_k - 1 + p) where a class is singular, and a share of that under 3 p.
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
  /// By default the classes are shrunk when there are few rows for the features. Set it to choose the amount.
  Shrinkage shrinkage = Shrinkage::automatic();
  Divisor divisor = Divisor::unbiased;
};

}  // namespace separa
