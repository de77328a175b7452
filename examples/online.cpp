// An online classifier of 64 drifting features. It forgets old rows, and is saved and resumed halfway.
#include <iostream>
#include <separa/json.hpp>
#include <separa/separa.hpp>

#include "support/noise.hpp"

using Memory = separa::PooledMoments<bool>;

/// Predicts each batch from the past, then learns from it. Returns the share of errors.
static double follow(Memory& memory, unsigned first, unsigned last) {
  double errors = 0;
  for (unsigned time = first; time < last; ++time) {
    std::vector<bool> y(100, false);
    std::fill(y.begin() + 50, y.end(), true);
    Eigen::MatrixXd X = example::noise(100, 64, time).array() + 0.02 * time;  // The drift.
    X.bottomRows(50).array() += 0.6;

    if (memory.rows() > 0) {
      errors += 1 - separa::accuracy(separa::confusion_matrix(y, separa::fit_lda(memory).predict(X)));
    }
    memory *= 0.75;
    memory.add(X, y);
  }
  return errors / (last - first);
}

int main() {
  Memory memory(64);
  std::cout << "Error rate before the pause: " << follow(memory, 0, 40) << '\n';
  separa::save(memory, "online.json");

  auto resumed = separa::load<Memory>("online.json");
  const double rate = follow(resumed, 40, 80);
  std::cout << "Error rate after it: " << rate << '\n';
  return rate < 0.1 && rate == follow(memory, 40, 80) ? 0 : 1;  // The pause changed nothing.
}
