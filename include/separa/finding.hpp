// What `check_assumptions` reports.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "separa/detail/matrix.hpp"

namespace separa {

struct Finding {
  /// In the order in which findings are listed. An earlier one often causes the later ones.
  enum class Kind {
    several_groups,
    unequal_covariances,
    binary,
    zero_inflated,
    skewed,
    heavy_tails,
    outliers,
    collinear,
    few_rows,
    label_leak,
    never_predicted
  };

  enum class Transform { none, logarithm, square_root };

  Kind kind;
  std::string message;  ///< A sentence that says what is amiss.
  std::string remedy;   ///< What to do about it.
  /// Whom it concerns: rows for outliers; positions among the ascending classes for several groups, unequal
  /// covariances, heavy tails, QDA's classes of few rows and classes never predicted; nothing if all rows are
  /// few; otherwise columns.
  std::vector<Index> indices;
  /// For skewed and zero-inflated columns: a function that takes all their values, and shortens their tails.
  Transform transform = Transform::none;

  std::string to_string() const { return message + " " + remedy; }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const Finding& finding) {
    return out << finding.to_string();
  }
};

}  // namespace separa
