#include <iostream>
#include <random>
#include <separa/separa.hpp>
#include <vector>

namespace {

struct Batch {
  Eigen::MatrixXd X{1000, 2};
  std::vector<int> y;
};

/// Start and end times in seconds over a year. Jobs take about 6 s in one class and 10 s in the other.
Batch read_batch(unsigned number) {
  std::mt19937 random(number);
  std::uniform_real_distribution<double> start(1.7e9, 1.7e9 + 3e7);
  std::normal_distribution<double> noise;
  Batch batch;
  for (int i = 0; i < 1000; ++i) {
    batch.y.push_back(i % 2);
    batch.X(i, 0) = start(random);
    batch.X(i, 1) = batch.X(i, 0) + 6 + 4 * (i % 2) + noise(random);
  }
  return batch;
}

}  // namespace

int main() {
  // [reread]
  const auto read = [](auto add) {
    for (unsigned number = 0; number < 20; ++number) {
      const Batch batch = read_batch(number);
      add(batch.X, batch.y);
    }
  };
  separa::PooledMoments<int> moments(2);
  read([&](const auto& X, const auto& y) { moments.add(X, y); });
  const auto lda = separa::fit_lda(separa::with_rereading(moments, read));
  // [/reread]

  const Batch next = read_batch(20);
  const auto errors = separa::confusion_matrix(next.y, lda.predict(next.X)).errors();
  std::cout << errors << " errors in 1000 new rows; second look: " << lda.report().second_look << '\n';
  return errors < 50 ? 0 : 1;
}
