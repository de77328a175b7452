// A sentence, in place of a page of candidates, for a call on a kind of input that it does not take.
#pragma once

#include <type_traits>
#include <vector>

#include "separa/detail/core/input/input.hpp"
#include "separa/options.hpp"

namespace separa {

namespace detail {

/// A kind of input whose rows may be incomplete specializes this, and `Refused` with a sentence of its own.
template <class Input>
inline constexpr bool may_be_incomplete = false;

template <class Input>
inline constexpr bool is_std_vector = false;
template <class Item>
inline constexpr bool is_std_vector<std::vector<Item>> = true;

/// A call that returns this does not compile, so its overload needs no body.
template <class Input>
struct Refused {
  static_assert(!is_std_vector<Input>,
                "separa: the data must be an Eigen matrix with one observation a row; copy nested vectors "
                "into one, or view a flat vector with separa::as_rows(values, features)");
  static_assert(!is_sparse<Input>,
                "separa: this call takes no sparse matrix; pass X.toDense(), or the scores of a PCA of X");
};

template <class Input>
using NeedsMatrix = std::enable_if_t<is_std_vector<Input>, Refused<Input>>;
template <class Input>
using NeedsComplete = std::enable_if_t<is_std_vector<Input> || may_be_incomplete<Input>, Refused<Input>>;
template <class Input>
using NeedsDense =
    std::enable_if_t<is_std_vector<Input> || may_be_incomplete<Input> || is_sparse<Input>, Refused<Input>>;

template <class Options>
struct WrongOptions {
  static_assert(sizeof(Options) == 0,
                "separa: fit_qda takes QdaOptions, and fit_lda and fit_fisher take LdaOptions");
};

template <class Wrong, class... Arguments>
using RefusesOptions = std::enable_if_t<(std::is_same_v<Arguments, Wrong> || ...), WrongOptions<Wrong>>;

}  // namespace detail

template <class Input, class... Rest>
detail::NeedsMatrix<Input> fit_pca(const Input&, const Rest&...);
template <class Input, class... Rest>
detail::NeedsMatrix<Input> fit_fisher(const Input&, const Rest&...);
template <class Input, class... Rest>
detail::NeedsMatrix<Input> fit_lda(const Input&, const Rest&...);
template <class Input, class... Rest>
detail::NeedsMatrix<Input> fit_qda(const Input&, const Rest&...);

template <class... Arguments>
detail::RefusesOptions<QdaOptions, Arguments...> fit_fisher(const Arguments&...);
template <class... Arguments>
detail::RefusesOptions<QdaOptions, Arguments...> fit_lda(const Arguments&...);
template <class... Arguments>
detail::RefusesOptions<LdaOptions, Arguments...> fit_qda(const Arguments&...);

}  // namespace separa
