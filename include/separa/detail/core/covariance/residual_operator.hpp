// The residuals of wide data, as a linear operator. A new kind of input supplies its own.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/linalg/strips.hpp"
#include "separa/detail/linalg/thin_product.hpp"

namespace separa::detail {

/// Z, p x n, whose column i is sqrt(w_i) (x_i - m_k) for training row i of class k. A model keeps it for
/// life, so it owns its data, and many threads may call it at once.
class ResidualOperator {
 public:
  ResidualOperator& operator=(const ResidualOperator&) = delete;
  virtual ~ResidualOperator() = default;

  virtual Index features() const = 0;  ///< p
  virtual Index count() const = 0;     ///< n

  /// Z V
  virtual Matrix times(const Matrix& v) const = 0;
  /// Z' W
  virtual Matrix transposed_times(const Matrix& w) const = 0;
  /// The diagonal of Z diag(roots)^2 Z'.
  virtual Vector squares(const Vector& roots) const = 0;
  /// Z' diag(factors)^2 Z
  virtual Matrix gram(const Vector& factors) const = 0;
  /// A copy in which each column i is multiplied by column `codes[i]` of `mask`, whose entries are 0 or 1.
  virtual std::shared_ptr<const ResidualOperator> masked(const Matrix& mask,
                                                         const std::vector<Index>& codes) const = 0;

  /// Z itself if it is held as a matrix, for a caller that has a faster way with one. Otherwise null.
  virtual const Matrix* stored() const { return nullptr; }

  /// A copy of Z, which takes p x n doubles however it is held.
  Matrix dense() const { return stored() != nullptr ? *stored() : times(identity(count())); }

 protected:
  ResidualOperator() = default;
  ResidualOperator(const ResidualOperator&) = default;
};

class DenseResiduals final : public ResidualOperator {
 public:
  explicit DenseResiduals(std::shared_ptr<const Matrix> z) : z_(std::move(z)) {}

  Index features() const override { return z_->rows(); }
  Index count() const override { return z_->cols(); }
  Matrix times(const Matrix& v) const override { return multiply_block(view(*z_), v); }
  Matrix transposed_times(const Matrix& w) const override {
    return multiply_block(view(*z_).transposed(), w);
  }
  const Matrix* stored() const override { return z_.get(); }

  Vector squares(const Vector& roots) const override {
    Vector sum = filled(features(), 0);
    for (Index i = 0; i < count(); ++i) {
      for (Index j = 0; j < sum.size(); ++j) sum(j) += square(roots(i) * (*z_)(j, i));
    }
    return sum;
  }

  Matrix gram(const Vector& factors) const override {
    const auto make = [&](Index first, Index size, Strips::Buffers& buffers) {
      const Aligned out(buffers.strip, size, count());
      for (Index i = 0; i < count(); ++i) {
        copy_to({out.data + i * out.stride, size}, {&(*z_)(first, i), size});
        scale_each({out.data + i * out.stride, size}, {&factors(first), size});
      }
      return out.view();
    };
    return Strips{features(), count(), make}.gram();
  }

  std::shared_ptr<const ResidualOperator> masked(const Matrix& mask,
                                                 const std::vector<Index>& codes) const override {
    auto z = std::make_shared<Matrix>(*z_);
    for (Index i = 0; i < count(); ++i) scale_each(z->col(i), mask.col(at(codes, i)));
    return std::make_shared<const DenseResiduals>(std::move(z));
  }

 private:
  std::shared_ptr<const Matrix> z_;
};

}  // namespace separa::detail
