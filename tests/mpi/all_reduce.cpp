// Every rank makes the same rows, adds its share, and compares the merge with one pass over them all.
#include <algorithm>
#include <separa/lda.hpp>
#include <separa/mpi.hpp>
#include <separa/qda.hpp>
#include <string>

#include "build/check.hpp"

namespace {

using build_test::near;
using build_test::require;
using build_test::Sample;
using Eigen::Index;

constexpr Index features = 5;
int rank = 0;
int ranks = 1;

/// Sorted by class, so that the ranks hold different classes.
Sample sorted_sample(double offset) {
  const Sample mixed = build_test::gaussian_classes(900, features, 3, 0.7);
  Sample sorted = mixed;
  for (Index i = 0; i < 900; ++i) sorted.X.row(i % 3 * 300 + i / 3) = mixed.X.row(i).array() + offset;
  std::sort(sorted.y.begin(), sorted.y.end());
  return sorted;
}

/// Consecutive rows for each rank. Of more than two ranks, the first gets none.
Sample share_of(const Sample& all) {
  const Index idle = ranks > 2 ? 1 : 0;
  const auto start = [&](Index r) { return all.X.rows() * std::max<Index>(r - idle, 0) / (ranks - idle); };
  const Index first = start(rank);
  const Index last = start(rank + 1);
  return {all.X.middleRows(first, last - first), {all.y.begin() + first, all.y.begin() + last}};
}

bool is_the_same_on_all_ranks(const Eigen::MatrixXd& mine) {
  Eigen::MatrixXd first = mine;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return first == mine;
}

template <class Moments>
Moments merged(const Sample& all) {
  const Sample mine = share_of(all);
  return separa::all_reduce(Moments(features).add(mine.X, mine.y), MPI_COMM_WORLD);
}

void merged_moments_give_the_one_pass_model(const Sample& all) {
  const auto pooled = merged<separa::PooledMoments<int>>(all);
  require(pooled.rows() == 900 && pooled.counts() == Eigen::Vector3d::Constant(300), "the counts add up");
  const Eigen::MatrixXd lda = separa::fit_lda(pooled).predict_proba(all.X);
  require(near(lda, separa::fit_lda(all.X, all.y).predict_proba(all.X), 1e-9), "LDA equals one pass");
  require(is_the_same_on_all_ranks(lda), "every rank has the same LDA, bit for bit");

  const Eigen::MatrixXd qda = separa::fit_qda(merged<separa::ClassMoments<int>>(all)).predict_proba(all.X);
  require(near(qda, separa::fit_qda(all.X, all.y).predict_proba(all.X), 1e-9), "QDA equals one pass");
  require(is_the_same_on_all_ranks(qda), "every rank has the same QDA, bit for bit");

  const auto total = separa::all_reduce(separa::Moments(features).add(share_of(all).X), MPI_COMM_WORLD);
  const Eigen::MatrixXd centered = all.X.rowwise() - all.X.colwise().mean();
  require(near(total.covariance(), centered.transpose().lazyProduct(centered) / 899, 1e-9),
          "the covariance equals the textbook's");
}

void text_labels_are_merged_by_name() {
  separa::PooledMoments<std::string> mine(1);
  mine.add_one(Eigen::VectorXd::Constant(1, rank), std::string(static_cast<std::size_t>(rank), 'a'));
  mine.add_one(Eigen::VectorXd::Constant(1, rank), "shared");
  const auto all = separa::all_reduce(mine, MPI_COMM_WORLD);
  require(all.counts().size() == ranks + 1 && all.classes().back() == "shared", "the classes are the union");
  require(all.counts()(ranks) == ranks, "a shared class has every rank's row");
  require(all.classes()[static_cast<std::size_t>(rank)] == mine.classes()[0] && all.means()(rank, 0) == rank,
          "a rank's own class keeps its name and its mean");
}

void ranks_without_rows_give_empty_moments() {
  const auto none = separa::all_reduce(separa::ClassMoments<int>(features), MPI_COMM_WORLD);
  require(none.rows() == 0 && none.classes().empty() && none.features() == features,
          "nothing merges to nothing");
}

template <class Moments>
std::string error_of(const Moments& moments, MPI_Comm communicator = MPI_COMM_WORLD) {
  try {
    separa::all_reduce(moments, communicator);
  } catch (const separa::Error& error) {
    return error.what();
  }
  return {};
}

void every_rank_gets_the_error() {
  const bool last = rank == ranks - 1;
  const std::string culprit = "rank " + std::to_string(ranks - 1);
  require(error_of(separa::PooledMoments<int>(last ? 4 : 3))
                  .find(culprit + " has 4 features where rank 0 has 3") == 0,
          "another width is named on every rank");
  const std::string mixed = last ? error_of(separa::Moments(3)) : error_of(separa::ClassMoments<int>(3));
  require(mixed.find(culprit + " holds another type") == 0, "another type is named on every rank");
  const auto far = separa::Moments(1).add_one(Eigen::VectorXd::Constant(1, last ? 1e200 : 0));
  require(error_of(far).find("overflows") != std::string::npos, "an overflow is reported on every rank");
}

void an_intercommunicator_is_refused() {
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? 0 : 1, rank, &group);
  MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank == 0 ? 1 : 0, /*tag=*/0, &between);
  require(error_of(separa::Moments(3), between).find("intercommunicator") != std::string::npos,
          "an intercommunicator is refused on every rank");
  MPI_Comm_free(&between);
  MPI_Comm_free(&group);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) every_rank_gets_the_error();
  if (ranks > 1) an_intercommunicator_is_refused();
  merged_moments_give_the_one_pass_model(build_test::gaussian_classes(900, features, 3, 0.7));
  merged_moments_give_the_one_pass_model(sorted_sample(1e5));
  text_labels_are_merged_by_name();
  ranks_without_rows_give_empty_moments();
  MPI_Finalize();
}
