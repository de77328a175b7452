#include "validation.hpp"

#include <future>
#include <numeric>

#include "classes.hpp"
#include "progress.hpp"

namespace cli {
namespace {

constexpr std::ptrdiff_t default_folds = 10;
constexpr std::size_t most_refitted_rows = 1000;

/// Whether the library validates this model faster than by fitting it again and again.
bool is_plain(const ModelFlags& flags) { return flags.needs_rows() == nullptr; }

/// Given priors follow the classes, of which a fold's training rows may lack some.
ModelFlags flags_for(const Rows& training, const std::vector<std::string>& classes, const ModelFlags& flags) {
  ModelFlags own = flags;
  const auto restrict = [&](auto& list) {
    if (list.size() != classes.size()) return;
    const auto all = std::exchange(list, {});
    for (const std::string& name : classes_among(training.labels))
      list.push_back(all[position_of(classes, name)]);
  };
  restrict(own.priors);
  restrict(own.subclasses);
  return own;
}

ModelPointer fit_without(std::ptrdiff_t fold, const Rows& training, const ModelFlags& flags) {
  try {
    return fit_rows(training, flags);
  } catch (const std::runtime_error& error) {
    fail("without fold ", fold + 1, ", ", in_flags(error.what()));
  }
}

/// Every step is fitted again without the fold: outliers, selection, components, kernel map and estimates.
Predictions refitted_predictions(const Rows& rows, const std::vector<std::string>& classes,
                                 const std::vector<std::ptrdiff_t>& folds, const Request& request,
                                 bool with_posteriors) {
  const std::ptrdiff_t count = *std::max_element(folds.begin(), folds.end()) + 1;
  Progress progress(request.reading.show_progress, "Validating", count);
  const std::size_t width = with_posteriors ? classes.size() : 0;
  Predictions all{std::vector<std::size_t>(rows.count), {width, std::vector<double>(rows.count * width)}};
  for (std::ptrdiff_t fold = 0; fold < count; ++fold) {
    progress.show(static_cast<std::uintmax_t>(fold), concat("fold ", fold + 1, " of ", count));
    const Rows training = rows.where([&](std::size_t i) { return folds[i] != fold; });
    const ModelPointer model = fit_without(fold, training, flags_for(training, classes, request.flags));
    const Rows left_out = rows.where([&](std::size_t i) { return folds[i] == fold; });
    const Predictions own = predictions_of(*model, left_out, with_posteriors);
    std::vector<std::size_t> columns;
    append_positions(columns, classes, classes_of(*model));
    for (std::size_t i = 0, next = 0; i < rows.count; ++i) {
      if (folds[i] != fold) continue;
      all.classes[i] = columns[own.classes[next]];
      for (std::size_t k = 0; k < own.posteriors.columns; ++k)
        all.posteriors.values[i * width + columns[k]] = own.posteriors.row(next)[k];
      ++next;
    }
  }
  return all;
}

/// The library's validation is one call, so only its time can be shown.
template <class Work>
Predictions showing_time(bool enabled, const Work& work) {
  if (!enabled) return work();
  Progress progress(true, "Validating", std::nullopt);
  auto result = std::async(std::launch::async, work);
  for (int seconds = 1; result.wait_for(std::chrono::seconds(1)) != std::future_status::ready; ++seconds) {
    progress.show(0, concat("for ", seconds, " s"));
  }
  return result.get();
}

/// The folds and their description.
Validated plan(const Rows& rows, const Model& model, const Request& request) {
  const ModelFlags& flags = request.flags;
  const std::ptrdiff_t asked = request.cv.empty() || request.cv == "loo" ? 0 : std::stol(request.cv);
  if (!rows.groups.empty()) {
    const std::size_t groups = classes_among(rows.groups).size();
    if (groups < 2) fail("--groups needs at least two groups, and every row is in the same one");
    return {asked > 0 ? concat("left-out groups (", asked, " folds)")
                      : concat("left-out groups (each of ", groups, " in turn)"),
            deal_folds(rows, asked, flags.seed),
            {}};
  }
  const auto count = static_cast<std::ptrdiff_t>(rows.count);
  const bool has_formula = is_plain(flags) && !flags.components && rows.count > 2 * rows.features &&
                           has_leave_one_out_formula(model);
  if (request.cv == "loo" || (asked == 0 && (has_formula || count <= default_folds))) {
    Validated validated{"left-out rows (leave-one-out)", {}, {}};
    if (is_plain(flags)) return validated;
    if (rows.count > most_refitted_rows) {
      fail("with ", flags.needs_rows(), ", --cv loo refits for every row, so it takes up to ",
           counted(most_refitted_rows, "row"), "; give --cv 10");
    }
    validated.folds.resize(rows.count);
    std::iota(validated.folds.begin(), validated.folds.end(), 0);
    return validated;
  }
  const std::ptrdiff_t folds = asked > 0 ? asked : default_folds;
  return {concat("left-out rows (", folds, " folds)"), deal_folds(rows, folds, flags.seed), {}};
}

}  // namespace

bool is_cheap_to_validate(const Rows& rows, const Model& model, const ModelFlags& flags) {
  constexpr double most_work = 1e10;  // Of one fit, in multiply-adds; about half a second.
  constexpr double passes_of_em = 200;
  constexpr double passes_for_outliers = 50;
  constexpr double work_of_a_posterior = 100;  // With its exponential, and its place in memory.
  constexpr double least_width = 16;           // Narrower rows cost as much.
  const auto n = static_cast<double>(rows.count);
  const auto classes = static_cast<double>(classes_of(model).size());
  const auto work = [&](double p, double passes) {
    const double order = std::min(n, std::max(p, least_width));
    return passes * n * std::max(p, least_width) * order +
           (flags.method == "qda" ? classes : 1) * order * order * order;
  };
  const auto p = static_cast<double>(rows.features);
  const double last_width = flags.kernel ? std::min<double>(flags.landmarks.value_or(1000), n / 3)
                            : flags.pca  ? *flags.pca
                                         : p;
  const bool iterates = flags.method == "mda" || flags.estimate_missing;
  return work(last_width, iterates ? passes_of_em : 1) + (flags.has_steps() ? work(p, 1) : 0) +
             (flags.robust ? work(p, passes_for_outliers) : 0) + work_of_a_posterior * n * classes <=
         most_work;
}

Validated validate(const Rows& rows, const Model& model, const Request& request, bool with_posteriors) {
  Validated validated = plan(rows, model, request);
  const auto by_library = [&] {
    return validated_predictions(rows, request.flags, validated.folds, with_posteriors);
  };
  validated.predictions =
      is_plain(request.flags)
          ? showing_time(request.reading.show_progress, by_library)
          : refitted_predictions(rows, classes_of(model), validated.folds, request, with_posteriors);
  return validated;
}

}  // namespace cli
