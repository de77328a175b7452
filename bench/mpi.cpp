// The merge of every rank's moments. Start it through mpiexec.
#include "separa/mpi.hpp"

#include <cstdlib>
#include <iostream>

#include "harness.hpp"

namespace bench::mpi {

void time_merge(benchmark::State& state, const Shape& shape) {
  const auto& [X, y] = Data<ByRows<double>>::of(shape);
  separa::ClassMoments<int> moments(shape.features);
  moments.add(X, y);
  MPI_Barrier(MPI_COMM_WORLD);
  for ([[maybe_unused]] auto iteration : state) {
    const auto merged = separa::all_reduce(moments, MPI_COMM_WORLD);
    benchmark::DoNotOptimize(&merged);
  }
}

const Suite suite([] {
  MPI_Init(nullptr, nullptr);
  std::atexit([] { MPI_Finalize(); });
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {
    std::cout.setstate(std::ios::badbit);
    std::cerr.setstate(std::ios::badbit);
  }
  for (const Shape shape : {tiny, Shape{1000, 64, 10}, Shape{1000, 784, 10}}) {
    // Every rank must make the same number of calls, so the clock may not choose it.
    benchmark::RegisterBenchmark(("all_reduce/" + shape.name()).c_str(), time_merge, shape)
        ->Iterations(10'000 / shape.features)
        ->UseRealTime()
        ->Unit(benchmark::kMicrosecond);
  }
});

}  // namespace bench::mpi
