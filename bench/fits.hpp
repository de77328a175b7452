// Our fits with default options, in the form that `Subject` times.
#pragma once

#include "harness.hpp"
#include "separa/lda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"

namespace bench {

inline constexpr auto fit_pca = [](const auto& X, const Labels&) { return separa::fit_pca(X); };
inline constexpr auto fit_lda = [](const auto& X, const Labels& y) { return separa::fit_lda(X, y); };
inline constexpr auto fit_qda = [](const auto& X, const Labels& y) { return separa::fit_qda(X, y); };

}  // namespace bench
