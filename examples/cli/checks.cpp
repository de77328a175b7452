// The tests of a classifier's data, the check of a model's assumptions, and its advice in flags.
#include <separa/assumptions.hpp>
#include <separa/box_m.hpp>
#include <separa/feature_tests.hpp>
#include <separa/manova.hpp>
#include <separa/outliers.hpp>

#include "csv/text.hpp"
#include "describing.hpp"
#include "tabulate.hpp"

namespace cli {
namespace {

using Eigen::Index;
using separa::Finding;
using Transform = Finding::Transform;

/// Returns `use(moments)` for a streamed fit, and otherwise `use(X, y, weights)`.
template <class Use>
auto with_data(const Model& model, const Rows& rows, const Use& use) {
  if (const auto* moments = std::get_if<ClassMoments>(&model.moments)) return use(*moments);
  if (const auto* moments = std::get_if<PooledMoments>(&model.moments)) return use(*moments);
  return use(view(rows), rows.labels, weights_of(rows));
}

/// A test from moments must not miss a faint direction that the fit found by reading the rows again.
void require_rank(const Model& model, double tested) {
  const separa::FitReport report = with_last_step(model, [](const auto& last) { return last.report(); });
  if (model.moments.index() > 0 && report.second_look && tested < static_cast<double>(report.rank)) {
    fail("nearly dependent columns need the rows in memory for it; raise --memory");
  }
}

/// A model is still worth having where one of its tests is impossible.
template <class Fill>
void add_table(Analysis& analysis, TextTable table, const Fill& fill) {
  try {
    fill(table);
    analysis.tables.push_back(std::move(table));
  } catch (const std::runtime_error& error) {
    analysis.omissions.push_back(concat(table.title, ": not given, as ", explained(error), '.'));
  }
}

std::vector<std::string> cells_of(const std::string& name, const separa::FTest& test) {
  return {name,
          rounded(test.statistic),
          rounded(test.f),
          rounded(test.df1),
          rounded(test.df2),
          p_value_text(test.p_value)};
}

void add_f_test(const char* key, const char* name, const separa::FTest& test, TextTable& table,
                Analysis& analysis) {
  table.rows.push_back(cells_of(name, test));
  for (const auto& [field, value] : {std::pair{"statistic", test.statistic},
                                     {"f", test.f},
                                     {"df1", test.df1},
                                     {"df2", test.df2},
                                     {"p_value", test.p_value}}) {
    analysis.numbers.emplace_back(concat(key, '/', field), value);
  }
}

void add_direction_tests(const separa::Manova& manova, Analysis& analysis) {
  TextTable table{
      // Only LDA's own directions are those that part the class means.
      analysis.method == "lda" ? "Tests of the directions" : "Tests of the classes' LDA directions",
      {"from", "Wilks' lambda", "chi-square", "df", "p"},
      {},
      "Bartlett's test that the class means differ along neither this direction nor a later one."};
  for (std::size_t j = 0; j < manova.directions.size(); ++j) {
    const separa::DirectionTest& test = manova.directions[j];
    if (j < most_tabled_rows) {
      table.rows.push_back({score_name<Lda>(static_cast<Index>(j)), rounded(test.wilks),
                            rounded(test.chi_square), rounded(test.df), p_value_text(test.p_value)});
    }
    for (const auto& [field, value] : {std::pair{"eigenvalue", test.eigenvalue},
                                       {"wilks", test.wilks},
                                       {"chi_square", test.chi_square},
                                       {"df", test.df},
                                       {"p_value", test.p_value}}) {
      analysis.numbers.emplace_back(concat("direction_tests/", j, '/', field), value);
    }
  }
  analysis.tables.push_back(std::move(table));
}

void add_manova(const Model& model, const Rows& rows, Analysis& analysis) {
  std::optional<separa::Manova> manova;
  add_table(analysis, {"Tests of equal class means", {"", "value", "F", "df1", "df2", "p"}, {}, ""},
            [&](TextTable& table) {
              const separa::Manova found =
                  with_data(model, rows, [](const auto&... data) { return separa::manova(data...); });
              require_rank(model, found.wilks.df1 / static_cast<double>(analysis.classes.size() - 1));
              manova = found;
              add_f_test("wilks", "Wilks' lambda", manova->wilks, table, analysis);
              add_f_test("pillai", "Pillai's trace", manova->pillai, table, analysis);
            });
  if (manova) add_direction_tests(*manova, analysis);
}

void add_box_m(const Model& model, const Rows& rows, Analysis& analysis) {
  const char* note = "Heavy tails also fail it, and with many rows so does a difference too small to matter.";
  add_table(analysis, {"Test of equal covariances", {"", "value", "chi-square", "df", "p"}, {}, note},
            [&](TextTable& table) {
              const separa::BoxM box =
                  with_data(model, rows, [](const auto& first, const auto&... rest) -> separa::BoxM {
                    if constexpr (std::is_same_v<decltype(first), const PooledMoments&>) {
                      fail("Box's M of so many features needs the rows in memory; raise --memory");
                    } else {
                      return separa::box_m(first, rest...);
                    }
                  });
              // Its degrees of freedom are (K - 1) r (r + 1) / 2.
              require_rank(model, std::floor(std::sqrt(2 * box.df /
                                                       static_cast<double>(analysis.classes.size() - 1))));
              table.rows.push_back({"Box's M", rounded(box.m), rounded(box.chi_square), rounded(box.df),
                                    p_value_text(box.p_value)});
              for (const auto& [field, value] : {std::pair{"m", box.m},
                                                 {"chi_square", box.chi_square},
                                                 {"df", box.df},
                                                 {"p_value", box.p_value}}) {
                analysis.numbers.emplace_back(concat("box_m/", field), value);
              }
            });
}

/// The textbook LDA of the same data: unshrunk, and with all its directions.
std::vector<separa::FTest> tests_to_remove(const Model& model, const Rows& rows, const ModelFlags& flags) {
  separa::LdaOptions textbook;
  textbook.shrinkage = separa::Shrinkage::none();
  if (const auto* lda = model.last<Lda>();
      lda != nullptr && lda->shrinkage() == 0 && !flags.estimate_missing) {
    return separa::f_to_remove_tests(*lda);
  }
  const Lda lda =
      with_data(model, rows, [&](const auto&... data) { return separa::fit_lda(data..., textbook); });
  require_rank(model, static_cast<double>(lda.report().rank));
  return separa::f_to_remove_tests(lda);
}

void add_feature_tests(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis) {
  const std::vector<Eigen::Index> shown = tabled_rows(ranked_shares(analysis.last_features, analysis));
  const auto add = [&](const char* key, const char* title, const char* lambda, const char* note,
                       const auto& compute) {
    add_table(analysis, {title, {"feature", lambda, "F", "df1", "df2", "p"}, {}, ""}, [&](TextTable& table) {
      const std::vector<separa::FTest> tests = compute();
      for (const Index j : shown)
        table.rows.push_back(cells_of(item_at(analysis.last_features, j), item_at(tests, j)));
      table.note = excerpt_note(shown.size(), static_cast<Index>(tests.size()), "feature") + note;
      std::vector<double> f;
      std::vector<double> p_values;
      for (const separa::FTest& test : tests) {
        f.push_back(test.f);
        p_values.push_back(test.p_value);
      }
      analysis.vectors.emplace_back(key, f);
      analysis.vectors.emplace_back(concat(key, "_p_values"), p_values);
    });
  };
  add("univariate_f", "Univariate F", "Wilks' lambda", "Whether the class means of each feature differ.",
      [&] {
        return with_data(model, rows, [](const auto&... data) { return separa::univariate_f(data...); });
      });
  add("f_to_remove", "F-to-remove", "partial lambda", "What each feature adds to all the others.",
      [&] { return tests_to_remove(model, rows, flags); });
}

/// Ascending. The library counts rows from 0 among those that it saw.
std::vector<std::int64_t> lines_at(const Rows& rows, const std::vector<Index>& indices) {
  std::vector<std::int64_t> lines;
  for (const Index i : indices) lines.push_back(item_at(rows.lines, i));
  std::sort(lines.begin(), lines.end());
  return lines;
}

std::string rows_on(const std::vector<std::int64_t>& lines) {
  return (lines.size() == 1 ? "row on " : "rows on ") + lines_text(lines);
}

/// The remedies of findings, as flags that the same file will take.
class Advice {
 public:
  Advice(const std::vector<Finding>& findings, const Model& model, const Rows& all, const Schema& schema,
         const Analysis& analysis)
      : model_(model),
        all_(all),
        columns_(schema.columns),
        column_of_(schema.feature_columns()),
        analysis_(analysis),
        common_(common_transform(findings)) {}

  std::string operator()(const Finding& finding) const {
    using Kind = Finding::Kind;
    switch (finding.kind) {
      case Kind::several_groups:
        return "Try the mda command, which finds the groups. If they lie along a curve, give --kernel.";
      case Kind::unequal_covariances:
        return "Try the qda command or --kernel, and keep it if it validates better.";
      case Kind::zero_inflated:
      case Kind::skewed:
        return transforms(finding);
      case Kind::outliers:
        return "Look for errors there, and compare a fit with --robust, which leaves such rows out.";
      case Kind::collinear:
        return "That seldom harms predictions. Compare a fit with --select, which is easier to read.";
      case Kind::few_rows:
        if (!finding.indices.empty()) return finding.remedy;
        return analysis_.confusion.value().validated ? "The validated figures above allow for that."
                                                     : "Judge the model by --cv 10.";
      case Kind::label_leak:
        return finding.remedy + exclusion(finding);
      case Kind::never_predicted:
        return "If a rare class matters more than its share, give --priors equal, and judge by its recall.";
      default:
        return finding.remedy;
    }
  }

 private:
  /// The features that a finding names, among those that were read. A component is none of them.
  std::vector<Index> features_of(const Finding& finding) const {
    if (model_.step<KernelMap>() != nullptr) return finding.indices;
    if (model_.step<Pca>() != nullptr) return {};
    std::vector<Index> features = finding.indices;
    if (const auto* selection = model_.step<separa::Selection>()) {
      for (Index& j : features) j = item_at(selection->features(), j);
    }
    return features;
  }

  const Column& column(Index feature) const { return item_at(columns_, item_at(column_of_, feature)); }

  /// The check saw neither the rows with holes nor those that --robust left out.
  bool allows(Index feature, Transform transform) const {
    const auto values = view(all_).col(feature).array();
    return !column(feature).categorical && column(feature).function.empty() &&
           !(transform == Transform::logarithm ? (values <= 0).any() : (values < 0).any());
  }

  /// A name with a comma needs a flag of its own.
  std::string flag(const char* name, const std::vector<Index>& features) const {
    std::vector<std::string> values{""};
    for (std::size_t i = 0; i < features.size(); ++i) {
      if (i > 0 && &column(features[i]) == &column(features[i - 1])) continue;
      const std::string& own = column(features[i]).name;
      if (own.find(',') != std::string::npos) {
        values.push_back(own);
      } else {
        values[0] += (values[0].empty() ? "" : ",") + own;
      }
    }
    std::string text;
    for (const std::string& value : values) {
      if (!value.empty()) text += with_value(name, value);
    }
    return text;
  }

  static std::string with_value(const char* name, const std::string& value) {
    return concat(' ', name, value[0] == '-' ? '=' : ' ', shell_word(value));
  }

  std::string exclusion(const Finding& finding) const {
    const std::vector<Index> features = features_of(finding);
    return features.empty() ? "" : " For that, give" + flag("--exclude", features);
  }

  std::vector<Index> transformable(const Finding& finding) const {
    std::vector<Index> features;
    if (finding.transform == Transform::none) return features;
    for (const Index j : features_of(finding)) {
      if (allows(j, finding.transform)) features.push_back(j);
    }
    return features;
  }

  /// Where very many columns need one transform, as genes do, all are best treated alike.
  Transform common_transform(const std::vector<Finding>& findings) const {
    constexpr std::size_t most_named = 40;
    for (const Finding& finding : findings) {
      bool all = transformable(finding).size() > most_named;
      for (Index j = 0; all && j < view(all_).cols(); ++j) all = allows(j, finding.transform);
      if (all) return finding.transform;
    }
    return Transform::none;
  }

  std::string transforms(const Finding& finding) const {
    const std::vector<Index> features = transformable(finding);
    if (features.empty()) return "No flag mends that, so trust validated figures rather than the posteriors.";
    const bool logarithm = (common_ != Transform::none ? common_ : finding.transform) == Transform::logarithm;
    const char* name = logarithm ? "--log" : "--sqrt";
    return concat("Compare a fit to ", logarithm ? "logarithms:" : "square roots:",
                  common_ != Transform::none
                      ? with_value(name, columns_.front().name + ':' + columns_.back().name)
                      : flag(name, features));
  }

  const Model& model_;
  const Rows& all_;
  const std::vector<Column>& columns_;
  std::vector<std::ptrdiff_t> column_of_;
  const Analysis& analysis_;
  Transform common_;
};

/// A class that is never predicted comes first, and is judged by the confusion matrix that the user sees.
template <class Fitted>
std::vector<Finding> findings_of(const Fitted& last, const Model& model, const Rows& rows,
                                 const Analysis& analysis) {
  const auto classes = static_cast<Index>(analysis.classes.size());
  Eigen::MatrixXd counts(classes, classes);
  for (Index a = 0; a < classes; ++a) {
    for (Index b = 0; b < classes; ++b)
      counts(a, b) = static_cast<double>(item_at(item_at(analysis.confusion.value().counts, a), b));
  }
  std::vector<Finding> findings =
      separa::check_predictions(last, separa::ConfusionMatrix(analysis.classes, counts));
  for (Finding& finding :
       model.step<KernelMap>() != nullptr
           ? separa::check_assumptions(separa::Pipeline<Fitted>(model.steps(), last), view(rows), rows.labels,
                                       analysis.features, rows.groups)
           : separa::check_assumptions(last, view(rows), rows.labels, analysis.last_features, rows.groups)) {
    if (finding.kind != Finding::Kind::never_predicted) findings.push_back(std::move(finding));
  }
  return findings;
}

std::vector<Finding> findings_of(const Pca& pca, const Model& /*model*/, const Rows& rows,
                                 const Analysis& /*analysis*/) {
  return separa::check_assumptions(pca, view(rows));
}

/// Whether a feature's variance is far above that of the typical other one.
bool dwarfs_the_others(std::size_t feature, std::vector<double> squares) {
  constexpr double far_above = 25;  // Five times the spread.
  const double own = std::exchange(squares[feature], 0);
  squares.erase(std::remove(squares.begin(), squares.end(), 0), squares.end());
  std::sort(squares.begin(), squares.end());
  return !squares.empty() && own >= far_above * squares[squares.size() / 2];
}

}  // namespace

void add_tests(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis) {
  add_manova(model, rows, analysis);
  add_box_m(model, rows, analysis);
  add_feature_tests(model, rows, flags, analysis);
}

void add_findings(const Model& model, const Rows& rows, const Rows& all, const Schema& schema,
                  Analysis& analysis) {
  const auto check = [&](const auto& last) { return findings_of(last, model, rows, analysis); };
  try {
    std::vector<Finding> findings = with_last_step(model, check);
    const Advice advice(findings, model, all, schema, analysis);
    std::vector<std::string> sentences;
    for (Finding& finding : findings) {
      if (finding.kind == Finding::Kind::outliers) {
        if (analysis.outliers_left_out) continue;  // Among the rest, some are always the farthest.
        analysis.outlier_lines = lines_at(rows, finding.indices);
        const bool one = finding.indices.size() == 1;
        finding.message =
            concat("The ", rows_on(analysis.outlier_lines), one ? " lies" : " lie", " very far from ",
                   model.pca ? "the others."
                   : one     ? "its class."
                             : "their classes.");
      }
      sentences.push_back(finding.message + ' ' + advice(finding));
    }
    if (!model.pca || !sentences.empty()) analysis.findings = std::move(sentences);
  } catch (const separa::Error& error) {
    analysis.notes.push_back(concat("The assumptions were not checked: ", explained(error), '.'));
  }
}

void warn_of_units(const Model& model, const Rows& given, const ModelFlags& flags, Analysis& analysis) {
  constexpr double much = 1.0 / 3;  // Of the variance.
  const Pca* pca = model.steps().empty() ? model.last<Pca>() : std::get_if<Pca>(&model.steps().front());
  if (pca == nullptr || flags.standardize || pca->variances().size() == 0 || given.count == 0) return;
  Index first = 0;
  const double share = variance_shares(*pca).maxCoeff(&first);
  if (share < much) return;
  std::optional<Rows> fitted;
  if (flags.robust) fitted = without_outliers(model, given);
  if (flags.estimate_missing) fitted = completed(model, fitted ? *fitted : given, separa::Fill::keeping_ties);
  const Rows& rows = fitted ? *fitted : given;
  const auto feature = static_cast<std::size_t>(first);
  std::vector<double> squares = squares_about_means(rows);
  if (!dwarfs_the_others(feature, squares)) return;

  // The one column is searched, since even a quiet run of many rows comes here.
  const RowMatrix column = view(rows).col(first);
  const separa::Outliers wild = separa::find_outliers(view(column));
  const double mean = wild.weights().dot(column.col(0)) / wild.weights().sum();
  squares[feature] = (wild.weights().array() * (column.col(0).array() - mean)).square().sum();
  analysis.notes.push_back(concat(
      in_quotes(item_at(analysis.features, first)), " holds ", percent_right(std::min(share, 1.0)),
      " of the variance, ",
      flags.robust || wild.rows().empty() || dwarfs_the_others(feature, squares)
          ? "so its units dominate the components. If the features have different units, give --standardize."
          : concat("because of the ", rows_on(lines_at(rows, wild.rows())),
                   ". Correct the file, or give --robust.")));
}

}  // namespace cli
