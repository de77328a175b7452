// Each MPI rank reads its own rows, and all of them fit the same LDA. Run it with `mpiexec -n 3`.
#include <iostream>
#include <random>
#include <separa/lda.hpp>
#include <separa/mpi.hpp>

namespace {

struct Shard {
  Eigen::MatrixXd X;
  Eigen::VectorXi y;
};

/// Stands for a rank's file. It holds two neighboring classes, and class k is centered on (2 k, 0, 0, 0).
Shard read_shard(int rank) {
  std::mt19937 random(static_cast<unsigned>(rank));
  std::normal_distribution<double> noise;
  Shard shard{Eigen::MatrixXd::NullaryExpr(10'000, 4, [&] { return noise(random); }),
              Eigen::VectorXi::LinSpaced(10'000, rank, rank + 1)};
  shard.X.col(0) += 2 * shard.y.cast<double>();
  return shard;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto [X, y] = read_shard(rank);

  // [merge]
  separa::PooledMoments<int> mine(X.cols());
  mine.add(X, y);
  const auto all = separa::all_reduce(mine, MPI_COMM_WORLD);
  const auto lda = separa::fit_lda(all);  // The same model on every rank.
  // [/merge]

  if (rank == 0) {
    std::cout << "Rank 0 read " << mine.rows() << " rows of " << mine.classes().size()
              << " classes. The model has seen " << all.rows() << " rows of " << lda.classes().size()
              << " classes.\n"
              << "Its first direction is near (1, 0, 0, 0): " << lda.directions().col(0).transpose() << '\n';
  }
  MPI_Finalize();
}
