// Eigenfaces on clothes: PCA reduces Fashion-MNIST's 784 pixels to 100 scores, and LDA classifies those.
// The argument is the data's folder: /usr/share/datasets/fashion-mnist from Debian's dataset-fashion-mnist.
#include <iostream>
#include <separa/separa.hpp>

#include "support/fashion_mnist.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: eigenfaces FOLDER");
  const std::string folder = argv[1];
  const example::Images train = example::read_fashion_mnist(folder + "/train", 60'000);
  const example::Images test = example::read_fashion_mnist(folder + "/t10k", 10'000);
  const auto X = separa::as_rows(train.pixels, 784);  // A view of the bytes.

  const auto model = separa::fit_pipeline(X, train.labels, separa::PcaOptions{100}, separa::LdaOptions{});
  const auto& pca = std::get<separa::Pca<>>(model.steps().front());

  const auto predicted = model.predict(separa::as_rows(test.pixels, 784));
  const auto table = separa::confusion_matrix(test.labels, predicted);
  std::cout << table << "Share of the variance kept: " << pca.explained_variance_ratio().sum()
            << "\nAccuracy on the test images: " << separa::accuracy(table) << '\n';
  return separa::accuracy(table) > 0.79 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
