// The tests of a classifier's data, and the check of its assumptions.
#include <separa/assumptions.hpp>
#include <separa/box_m.hpp>
#include <separa/feature_tests.hpp>
#include <separa/manova.hpp>

#include "describing.hpp"
#include "tabulate.hpp"

namespace cli {
namespace {

using Eigen::Index;

/// The library's message, with its remedies spelled as flags.
std::string in_flags(std::string message) {
  for (const auto& [name, flag] :
       {std::pair<std::string, std::string>{"Pooling::automatic()", "--pooling auto"},
        {"Shrinkage::none()", "--shrinkage none"},
        {"Shrinkage::oas()", "--shrinkage oas"},
        {"Divisor::maximum_likelihood", "--divisor maximum-likelihood"},
        {"SaveOptions::covariance", "--save-covariance"},
        {"find_outliers", "--robust"},
        {"select_features", "--select"},
        {"fit_kernel_map", "--kernel"},
        {"PCA in fit_pipeline", "--pca N"},
        {"Take logarithms", "Take logarithms (--log)"},
        {"variance_fraction", "--variance-fraction"}}) {
    if (const std::size_t at = message.find(name); at != std::string::npos)
      message.replace(at, name.size(), flag);
  }
  return message;
}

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

/// The library counts rows from 0 among those that it saw; the user needs the file's lines.
std::string far_rows_text(const std::vector<std::int64_t>& lines) {
  return lines.size() == 1 ? "The row on " + lines_text(lines) + " lies very far from its class."
                           : "The rows on " + lines_text(lines) + " lie very far from their classes.";
}

}  // namespace

void add_tests(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis) {
  add_manova(model, rows, analysis);
  add_box_m(model, rows, analysis);
  add_feature_tests(model, rows, flags, analysis);
}

void add_findings(const Model& model, const Rows& rows, Analysis& analysis) {
  const auto check = [&](const auto& last) {
    std::vector<separa::Finding> findings;
    if constexpr (classifies<decltype(last)>) {
      using Pipeline = separa::Pipeline<std::decay_t<decltype(last)>>;
      findings = model.step<KernelMap>() != nullptr
                     ? separa::check_assumptions(Pipeline(model.steps(), last), view(rows), rows.labels,
                                                 analysis.features)
                     : separa::check_assumptions(last, view(rows), rows.labels, analysis.last_features);
    }
    return findings;
  };
  try {
    std::vector<std::string> sentences;
    for (separa::Finding& finding : with_last_step(model, check)) {
      if (finding.kind == separa::Finding::Kind::outliers) {
        if (analysis.outliers_left_out) continue;  // Among the rest, some are always the farthest.
        for (const Index i : finding.indices) analysis.outlier_lines.push_back(item_at(rows.lines, i));
        std::sort(analysis.outlier_lines.begin(), analysis.outlier_lines.end());
        finding.message = far_rows_text(analysis.outlier_lines);
      }
      sentences.push_back(finding.message + ' ' + in_flags(finding.remedy));
    }
    analysis.findings = std::move(sentences);
  } catch (const separa::Error& error) {
    analysis.notes.push_back(concat("The assumptions were not checked: ", explained(error), '.'));
  }
}

}  // namespace cli
