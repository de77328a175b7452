// Runs the checks in an order in which one departure is not found again as another.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/modules/checks/classes.hpp"
#include "separa/detail/modules/checks/features.hpp"
#include "separa/detail/modules/outliers/outlyingness.hpp"

namespace separa::detail {

/// The model whose assumptions are checked.
enum class Assumed { lda, qda, mda, kernel };

/// Whom each kind of finding concerns.
struct Evidence {
  std::vector<Index> grouped, unlike, binary, zero_inflated, skewed, heavy, outliers, collinear, leaking;
  bool few_rows = false;
  std::vector<Index> small_classes;  ///< For QDA, those with few rows.
  Index varying = 0;                 ///< How many features vary.
};

/// Whether the default fit would regularize a covariance with these degrees of freedom.
inline bool are_few(double freedom, Index features) {
  return few_rows_share(freedom, features) > 0 || (features > 1 && freedom < static_cast<double>(features));
}

template <class = OnDemand>
class Examination {
 public:
  /// `ratios` is each row's outlyingness.
  template <class T>
  Examination(const Sample<T>& sample, const Vector& counts, Vector ratios, Assumed model)
      : model_(model), counts_(counts), ratios_(std::move(ratios)) {
    const Vector weights = at_most(ratios_, 1);
    const Sample<T> sound{sample.X, sample.codes, weights.data()};
    sound_ = class_weights(sound, counts.size());
    survey_ = survey_of(sound, sound_);
    for (Index k = 0; k < counts.size() && !whole_; ++k) {
      if (has_many_outliers(k)) whole_ = survey_of(sample, counts);
    }
  }

  Evidence run() && {
    found_.leaking = leaking_features(whole_ ? *whole_ : survey_);
    for (const Index j : found_.leaking) survey_.X.col(j).setZero();  // The other checks ignore a constant.
    if (model_ != Assumed::kernel) {
      examine_features();
      examine_classes();
      if (model_ != Assumed::qda) found_.unlike = unlike_classes(survey_);
      found_.collinear = collinear_features(survey_);
      count_rows();
    }
    // A long tail has a finding of its own, and explains the rows within twice the cutoff.
    const double limit = found_.skewed.empty() && found_.zero_inflated.empty() ? 1 : 4;
    for (Index i = 0; i < ratios_.size(); ++i) {
      if (ratios_(i) > limit) found_.outliers.push_back(i);
    }
    return std::move(found_);
  }

 private:
  /// Outliers that are this share of a class may also be a group of their own.
  static constexpr double many_outliers = 0.1;
  /// A smaller class can hold neither two subclasses nor a tail.
  static constexpr Index least_examined_rows = 10;

  bool has_many_outliers(Index k) const { return sound_(k) <= (1 - many_outliers) * counts_(k); }

  void examine_features() {
    for (Index j = 0; j < survey_.X.cols(); ++j) {
      const Profile profile = profile_of(survey_, j);
      if (profile == Profile::constant) continue;
      ++found_.varying;
      if (profile == Profile::regular) regular_.push_back(j);
      if (profile == Profile::binary) found_.binary.push_back(j);
      if (profile == Profile::skewed) found_.skewed.push_back(j);
      (profile == Profile::zero_inflated ? found_.zero_inflated : unspiked_).push_back(j);
    }
  }

  void examine_classes() {
    const Index classes = size_of(survey_.groups);
    for (const Survey::Group& group : survey_.groups) {
      if (group.count < least_examined_rows) continue;
      WhitenedRows whitened = whitened_class(survey_, group, unspiked_);
      if (model_ != Assumed::mda && (has_groups(whitened, classes) || outliers_form_a_group(group.code))) {
        found_.grouped.push_back(group.code);
        continue;
      }
      if (regular_ != unspiked_) whitened = whitened_class(survey_, group, regular_);
      if (has_heavy_tails(whitened, classes)) found_.heavy.push_back(group.code);
    }
  }

  bool outliers_form_a_group(Index k) const {
    if (!has_many_outliers(k)) return false;
    return std::any_of(whole_->groups.begin(), whole_->groups.end(), [&](const Survey::Group& group) {
      return group.code == k &&
             has_groups(whitened_class(*whole_, group, unspiked_), size_of(whole_->groups));
    });
  }

  void count_rows() {
    found_.few_rows = are_few(counts_.sum() - static_cast<double>(counts_.size()), found_.varying);
    for (Index k = 0; k < counts_.size() && model_ == Assumed::qda && !found_.few_rows; ++k) {
      if (are_few(counts_(k) - 1, found_.varying)) found_.small_classes.push_back(k);
    }
  }

  Assumed model_;
  Vector counts_;
  Vector ratios_;
  Vector sound_;                 // How many rows of each class are not outliers.
  Survey survey_;                // Of those.
  std::optional<Survey> whole_;  // With the outliers, if they are many.
  std::vector<Index> regular_;   // The features with no finding of their own.
  std::vector<Index> unspiked_;  // Those without a spike at 0, which would pass for a group.
  Evidence found_;
};

template <class T>
Evidence gather_evidence(const Sample<T>& sample, Index classes, Assumed model) {
  require_data(sample.X);
  require_finite(sample.X);
  const Vector counts = class_weights(sample, classes);
  const OutlierRule rule{smaller(OutlierRule().chance, false_alarm / counts.sum())};
  return Examination<>(sample, counts, outlyingness(sample, classes, rule), model).run();
}

}  // namespace separa::detail
