// Operations on two or three features whose number is known at compile time.
#include "fits.hpp"
#include "separa/principal_axes.hpp"
#include "separa/sym2x2.hpp"

namespace bench::fixed_size {

template <class Scalar>
void add_closed_forms() {
  const auto add = [](const char* operation, auto call) {
    Subject<ByRows<Scalar, 3>>{triples}.time_with(operation, 0, nothing,
                                                  for_each_row([call](int, const auto& X, Index i) {
                                                    return call(separa::Sym2x2{X(i, 0), X(i, 1), X(i, 2)});
                                                  }));
  };
  add("eigen_2x2", [](const auto& m) { return separa::eigen_2x2(m); });
  add("inverse_2x2", [](const auto& m) { return separa::inverse_2x2(m); });
  add("generalized_eigen_2x2", [](const auto& m) {
    return separa::generalized_eigen_2x2(m, {m.a + 9, m.b, m.d + 9});
  });
}

template <class Scalar>
void add_axes() {
  in_both_orders<Scalar, 3>(clouds, "separa", [](const auto& subject) {
    subject.time_with(
        "principal_axes_of_30", 0, nothing,
        for_each_row([](int, const auto& X, Index i) { return separa::principal_axes(X.middleRows(i, 30)); },
                     30));
  });
  in_both_orders<Scalar, 3>({1'000'000, 3, 1}, "separa", [](const auto& subject) {
    subject.time("principal_axes", subject.shape.scatter(),
                 [](const auto& X, const Labels&) { return separa::principal_axes(X); });
  });
}

/// The discriminant functions written out for two classes and two features, with no check of the input.
void add_formulas() {
  const Subject<ByRows<double, 2>> subject{pairs, "formula"};
  subject.time_with(
      "lda_predict_one", 0, [](const auto& X, const Labels& y) { return fit_lda(X, y).boundary(1, 0); },
      for_each_row([](const auto& line, const auto& X, Index i) {
        return static_cast<int>(line.normal(0) * X(i, 0) + line.normal(1) * X(i, 1) + line.offset > 0);
      }));
  subject.time_with(
      "qda_predict_one", 0, [](const auto& X, const Labels& y) { return fit_qda(X, y).boundary(1, 0); },
      for_each_row([](const auto& conic, const auto& X, Index i) {
        const Eigen::Vector2d x = X.row(i);
        return static_cast<int>(x.dot(conic.quadratic * x + conic.linear) + conic.constant > 0);
      }));
}

const Suite suite([] {
  add_closed_forms<double>();
  add_closed_forms<float>();
  add_axes<double>();
  add_axes<float>();
  add_formulas();

  const auto predict_one =
      for_each_row([](const auto& model, const auto& X, Index i) { return model.predict_one(X.row(i)); });
  const auto add_predict_one = [&](const auto& subject) {
    subject.time_with("lda_predict_one", 0, fit_lda, predict_one);
    subject.time_with("qda_predict_one", 0, fit_qda, predict_one);
  };
  add_predict_one(Subject<ByRows<double, 2>>{pairs});
  add_predict_one(Subject<ByRows<double>>{stream});

  const Subject<Eigen::Matrix<double, fixed.rows, fixed.features>> subject{fixed};
  subject.time("fit_pca", fixed.scatter(), fit_pca);
  subject.time("fit_lda", fixed.scatter(), fit_lda);
  subject.time("fit_qda", fixed.scatter(), fit_qda);
});

}  // namespace bench::fixed_size
