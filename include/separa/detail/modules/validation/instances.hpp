// What `separa::compiled` holds of cross-validation and leave-one-out.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/validation/leave_one_out.hpp"

#define SEPARA_VALIDATORS(INSTANCE, Rule, T)                                                       \
  INSTANCE CrossValidator<Rule<T>, Sample<T>>::CrossValidator(const Sample<T>&, Index, FoldLists); \
  INSTANCE void CrossValidator<Rule<T>, Sample<T>>::run(Plan<Rule<T>>, MatrixOf<T>&);              \
  INSTANCE MatrixOf<T> LeaveOneOut<Rule<T>, Sample<T>>::run()&&;

#define SEPARA_VALIDATION_FOR(INSTANCE, T)   \
  SEPARA_VALIDATORS(INSTANCE, LinearRule, T) \
  SEPARA_VALIDATORS(INSTANCE, QuadraticRule, T)

namespace separa::detail {
SEPARA_VALIDATION_FOR(extern template, double)
#ifndef SEPARA_COMPILED_NO_FLOAT
SEPARA_VALIDATION_FOR(extern template, float)
#endif
}  // namespace separa::detail

#endif
