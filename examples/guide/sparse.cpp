#include <iostream>
#include <separa/sparse.hpp>
#include <string>
#include <vector>

int main() {
  // Twelve documents over 10,000 words. Each has a word of its own, and some of its topic's five words.
  std::vector<Eigen::Triplet<double>> counts;
  std::vector<std::string> topics;
  for (int document = 0; document < 12; ++document) {
    const int topic = document % 2;
    topics.emplace_back(topic == 0 ? "sport" : "weather");
    counts.emplace_back(document, 100 + document, 1);
    for (int word = 0; word < 5; ++word) {
      if (const int count = (document / 2 + word) % 3; count > 0)
        counts.emplace_back(document, 5 * topic + word, count);
    }
  }

  // [sparse]
  Eigen::SparseMatrix<double> X(12, 10'000);  // documents x words
  X.setFromTriplets(counts.begin(), counts.end());

  const auto pca = separa::fit_pca(X, separa::PcaOptions{2});
  const Eigen::MatrixXd scores = pca.transform(X);  // 12 x 2, centered
  const auto lda = separa::fit_lda(X, topics);
  const std::vector<std::string> predicted = lda.predict(X);
  // [/sparse]

  std::cout << "The first document has the scores " << scores.row(0) << ", and is about " << predicted[0]
            << ".\n";
  return predicted == topics ? 0 : 1;
}
