// Runs the checks in an order in which one departure is not found again as another.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/modules/checks/classes.hpp"
#include "separa/detail/modules/checks/replicates.hpp"
#include "separa/detail/modules/outliers/outlyingness.hpp"

namespace separa::detail {

/// The model whose assumptions are checked.
enum class Assumed { lda, qda, mda, kernel, pca };

/// Whom each kind of finding concerns.
struct Evidence {
  std::vector<Index> grouped, unlike, binary, heavy, outliers, collinear, leaking;
  std::map<Finding::Transform, std::vector<Index>> zero_inflated, skewed;  ///< By what mends them.
  bool few_rows = false;
  std::vector<Index> small_classes;  ///< For QDA, those with few rows.
  Index varying = 0;                 ///< How many features vary.
};

/// Whether a covariance with these degrees of freedom fits its own rows much better than new ones: under 3 a
/// feature or, in a few features, under 1.
inline bool are_few(double freedom, Index features) {
  return few_rows_share(freedom, features) > 0 || (features > 1 && freedom < static_cast<double>(features));
}

inline std::vector<Index> rows_over_cutoff(const Vector& ratios) {
  std::vector<Index> rows;
  for (Index i = 0; i < ratios.size(); ++i) {
    if (ratios(i) > 1) rows.push_back(i);
  }
  return rows;
}

template <class T>
Vector least_values(View<T> X) {
  Vector least = filled(X.cols, highest<double>);
  for (Index i = 0; i < X.rows; ++i) {
    for (Index j = 0; j < X.cols; ++j) least(j) = smaller(least(j), static_cast<double>(X(i, j)));
  }
  return least;
}

template <class = OnDemand>
class Examination {
 public:
  /// `ratios` is each row's outlyingness. `subjects` has a code for each row, or is null.
  template <class T>
  Examination(const Sample<T>& sample, const Vector& counts, Vector ratios, const std::uint32_t* subjects,
              Assumed model)
      : model_(model),
        counts_(counts),
        ratios_(std::move(ratios)),
        subjects_(subjects),
        least_(least_values(sample.X)) {
    const Vector weights = at_most(ratios_, 1);
    const Sample<T> sound{sample.X, sample.codes, weights.data()};
    sound_ = class_weights(sound, counts.size());
    survey_ = survey_of(sound, sound_);
    for (Index k = 0; k < counts.size() && !whole_; ++k) {
      if (has_many_outliers(k)) whole_ = survey_of(sample, counts);
    }
  }

  Evidence run() && {
    const Survey& searched = whole_ ? *whole_ : survey_;
    found_.leaking = subjects_ != nullptr
                         ? leaking_features(searched, without_replicates(searched, subjects_))
                         : leaking_features(searched, searched);
    for (const Index j : found_.leaking) survey_.X.col(j).setZero();  // The other checks ignore a constant.
    if (model_ != Assumed::kernel) {
      examine_features();
      found_.collinear = collinear_features(survey_);
      count_rows();
      if (subjects_ != nullptr) {
        survey_ = without_replicates(survey_, subjects_);
        if (whole_) whole_ = without_replicates(*whole_, subjects_);
      }
      examine_classes();
      if (model_ != Assumed::qda) found_.unlike = unlike_classes(survey_);
    }
    found_.outliers = rows_over_cutoff(ratios_);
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
      if (profile != Profile::zero_inflated) unspiked_.push_back(j);
      if (profile == Profile::skewed || profile == Profile::zero_inflated) {
        (profile == Profile::skewed ? found_.skewed
                                    : found_.zero_inflated)[transform_for(survey_, j, least_(j))]
            .push_back(j);
      }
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
  const std::uint32_t* subjects_;
  Vector least_;                 // Each feature's least value, in all rows.
  Vector sound_;                 // How many rows of each class are not outliers.
  Survey survey_;                // Of those.
  std::optional<Survey> whole_;  // With the outliers, if they are many.
  std::vector<Index> regular_;   // The features with no finding of their own.
  std::vector<Index> unspiked_;  // Those without a spike at 0, which would pass for a group.
  Evidence found_;
};

template <class T>
Evidence gather_evidence(const Sample<T>& sample, Index classes, const std::uint32_t* subjects,
                         Assumed model) {
  require_data(sample.X);
  require_finite(sample.X);
  Vector ratios = outlyingness(sample, classes);
  if (model != Assumed::pca) {
    return Examination<>(sample, class_weights(sample, classes), std::move(ratios), subjects, model).run();
  }
  Evidence found;
  found.outliers = rows_over_cutoff(ratios);
  return found;
}

}  // namespace separa::detail
