#include <cmath>
#include <iostream>
#include <random>
#include <separa/separa.hpp>
#include <string>
#include <vector>

namespace {

struct Batch {
  Eigen::MatrixXd X;
  std::vector<std::string> y;
};

/// 100 rows of 8 features. The classes are 4 apart on the first feature, and both drift along it.
Batch read_batch(int time) {
  std::mt19937 random(static_cast<unsigned>(time));
  std::normal_distribution<double> noise;
  Batch batch{Eigen::MatrixXd::NullaryExpr(100, 8, [&] { return noise(random); }), {}};
  for (int i = 0; i < 100; ++i) {
    batch.X(i, 0) += 0.05 * time + 4 * (i % 2);
    batch.y.emplace_back(i % 2 == 0 ? "rest" : "move");
  }
  return batch;
}

}  // namespace

int main() {
  // [batches]
  separa::PooledMoments<std::string> moments(8);
  for (int time = 0; time < 200; ++time) {
    const auto [X, y] = read_batch(time);
    moments.add(X, y);
  }
  moments.add_one(Eigen::VectorXd::Zero(8), "rest");
  const auto lda = separa::fit_lda(moments);
  // [/batches]

  // [forgetting]
  const double half_life = 5;  // batches
  separa::PooledMoments<std::string> recent(8);
  for (int time = 0; time < 200; ++time) {
    const auto [X, y] = read_batch(time);
    recent *= std::exp2(-1 / half_life);
    recent.add(X, y);
  }
  // [/forgetting]

  const auto [X, y] = read_batch(200);
  const auto remembering = separa::confusion_matrix(y, lda.predict(X)).errors();
  const auto forgetting = separa::confusion_matrix(y, separa::fit_lda(recent).predict(X)).errors();
  std::cout << "Errors on the next 100 rows: " << remembering << " with all the past, " << forgetting
            << " with forgetting.\n";
  return forgetting < remembering ? 0 : 1;
}
