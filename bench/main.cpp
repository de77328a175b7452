// Runs the benchmarks. Beside Google Benchmark's options, it takes --path=avx512|avx2|baseline.
#include <iostream>
#include <string>

#include "harness.hpp"
#include "separa/kernel/dispatch.hpp"

void bench::add(const std::string& name, Index rows, double bytes, double operations,
                const std::function<void(benchmark::State&)>& run) {
  const auto counted = [=](benchmark::State& state) {
    run(state);
    const auto rate = [](double amount) {
      return benchmark::Counter(amount, benchmark::Counter::kIsIterationInvariantRate);
    };
    state.counters["rows"] = rate(static_cast<double>(rows));
    state.counters["bytes"] = rate(bytes);
    if (operations > 0) state.counters["FLOP"] = rate(operations);
  };
  benchmark::RegisterBenchmark(name.c_str(), counted)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

namespace {

bool force_path(const std::string& option) {
  using separa::kernel::Path;
  for (const Path path : {Path::avx512, Path::avx2, Path::baseline}) {
    if (option == std::string("--path=") + name(path)) return separa::kernel::force_path(path);
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) {
    if (force_path(argv[i])) continue;
    std::cerr << argv[i] << " is not an option, or names a kernel path that this processor lacks\n";
    return 2;
  }
  benchmark::AddCustomContext("kernel path", name(separa::kernel::active_path()));
  for (const auto add_all : bench::Suite::all()) add_all();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
