// The collective steps of a merge. Each check reads data that every rank has, so all fail or none does.
#pragma once

#include <mpi.h>

#include <climits>
#include <numeric>
#include <set>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/modules/mpi/messages.hpp"

namespace separa::detail::mpi {

/// A call returns a failure only if the program has replaced MPI's own handler, which aborts.
inline void check(int status) {
  if (status != MPI_SUCCESS) fail(ErrorCode::communication, "an MPI call failed with error code ", status);
}

/// MPI counts in `int`.
inline int checked_count(std::int64_t count) {
  if (count > INT_MAX) {
    fail(ErrorCode::too_large, "an MPI message of ", count, " items is over the limit of ", INT_MAX,
         "; use fewer classes or features");
  }
  return static_cast<int>(count);
}

/// Whole statistics as MPI's items, and their merge as its operation.
class Reduction {
 public:
  explicit Reduction(Index doubles) {
    check(MPI_Type_contiguous(checked_count(doubles), MPI_DOUBLE, &type_));
    check(MPI_Type_commit(&type_));
    check(MPI_Op_create(merge, /*commute=*/1, &operation_));
  }
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;
  ~Reduction() {
    MPI_Op_free(&operation_);
    MPI_Type_free(&type_);
  }

  /// MPI_Allreduce may round differently on each rank, so one rank's result is sent to all.
  std::vector<double> operator()(const std::vector<double>& mine, MPI_Comm communicator) const {
    std::vector<double> all(mine.size());
    check(MPI_Reduce(mine.data(), all.data(), 1, type_, operation_, 0, communicator));
    check(MPI_Bcast(all.data(), 1, type_, 0, communicator));
    return all;
  }

 private:
  static void merge(void* other, void* total, int* /*one*/, MPI_Datatype* /*type*/) {
    Statistic sum = unpack(static_cast<double*>(total));
    sum.merge(unpack(static_cast<double*>(other)));
    const std::vector<double> message = pack(sum);
    std::copy(message.begin(), message.end(), static_cast<double*>(total));
  }

  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op operation_ = MPI_OP_NULL;
};

class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator) : communicator_(communicator) {
    int two_groups = 0;
    check(MPI_Comm_test_inter(communicator, &two_groups));
    if (two_groups != 0) {
      fail(ErrorCode::communication,
           "all_reduce was given an intercommunicator, whose collectives exchange data "
           "between two groups; join them with MPI_Intercomm_merge, or pass one group's own communicator");
    }
    check(MPI_Comm_size(communicator, &count_));
  }

  /// Names the first rank whose moments are of another type or width than rank 0's.
  void require_alike(const Statistic& statistic, std::int64_t label_signature) const {
    const std::vector<std::int64_t> types =
        gather(2 * label_signature + (statistic.kind == Scatter::per_class ? 1 : 0));
    const std::vector<std::int64_t> widths = gather(statistic.features());
    for (Index rank = 1; rank < count_; ++rank) {
      if (at(types, rank) != types[0]) {
        fail(ErrorCode::size_mismatch, "rank ", rank, " holds another type of moments or labels than rank 0");
      }
      if (at(widths, rank) != widths[0]) {
        fail(ErrorCode::size_mismatch, "rank ", rank, " has ", at(widths, rank),
             " features where rank 0 has ", widths[0],
             "; give every rank the same features, also one that has no rows");
      }
    }
  }

  /// The ascending classes that any rank has.
  template <class Label>
  std::vector<Label> united(const std::vector<Label>& classes) const {
    std::string mine;
    for (const Label& label : classes) append(mine, label);
    const std::string all = joined(mine);
    std::set<Label> labels;
    for (const char* next = all.data(); next != all.data() + all.size();) labels.insert(take<Label>(next));
    require_class_limit(size_of(labels));
    return {labels.begin(), labels.end()};
  }

  /// The merge of statistics that have the same groups.
  Statistic merged(const Statistic& mine) const {
    const std::vector<double> message = pack(mine);
    Statistic all = unpack(Reduction(size_of(message))(message, communicator_).data());
    all.require_in_range();
    return all;
  }

 private:
  std::vector<std::int64_t> gather(std::int64_t mine) const {
    std::vector<std::int64_t> all(static_cast<std::size_t>(count_));
    check(MPI_Allgather(&mine, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, communicator_));
    return all;
  }

  /// Every rank's bytes, end to end.
  std::string joined(const std::string& mine) const {
    const std::vector<std::int64_t> wide = gather(size_of(mine));
    const int total = checked_count(std::accumulate(wide.begin(), wide.end(), std::int64_t{0}));
    std::string all(static_cast<std::size_t>(total), '\0');
    const std::vector<int> sizes(wide.begin(), wide.end());
    std::vector<int> starts(sizes.size());
    std::partial_sum(sizes.begin(), sizes.end() - 1, starts.begin() + 1);
    check(MPI_Allgatherv(mine.data(), static_cast<int>(mine.size()), MPI_BYTE, all.data(), sizes.data(),
                         starts.data(), MPI_BYTE, communicator_));
    return all;
  }

  MPI_Comm communicator_;
  int count_ = 0;
};

}  // namespace separa::detail::mpi
