// What `separa::compiled` holds of `AnyClassifier`: all that its models and pipelines do with dense rows.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/pipeline/held.hpp"

#define SEPARA_HELD(INSTANCE, Model, Label)                                       \
  INSTANCE std::shared_ptr<const Held<double, Label>> hold(Model<double, Label>); \
  INSTANCE std::shared_ptr<const Held<double, Label>> hold(Pipeline<Model<double, Label>>);

#define SEPARA_PIPELINES_FOR(INSTANCE, Label) \
  SEPARA_HELD(INSTANCE, Fisher, Label)        \
  SEPARA_HELD(INSTANCE, Lda, Label)           \
  SEPARA_HELD(INSTANCE, Qda, Label)           \
  SEPARA_HELD(INSTANCE, Mda, Label)

namespace separa::detail {
SEPARA_PIPELINES_FOR(extern template, int)
SEPARA_PIPELINES_FOR(extern template, std::string)
}  // namespace separa::detail

#endif
