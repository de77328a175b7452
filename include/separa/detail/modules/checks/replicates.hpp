// Rows that share a subject, such as repeated scans of one sample, lie close together. A test that took them
// for independent would find groups, tails and unequal covariances that a few subjects made by chance.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

#include "separa/detail/modules/checks/features.hpp"

namespace separa::detail {

/// For each class of a survey, its rows by subject.
using Subjects = std::vector<std::map<std::uint32_t, std::vector<Index>>>;

/// The largest share of any feature's variance within classes that lies between subjects.
template <class = OnDemand>
double intraclass_correlation(const Survey& survey, const Subjects& subjects) {
  auto subject_freedom = static_cast<double>(survey.X.rows());
  for (const auto& own : subjects) subject_freedom -= static_cast<double>(own.size());
  const auto class_freedom = static_cast<double>(survey.X.rows() - size_of(survey.groups));
  double correlation = 0;
  std::vector<double> values;
  for (Index j = 0; j < survey.X.cols() && subject_freedom > 0; ++j) {
    double within_classes = 0;
    double within_subjects = 0;
    for (Index g = 0; g < size_of(survey.groups); ++g) {
      const Survey::Group& group = at(survey.groups, g);
      within_classes +=
          static_cast<double>(group.count) * square(mean_and_deviation(survey.column(group, j)).second);
      for (const auto& subject : at(subjects, g)) {
        values.clear();
        for (const Index i : subject.second) values.push_back(survey.X(i, j));
        within_subjects += static_cast<double>(values.size()) *
                           square(mean_and_deviation({values.data(), size_of(values)}).second);
      }
    }
    if (within_classes == 0) continue;
    correlation =
        larger(correlation, 1 - within_subjects / subject_freedom / (within_classes / class_freedom));
  }
  return correlation;
}

/// Keeps as many of a subject's m rows as they are worth: m / (1 + (m - 1) rho), by Kish's design effect.
/// That is one of close replicates, and many of a site that hardly differs from the others. `subject_of` has
/// a code for each row of the input.
template <class = OnDemand>
Survey without_replicates(const Survey& survey, const std::uint32_t* subject_of) {
  Subjects subjects(survey.groups.size());
  for (Index i = 0; i < survey.X.rows(); ++i) {
    subjects[at(survey.codes, i)][subject_of[at(survey.rows, i)]].push_back(i);
  }
  const double correlation = intraclass_correlation(survey, subjects);
  Survey result;
  std::vector<Index> kept;
  Random random(0);
  for (Index g = 0; g < size_of(survey.groups); ++g) {
    const Index first = size_of(kept);
    for (const auto& subject : at(subjects, g)) {
      const auto m = static_cast<double>(subject.second.size());
      const auto worth = static_cast<Index>(std::lround(m / (1 + (m - 1) * correlation)));
      for (const Index i : sample_of(subject.second, worth, random)) {
        kept.push_back(i);
        result.rows.push_back(at(survey.rows, i));
        result.codes.push_back(at(survey.codes, i));
      }
    }
    result.groups.push_back({at(survey.groups, g).code, first, size_of(kept) - first});
  }
  result.X = select_rows(view(survey.X), kept);
  return result;
}

}  // namespace separa::detail
