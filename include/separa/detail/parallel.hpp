// Threads: OpenMP when the user compiles with it, `Eigen::nbThreads()` of them.
#pragma once

#include <algorithm>
#include <exception>
#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// How many parts to cut `operations` of work into. Small jobs stay whole.
inline Index part_count([[maybe_unused]] double operations) {
#ifdef _OPENMP
  return static_cast<Index>(
      std::clamp<double>(operations / kernel::least_thread_work, 1, Eigen::nbThreads()));
#else
  return 1;
#endif
}

/// Calls `body(part, begin, end)` on `parts` consecutive ranges of [0, count), some perhaps empty.
/// The cuts depend on nothing else, so results repeat bit for bit. The first part's error wins.
/// They fall on multiples of `grain`: by default, whole words of a vector<bool>.
///
/// Without OpenMP the parts run in turn. There can still be several, since a program whose files are built
/// with and without it may link this function from one file and `part_count` from another. For the same
/// reason, ask `part_count` once for each job.
template <class Body>
void for_each_part(Index parts, Index count, const Body& body, Index grain = 64) {
  const Index length = parts > 1 ? kernel::round_up((count + parts - 1) / parts, grain) : count;
  const auto run = [&](Index part) SEPARA_INLINE_LAMBDA {
    const Index begin = smaller(part * length, count);
    body(part, begin, smaller(begin + length, count));
  };
#ifdef _OPENMP
  if (parts > 1) {
    std::vector<std::exception_ptr> errors(static_cast<std::size_t>(parts));
#pragma omp parallel for schedule(static) num_threads(static_cast <int>(parts))
    for (Index part = 0; part < parts; ++part) {
#ifdef __cpp_exceptions
      try {
        run(part);
      } catch (...) {
        at(errors, part) = std::current_exception();
      }
#else
      run(part);
#endif
    }
    for (const auto& error : errors) {
      if (error) std::rethrow_exception(error);
    }
    return;
  }
#endif
  for (Index part = 0; part < larger<Index>(parts, 1); ++part) run(part);
}

/// Calls `body(i)` for each of a few large jobs, which together take about `operations`.
template <class Body>
void for_each_job(Index count, double operations, const Body& body) {
  const auto run = [&body](Index, Index begin, Index end) {
    for (Index i = begin; i < end; ++i) body(i);
  };
  for_each_part(smaller(part_count(operations), count), count, run, 1);
}

}  // namespace separa::detail
