// What `separa::compiled` holds of the core. detail/compiled.hpp explains these lists.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/compiled.hpp"
#include "separa/detail/core/components/principal.hpp"
#include "separa/detail/core/discriminants.hpp"
#include "separa/detail/core/fitted.hpp"
#include "separa/detail/core/scoring/distances.hpp"
#include "separa/detail/core/scoring/linear_rule.hpp"
#include "separa/detail/core/scoring/quadratic_rule.hpp"

#define SEPARA_KERNEL(INSTANCE, ...) INSTANCE ResultOf<__VA_ARGS__> run(const __VA_ARGS__&, Path);

#define SEPARA_KERNELS_FOR(INSTANCE, T)     \
  SEPARA_KERNEL(INSTANCE, AllFinite<T>)     \
  SEPARA_KERNEL(INSTANCE, ArgMax<T>)        \
  SEPARA_KERNEL(INSTANCE, Pack<T, T>)       \
  SEPARA_KERNEL(INSTANCE, Pack<T, T, true>) \
  SEPARA_KERNEL(INSTANCE, ProjectRow<T>)    \
  SEPARA_KERNEL(INSTANCE, Softmax<T>)       \
  SEPARA_KERNEL(INSTANCE, SquaredProduct<T>)

#define SEPARA_KERNELS(INSTANCE)                          \
  SEPARA_KERNELS_FOR(INSTANCE, double)                    \
  SEPARA_KERNEL(INSTANCE, AddOuter)                       \
  SEPARA_KERNEL(INSTANCE, Combine)                        \
  SEPARA_KERNEL(INSTANCE, ConsecutiveCodes<unsigned>)     \
  SEPARA_KERNEL(INSTANCE, Dot)                            \
  SEPARA_KERNEL(INSTANCE, Eliminate)                      \
  SEPARA_KERNEL(INSTANCE, Extremes<std::int64_t, double>) \
  SEPARA_KERNEL(INSTANCE, ListByGroup)                    \
  SEPARA_KERNEL(INSTANCE, Reflect)                        \
  SEPARA_KERNEL(INSTANCE, Residual)                       \
  SEPARA_KERNEL(INSTANCE, Rotate)                         \
  SEPARA_KERNEL(INSTANCE, SecularSums)                    \
  SEPARA_KERNEL(INSTANCE, SecularVector)                  \
  SEPARA_KERNEL(INSTANCE, SecularWeights)                 \
  SEPARA_KERNEL(INSTANCE, SquaredDistances)               \
  SEPARA_KERNEL(INSTANCE, Tridiagonalize)                 \
  SEPARA_KERNEL(INSTANCE, UpperRowSquares)

#define SEPARA_FLOAT_KERNELS(INSTANCE)         \
  SEPARA_KERNELS_FOR(INSTANCE, float)          \
  SEPARA_KERNEL(INSTANCE, Pack<double, float>) \
  SEPARA_KERNEL(INSTANCE, Pack<float, double>)

#define SEPARA_PRODUCT_FOR(INSTANCE, T) INSTANCE void run_product(const kernel::Product<T, T>&, kernel::Path);

#define SEPARA_ALGEBRA(INSTANCE)                                                          \
  SEPARA_PRODUCT_FOR(INSTANCE, double)                                                    \
  INSTANCE void multiply_into(double*, Index, View<double>, View<double>, Store, double); \
  INSTANCE Matrix multiply(View<double>, View<double>);                                   \
  INSTANCE void rank_update(double*, Index, View<double>, double, kernel::Lookahead*);    \
  INSTANCE Matrix gram(View<double>);                                                     \
  INSTANCE Spectrum symmetric_eigen<>(Matrix, Index);

#define SEPARA_ESTIMATES(INSTANCE, Settings)                                                   \
  INSTANCE std::shared_ptr<const Estimate> estimate(const CovarianceSource&, const Settings&); \
  INSTANCE std::shared_ptr<const Estimate> estimate(const Statistic&, RowReader, const Settings&);

#define SEPARA_CORE(INSTANCE)                   \
  SEPARA_ESTIMATES(INSTANCE, LinearSettings)    \
  SEPARA_ESTIMATES(INSTANCE, QuadraticSettings) \
  INSTANCE Discriminants solve_discriminants<>(const Estimate&, const Vector&, std::optional<Index>);

#define SEPARA_CORE_FOR(INSTANCE, T)                                                                   \
  INSTANCE void accumulate_into<T>(Statistic*, Index, const Sample<T>&);                               \
  INSTANCE Statistic statistic_of(const Sample<T>&, Scatter, Index);                                   \
  INSTANCE void add_rows(Statistic&, const Sample<T>&);                                                \
  INSTANCE WideStatistic wide_statistic(const Sample<T>&, Index, Extras);                              \
  INSTANCE std::shared_ptr<const Estimate> estimate(const Sample<T>&, Index, const LinearSettings&,    \
                                                    const Vector*);                                    \
  INSTANCE std::shared_ptr<const Estimate> estimate(const Sample<T>&, Index, const QuadraticSettings&, \
                                                    const Vector*);                                    \
  INSTANCE Principal<T> find_principal(const Sample<T>&, const PcaOptions&);                           \
  INSTANCE Principal<T> find_principal<T>(const Statistic&, RowReader, const PcaOptions&);             \
  INSTANCE Principal<T> find_principal<T>(const Statistic&, const PcaOptions&);                        \
  INSTANCE Pca<T, Eigen::Dynamic> Access::make(Principal<T>&&);                                        \
  INSTANCE class AffineMap<T>;                                                                         \
  INSTANCE void AffineMap<T>::map_rows(View<T>, const Output<T>&) const;                               \
  INSTANCE class LinearRule<T>;                                                                        \
  INSTANCE void LinearRule<T>::score(RowBlock<T, T>&, T*) const;                                       \
  INSTANCE class QuadraticRule<T>;                                                                     \
  INSTANCE void QuadraticRule<T>::score(RowBlock<T, T>&, T*) const;                                    \
  INSTANCE MatrixOf<T> distances<T>(const PooledDistances<>&, const View<T>&);                         \
  INSTANCE MatrixOf<T> distances<T>(const QuadraticRule<T>&, const View<T>&);

#define SEPARA_MODEL(INSTANCE, Model, Label)                                   \
  INSTANCE Model<double, Label, Eigen::Dynamic> Access::make(Fitted<Label>&&); \
  INSTANCE Model<double, Label, Eigen::Dynamic> Access::make(Fitted<Label>&);  \
  INSTANCE Model<double, Label, Eigen::Dynamic> Access::make(const Fitted<Label>&);

#define SEPARA_MODELS_FOR(INSTANCE, Label)                                                  \
  INSTANCE Encoding<Label>::Encoding(const std::vector<Label>&, Index, std::vector<Label>); \
  SEPARA_MODEL(INSTANCE, Fisher, Label)                                                     \
  SEPARA_MODEL(INSTANCE, Lda, Label)                                                        \
  SEPARA_MODEL(INSTANCE, Qda, Label)

namespace separa {
template <class Scalar, int Dim>
class Pca;
template <class Scalar, class Label, int Dim>
class Fisher;
template <class Scalar, class Label, int Dim>
class Lda;
template <class Scalar, class Label, int Dim>
class Qda;
}  // namespace separa

namespace separa::kernel {
SEPARA_KERNELS(extern template)
#ifndef SEPARA_COMPILED_NO_FLOAT
SEPARA_FLOAT_KERNELS(extern template)
#endif
}  // namespace separa::kernel

namespace separa::detail {
SEPARA_ALGEBRA(extern template)
SEPARA_CORE(extern template)
SEPARA_CORE_FOR(extern template, double)
SEPARA_MODELS_FOR(extern template, int)
SEPARA_MODELS_FOR(extern template, std::string)
#ifndef SEPARA_COMPILED_NO_FLOAT
SEPARA_PRODUCT_FOR(extern template, float)
SEPARA_CORE_FOR(extern template, float)
#endif
}  // namespace separa::detail

#endif
