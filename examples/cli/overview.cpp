#include <separa/ranking.hpp>
#include <separa/summary.hpp>

#include "csv/text.hpp"
#include "describing.hpp"
#include "reading_order.hpp"
#include "tabulate.hpp"

namespace cli {
namespace {

using Eigen::Index;

/// A slip in one label makes a class of its own, which a long table would hide.
template <class Classifier>
void warn_of_lone_classes(const Classifier& model, const Rows& rows, Analysis& analysis) {
  std::vector<std::string> lone;
  for (Index k = 0; k < model.counts().size() && rows.weights.empty(); ++k) {
    if (model.counts()(k) == 1) lone.push_back(item_at(model.classes(), k));
  }
  if (!lone.empty()) analysis.notes.push_back("Classes of a single row: " + listed(lone, in_quotes) + '.');
}

void warn_of_fewer(const char* flag, std::optional<int> asked, Index found, Analysis& analysis) {
  if (!asked || *asked <= found) return;
  analysis.notes.push_back(
      concat(flag, " asks for ", *asked, ", but the data have only ", counted(found, "component"), '.'));
}

std::string title_of(const Analysis& analysis, const ModelFlags& flags) {
  const char* name = flags.method == "pca"   ? "Principal component analysis"
                     : flags.method == "lda" ? "Linear discriminant analysis"
                     : flags.method == "qda" ? "Quadratic discriminant analysis"
                                             : "Mixture discriminant analysis";
  return concat(name, ": ", counted(analysis.rows, "row"), ", ", counted(analysis.features.size(), "feature"),
                flags.method != "pca" ? ", " + counted(analysis.classes.size(), "class")
                : flags.standardize   ? ", standardized"
                                      : "",
                '\n');
}

std::vector<std::string> settings_of(const ModelFlags& flags, Index kept) {
  std::vector<std::string> settings;
  const auto add = [&settings](bool is_set, const auto&... parts) {
    if (is_set) settings.push_back(concat(parts...));
  };
  add(flags.estimate_missing, "missing values estimated");
  add(flags.robust, "outliers left out");
  add(flags.select, "features selected");
  add(!flags.center, "not centered");
  add(flags.standardize, "standardized");
  add(!flags.standardize && flags.method == "pca" && !flags.kernel, "not standardized");
  add(flags.pca.has_value(), "after PCA");
  add(flags.kernel, "Gaussian kernel");
  add(flags.whiten, "whitened");
  add(flags.components == above_noise, "components above noise kept");
  add(flags.varimax, "rotated by varimax");
  add(flags.components > above_noise, counted(kept, "component"), " kept");
  add(flags.variance_fraction.has_value(), "components kept up to ",
      percent(flags.variance_fraction.value_or(0)), " of the variance");
  add(flags.equal_priors || !flags.priors.empty(), flags.equal_priors ? "equal" : "given", " priors");
  add(flags.shrinkage != "auto", "shrinkage ", flags.shrinkage);
  add(flags.pooling != "auto", "pooling ", flags.pooling);
  add(flags.divisor != "unbiased", flags.divisor, " divisor");
  return settings;
}

template <class Fitted>
void add_axes(const Fitted& model, const Eigen::VectorXd& values, Analysis& analysis) {
  const Eigen::VectorXd& shares = model.explained_variance_ratio();
  add_vector(analysis, classifies<Fitted> ? "eigenvalues" : "variances", values);
  add_vector(analysis, "explained_variance_ratio", shares);
  if (values.size() == 0) {
    return analysis.remarks.push_back(
        "There is no direction to report: nothing varies that this model looks for.");
  }
  TextTable table{"Components", {"", "variance", "share", "cumulative"}, {}, "", false};
  Eigen::VectorXd correlations;
  if constexpr (classifies<Fitted>) {
    table = {"Directions", {"", "eigenvalue", "share", "cumulative", "canonical correlation"}, {}, "", true};
    correlations = separa::canonical_correlations(model);
    add_vector(analysis, "canonical_correlations", correlations);
  }
  for (Index j = 0; j < std::min<Index>(values.size(), most_tabled_rows); ++j) {
    table.rows.push_back(
        {score_name<Fitted>(j), rounded(values(j)), percent(shares(j)), percent(shares.head(j + 1).sum())});
    if (classifies<Fitted>) table.rows.back().push_back(rounded(correlations(j)));
  }
  table.note = excerpt_note(table.rows.size(), values.size(), classifies<Fitted> ? "direction" : "component");
  analysis.tables.push_back(std::move(table));
}

template <class Classifier>
void add_classes(const Classifier& model, Analysis& analysis) {
  add_vector(analysis, "priors", model.priors());
  add_matrix(analysis, "means", model.means());
  analysis.numbers.emplace_back("shrinkage", model.shrinkage());

  const Confusion& confusion = analysis.confusion.value();
  TextTable table{"Classes", {"class", "rows", "prior", "recall", "precision"}, {}, "", false};
  if constexpr (std::is_same_v<Classifier, Mda>) table.heads.emplace_back("subclasses");
  Eigen::VectorXd actual = Eigen::VectorXd::Zero(model.counts().size());
  Eigen::VectorXd predicted = actual;
  for (Index i = 0; i < actual.size(); ++i) {
    for (Index k = 0; k < actual.size(); ++k) {
      actual(i) += static_cast<double>(item_at(item_at(confusion.counts, i), k));
      predicted(k) += static_cast<double>(item_at(item_at(confusion.counts, i), k));
    }
  }
  const std::vector<std::size_t> order = reading_order(model.classes());
  const bool has_room = order.size() <= most_tabled_rows;
  for (const Index k : has_room ? std::vector<Index>(order.begin(), order.end()) : tabled_rows(actual)) {
    table.rows.push_back({item_at(model.classes(), k), rounded(actual(k)), rounded(model.priors()(k)),
                          actual(k) > 0 ? percent_right(item_at(confusion.recall, k)) : "–",
                          predicted(k) > 0 ? percent_right(item_at(confusion.precision, k)) : "–"});
    if constexpr (std::is_same_v<Classifier, Mda>)
      table.rows.back().push_back(concat(item_at(model.subclasses(), k)));
  }
  table.note = excerpt_note(table.rows.size(), model.counts().size(), "class");
  if (actual != model.counts()) table.note += "The counts and rates are those of " + confusion.basis + '.';
  analysis.tables.push_back(std::move(table));
}

void add_own(const Pca& pca, Analysis& analysis) {
  add_axes(pca, pca.variances(), analysis);
  add_vector(analysis, "mean", pca.mean());
  add_vector(analysis, "scale", pca.scale());
}

void add_own(const Lda& lda, Analysis& analysis) { add_axes(lda, lda.eigenvalues(), analysis); }

void add_own(const Qda& qda, Analysis& analysis) {
  analysis.vectors.emplace_back("pooling", qda.pooling());
  add_vector(analysis, "log_determinants", qda.log_determinants());
}

void add_own(const Mda& mda, Analysis& analysis) {
  add_axes(mda.subclass_model(), mda.eigenvalues(), analysis);
  analysis.vectors.emplace_back("subclasses", to_vector(mda.subclasses()));
  if (!mda.converged())
    analysis.remarks.push_back("EM stopped at its limit of " + counted(mda.iterations(), "step") + '.');
}

void add_selection(const separa::Selection& selection, Analysis& analysis) {
  TextTable table{"Selection", {"feature", "step", "Wilks' lambda", "F", "df1", "df2", "p"}, {}, "", false};
  for (const separa::SelectionStep& step : selection.steps()) {
    table.rows.push_back({item_at(analysis.features, step.feature), step.entered ? "enters" : "leaves",
                          rounded(step.wilks), rounded(step.f), rounded(step.df1), rounded(step.df2),
                          p_value_text(step.p_value)});
    const std::string path = concat("selection_steps/", table.rows.size() - 1, '/');
    for (const auto& [field, value] : Named<double>{{"feature", step.feature},
                                                    {"entered", step.entered},
                                                    {"wilks", step.wilks},
                                                    {"f", step.f},
                                                    {"p_value", step.p_value}}) {
      analysis.numbers.emplace_back(path + field, value);
    }
  }
  table.note = "These p-values, and those of the tests, make no allowance for the search.";
  analysis.tables.push_back(std::move(table));
  analysis.selected.assign(selection.features().begin(), selection.features().end());
  analysis.remarks.push_back(concat("Selected ", selection.features().size(), " of ",
                                    counted(selection.input_features(), "feature"), '.'));
}

void add_rotation(const separa::Varimax<double>& rotated, Analysis& analysis) {
  const Eigen::VectorXd& shares = rotated.explained_variance_ratio();
  TextTable table{"Rotated components", {"", "variance", "share", "cumulative"}, {}, "", false};
  for (Index j = 0; j < std::min<Index>(shares.size(), most_tabled_rows); ++j) {
    table.rows.push_back({concat("RC", j + 1), rounded(rotated.variances()(j)), percent(shares(j)),
                          percent(shares.head(j + 1).sum())});
  }
  table.note = excerpt_note(table.rows.size(), shares.size(), "component") +
               (rotated.converged() ? "" : "The rotation had not yet converged.");
  analysis.tables.push_back(std::move(table));
  add_vector(analysis, "rotated_variances", rotated.variances());
}

void add_limit_remark(const Model& model, double level, Analysis& analysis) {
  std::string limits;
  const auto add = [&](const char* key, const char* name, double limit) {
    analysis.numbers.emplace_back(key, limit);
    limits += concat(limits.empty() ? "" : " or ", name, " is over ", rounded(limit));
  };
  if (model.distance_limit)
    add("distance_limit", "its distance from the nearest class", *model.distance_limit);
  if (model.pca_limits) add("t2_limit", "T2", model.pca_limits->t2);
  if (model.pca_limits) add("q_limit", "Q", model.pca_limits->q);
  analysis.remarks.push_back(concat("A row is a stranger if ", limits, ". Of left-out rows, ",
                                    percent_right(level), " are within ",
                                    model.pca_limits ? "each limit." : "that."));
}

void add_steps(const Model& model, Analysis& analysis) {
  if (analysis.outliers_left_out) {
    const auto& lines = analysis.outlier_lines;
    analysis.remarks.push_back(lines.empty() ? "No row is an outlier."
                                             : concat("Left out ", counted(lines.size(), "outlier"), ", on ",
                                                      lines_text(lines), '.'));
  }
  if (const auto* selection = model.step<separa::Selection>()) add_selection(*selection, analysis);
  if (const auto* pca = model.step<Pca>()) {
    analysis.remarks.push_back(concat("Reduced to ", counted(pca->variances().size(), "principal component"),
                                      ", with ", percent(pca->explained_variance_ratio().sum()),
                                      " of the variance."));
  }
  if (const auto* map = model.step<KernelMap>()) {
    analysis.remarks.push_back(concat("Mapped by a Gaussian kernel of bandwidth ", rounded(map->bandwidth()),
                                      ", on ", counted(map->outputs(), "landmark"), '.'));
  }
}

}  // namespace

void add_warnings(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis) {
  const Pca* reduction = model.step<Pca>();
  if (reduction != nullptr) warn_of_fewer("--pca", flags.pca, reduction->variances().size(), analysis);
  warn_of_units(model, rows, flags, analysis);
  const std::vector<std::size_t> order = reading_order(analysis.classes);
  if (!std::is_sorted(order.begin(), order.end()) && (!flags.priors.empty() || flags.subclasses.size() > 1)) {
    analysis.notes.push_back("A flag with a number for each class takes them in byte order: " +
                             listed(analysis.classes, in_quotes) + '.');
  }
  with_last_step(model, [&](const auto& last) {
    if constexpr (projects<decltype(last)>) {
      warn_of_fewer("--components", flags.components, last.explained_variance_ratio().size(), analysis);
    }
    if constexpr (classifies<decltype(last)>) warn_of_lone_classes(last, rows, analysis);
  });
}

void add_overview(const Model& model, const ModelFlags& flags, Analysis& analysis) {
  analysis.summary = title_of(analysis, flags);
  analysis.settings =
      settings_of(flags, flags.components ? static_cast<Index>(score_names(model).size()) : 0);
  add_steps(model, analysis);
  with_last_step(model, [&](const auto& last) {
    std::istringstream sentences(separa::summary(last.report(), last.features(), analysis.last_features));
    for (std::string sentence; std::getline(sentences, sentence);) analysis.remarks.push_back(sentence);
    analysis.numbers.emplace_back("rank", last.report().rank);
    if constexpr (classifies<decltype(last)>) add_classes(last, analysis);
    add_own(last, analysis);
  });
  if (model.rotated) add_rotation(*model.rotated, analysis);
  if (flags.limit) add_limit_remark(model, *flags.limit, analysis);
}

void add_noise(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis) {
  constexpr double most_work = 1e9;  // Of one shuffle, in multiply-adds. All take a second or two.
  const Pca& pca = model.pca.value();
  if (flags.kernel || !flags.center || pca.variances().size() == 0) return;
  const auto n = static_cast<double>(
      std::min<Index>(static_cast<Index>(rows.count), separa::ParallelOptions().max_rows));
  const auto p = static_cast<double>(rows.features);
  if (!model.noise && n * p * std::min(n, p) > most_work) {
    return analysis.remarks.push_back(
        "--components auto would count the components above noise, which takes a while at this size.");
  }
  const separa::ParallelAnalysis noise =
      model.noise ? *model.noise : compare_with_noise(without_outliers(model, rows), flags);
  analysis.components_above_noise = noise.components();
  analysis.noise_shares = to_vector(Eigen::VectorXd(noise.thresholds() / noise.variances().sum()));
  analysis.vectors.emplace_back("noise_shares", analysis.noise_shares);
  analysis.remarks.push_back(
      concat(noise.components() == 0 ? "No component" : counted(noise.components(), "component"),
             noise.components() <= 1 ? " stands" : " stand", " above noise, by parallel analysis",
             static_cast<std::int64_t>(rows.count) < analysis.rows ? " of a sample." : "."));
}

void add_ranking(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis) {
  // Landmarks mean nothing to the reader, so a model of the features themselves is ranked.
  ModelFlags plain = flags;
  plain.method = "qda";
  plain.shrinkage = "auto";
  plain.pca.reset();
  plain.kernel = false;
  Ranking ranking;
  ranking.caption = flags.kernel || flags.method == "qda"
                        ? "Each feature's share of the differences in means and covariances."
                        : "Each feature's share of the separation, over all directions.";
  if (flags.kernel) ranking.caption += " It is that of QDA without --kernel.";
  try {
    for (const auto [feature, share] :
         separa::rank_features(flags.kernel ? fit_rows(rows, plain)->classifier : model.classifier)) {
      const std::vector<std::size_t>& selected = analysis.selected;
      if (share > 0 || !flags.select || std::count(selected.begin(), selected.end(), feature) > 0)
        ranking.shares.emplace_back(feature, share);
    }
    analysis.ranking = std::move(ranking);
  } catch (const separa::Error& error) {
    analysis.omissions.push_back(concat("Ranking of the features: not given, as ", explained(error), '.'));
  }
}

}  // namespace cli
