// Every public call on what can be loaded. Each may raise a separa::Error, and must do nothing worse.
#pragma once

#include <cstdlib>
#include <limits>
#include <separa/export.hpp>
#include <separa/json.hpp>
#include <separa/separa.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace fuzz {

using Label = std::string;

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// One call's error does not keep the later ones from running.
template <class... Calls>
void each(const Calls&... calls) {
  const auto attempt = [](const auto& call) {
    try {
      static_cast<void>(call());
    } catch (const separa::Error&) {
      return;
    }
  };
  (attempt(calls), ...);
}

/// A short file can hold a selection from millions of features. Rows so long would only slow the fuzzer.
inline constexpr Eigen::Index most_made_features = 100'000;

inline Eigen::MatrixXd some_rows(Eigen::Index features) { return Eigen::MatrixXd::Identity(3, features); }

template <class Model>
void use_any(const Model& model) {
  each([&] { return separa::summary(model); },
       [&] { separa::write_c(model, std::ostringstream(), "model"); });
}

template <class Model>
void use_with_holes(const Model& model) {
  Eigen::MatrixXd X = some_rows(model.features());
  X(0, 0) = std::numeric_limits<double>::quiet_NaN();
  each([&] { return separa::impute(model, X); });
  if constexpr (std::is_same_v<Model, separa::Pca<>>) {
    each([&] { return model.transform(separa::with_missing(X)); });
  } else {
    each([&] { return model.predict_proba(separa::with_missing(X)); });
  }
}

template <class Model>
void use_projection(const Model& model) {
  const Eigen::MatrixXd X = some_rows(model.features());
  each([&] { require(model.transform(X).allFinite()); }, [&] { return model.transform_one(X.row(0)); });
}

template <class Model>
void use_classifier(const Model& model) {
  const Eigen::MatrixXd X = some_rows(model.features());
  const std::vector<double> equal(model.classes().size(), 1 / static_cast<double>(model.classes().size()));
  use_any(model);
  each([&] { require(model.predict_proba(X).allFinite()); }, [&] { return model.predict(X); },
       [&] { return model.predict_log_proba(X); }, [&] { return model.decision_function(X); },
       [&] { return model.predict_one(X.row(0)); }, [&] { return model.predict_proba_one(X.row(0)); },
       [&] { return model.with_priors(equal).predict(X); }, [&] { return model.template cast<float>(); });
}

inline void use(const separa::Pca<>& pca) {
  const Eigen::MatrixXd X = some_rows(pca.features());
  use_any(pca);
  use_with_holes(pca);
  use_projection(pca);
  each([&] { require(pca.inverse_transform(pca.transform(X)).allFinite()); },
       [&] { return separa::hotelling_t2(pca, X); }, [&] { return separa::q_residuals(pca, X); },
       [&] { return pca.cast<float>(); });
}

template <class Linear>
void explain(const Linear& model) {
  each([&] { return separa::standardized_coefficients(model); },
       [&] { return separa::structure_correlations(model); },
       [&] { return separa::canonical_correlations(model); }, [&] { return separa::tolerances(model); },
       [&] { return separa::f_to_remove(model); });
}

inline void use(const separa::Fisher<double, Label>& fisher) {
  use_classifier(fisher);
  use_with_holes(fisher);
  use_projection(fisher);
  explain(fisher);
  each([&] { return fisher.criterion(Eigen::VectorXd::Ones(fisher.features()).eval()); });
}

inline void use(const separa::Lda<double, Label>& lda) {
  use_classifier(lda);
  use_with_holes(lda);
  use_projection(lda);
  explain(lda);
  each([&] { return lda.mahalanobis(some_rows(lda.features())); }, [&] { return lda.covariance(); },
       [&] { return lda.boundary(0, 1); }, [&] { return separa::rank_features(lda); });
}

inline void use(const separa::Qda<double, Label>& qda) {
  use_classifier(qda);
  use_with_holes(qda);
  each([&] { return qda.mahalanobis(some_rows(qda.features())); }, [&] { return qda.covariance(1); },
       [&] { return qda.boundary(0, 1); }, [&] { return separa::rank_features(qda); });
}

inline void use(const separa::Mda<double, Label>& mda) {
  const Eigen::MatrixXd X = some_rows(mda.features());
  use_classifier(mda);
  use_with_holes(mda);
  use_projection(mda);
  explain(mda.subclass_model());
  each([&] { return mda.mahalanobis(X); }, [&] { return mda.covariance(); },
       [&] { return mda.predict_subclass(X); }, [&] { return separa::rank_features(mda); });
}

inline void use(const separa::Selection& selection) {
  use_any(selection);
  if (selection.input_features() > most_made_features) return;
  each([&] { return selection.transform(some_rows(selection.input_features())); });
}

inline void use(const separa::KernelMap<>& map) {
  use_any(map);
  each([&] { return map.transform(some_rows(map.features())); }, [&] { return map.landmarks(); });
}

template <class Last>
void use(const separa::Pipeline<Last>& pipeline) {
  if (pipeline.features() > most_made_features) return use_any(pipeline);
  const Eigen::MatrixXd X = some_rows(pipeline.features());
  use_classifier(pipeline);
  use(pipeline.classifier());
  each([&] { return pipeline.preprocess(X); }, [&] { return pipeline.mahalanobis(X); },
       [&] { return pipeline.preprocessed_names(); });
  if constexpr (std::is_same_v<Last, separa::Lda<double, Label>>) {
    use_projection(pipeline);
    each([&] { return pipeline.coefficients(); }, [&] { return pipeline.intercepts(); });
  }
}

inline void use(separa::Moments moments) {
  const Eigen::MatrixXd X = some_rows(moments.features());
  each([&] { return moments.covariance(); }, [&] { use(separa::fit_pca(moments)); },
       [&] { use(separa::fit_pca((moments *= 0.5).add(X).add_one(X.row(0)))); });
}

template <class Labeled>
void use_labeled(Labeled moments) {
  const Eigen::MatrixXd X = some_rows(moments.features());
  each([&] { return moments.between_scatter(); }, [&] { use(moments.total()); },
       [&] { return separa::manova(moments); }, [&] { use(separa::fit_fisher(moments)); },
       [&] { use(separa::fit_lda(moments + moments)); },
       [&] {
         (moments *= 0.5).add(X, std::vector<Label>{"a", "b", "a"}).add_one(X.row(0), "c");
       });
}

inline void use(const separa::PooledMoments<Label>& moments) { use_labeled(moments); }

inline void use(const separa::ClassMoments<Label>& moments) {
  use_labeled(moments);
  each([&] { return separa::box_m(moments); }, [&] { use(separa::fit_qda(moments)); });
}

}  // namespace fuzz
