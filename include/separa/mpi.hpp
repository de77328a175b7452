// Merges the moments of every MPI rank. Link the program with MPI to use it.
#pragma once

#include <mpi.h>

#include <vector>

#include "separa/class_moments.hpp"
#include "separa/detail/modules/mpi/ranks.hpp"

namespace separa {

/// The moments of all the ranks' rows, with the same bits on every rank. It is collective: each rank of
/// `communicator` must call it, also one that has no rows. An error is raised on all ranks alike.
///
///     separa::Moments mine(p);
///     mine.add(my_rows);
///     auto pca = separa::fit_pca(separa::all_reduce(mine, MPI_COMM_WORLD));
inline Moments all_reduce(const Moments& moments, MPI_Comm communicator) {
  const detail::mpi::Ranks ranks(communicator);
  ranks.require_alike(detail::Access::statistic(moments), /*label_signature=*/0);
  return detail::Access::make<Moments>(ranks.merged(detail::Access::statistic(moments)));
}

/// The same for `PooledMoments` and `ClassMoments`. The ranks may hold different classes.
template <class Label, detail::Scatter Kind>
LabeledMoments<Label, Kind> all_reduce(const LabeledMoments<Label, Kind>& moments, MPI_Comm communicator) {
  const detail::mpi::Ranks ranks(communicator);
  ranks.require_alike(detail::Access::statistic(moments), detail::mpi::label_signature<Label>);
  const std::vector<Label> classes = ranks.united(moments.classes());
  std::vector<Index> positions;
  for (const Label& label : moments.classes()) positions.push_back(detail::position_of(classes, label));
  return detail::Access::make<LabeledMoments<Label, Kind>>(
      classes,
      ranks.merged(detail::Access::statistic(moments).regrouped(Kind, detail::size_of(classes), positions)));
}

}  // namespace separa
