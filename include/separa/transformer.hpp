// What every model with a `transform` offers: PCA, Fisher, LDA and MDA differ only in their projection.
#pragma once

#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/core/scoring/projection.hpp"
#include "separa/detail/lazy.hpp"

namespace separa {

/// `Model` derives from this class, and says what its r scores mean. `Outputs` is 1 if there is always one.
/// An output must not overlap its input, and after an error its contents are unspecified.
template <class Scalar, int Dim, class Model, int Outputs = Eigen::Dynamic>
class Transformer {
 public:
  /// n x r scores.
  template <class Input>
  MatrixOf<Scalar, Eigen::Dynamic, Outputs> transform(const Input& X) const {
    const Index rows = detail::checked_height<Dim>(X, model().features());
    auto Z = detail::allocate<MatrixOf<Scalar, Eigen::Dynamic, Outputs>>(rows, outputs());
    transform(X, Z);
    return Z;
  }

  /// Into the caller's n x r matrix, map or block, in either storage order.
  template <class Input, class Buffer>
  void transform(const Input& X, Buffer&& Z) const {
    const Index rows = detail::checked_height<Dim>(X, model().features());
    detail::Scorer<Input>::transform(model(), X, detail::output_of<Scalar>(Z, rows, outputs(), "the scores"));
  }

  /// The scores of one observation, as a column or, if there is always one, as a number. With a fixed `Dim`
  /// it does not touch the heap.
  template <class Input>
  auto transform_one(const Input& x) const {
    constexpr int most = Outputs == 1 ? 1 : Dim;
    Eigen::Matrix<Scalar, Outputs, 1, most == Eigen::Dynamic ? Eigen::ColMajor : Eigen::DontAlign, most, 1> z;
    z.resize(outputs());
    transform_one(x, z);
    if constexpr (Outputs == 1) {
      return z(0);
    } else {
      return z;
    }
  }

  /// Into the caller's vector of size r. Up to 2,000 features it does not touch the heap.
  template <class Input, class Buffer>
  void transform_one(const Input& x, Buffer&& z) const {
    const auto out = detail::output_of<Scalar>(z, outputs(), "the scores");
    if constexpr (detail::is_observation<Input>) {
      const Index features = projector_.inputs();
      const Scalar* coefficients = detail::Access::projection(model()).coefficients;
      detail::with_observation<Dim>(x, features, [&](auto row) SEPARA_INLINE_LAMBDA {
        if (out.cols == 0) detail::require_finite(row, features);
        projector_.for_each_output(coefficients, row, [&](Index k, Scalar score) {
          if (!detail::is_finite(score)) detail::fail_on(row, features);
          out(0, k) = score;
        });
      });
    } else {
      out.write(detail::Scores<Scalar>{transform(detail::as_one_row(x)).data(), 0, 1, 1});
    }
  }

 protected:
  /// A model calls this once its `projection()` is complete.
  void prepare_transform() { projector_ = detail::RowProjector<Scalar>(detail::Access::projection(model())); }

 private:
  friend detail::Access;

  const Model& model() const { return static_cast<const Model&>(*this); }
  Index outputs() const { return projector_.outputs(); }

  const detail::AffineMap<Scalar>& packed_projection() const {
    return packed_.get([this] {
      const detail::Projection<Scalar> map = detail::Access::projection(model());
      return detail::AffineMap<Scalar>(detail::vector_of({map.center, map.inputs}),
                                       detail::view(map.scaled_coefficients()), map.biases);
    });
  }

  detail::RowProjector<Scalar> projector_;
  detail::Lazy<detail::AffineMap<Scalar>> packed_;  // As large as the coefficients, and often not needed.
};

}  // namespace separa
