#include <cstdint>
#include <iostream>
#include <separa/separa.hpp>
#include <vector>

int main() {
  // Images of 4 x 4 noisy pixels, with a bright first row or a bright first column.
  std::vector<std::uint8_t> pixels;
  std::vector<int> y;
  for (unsigned image = 0, noise = 1; image < 200; ++image) {
    y.push_back(static_cast<int>(image % 2));
    for (unsigned pixel = 0; pixel < 16; ++pixel) {
      noise = noise * 1664525 + 1013904223;
      const bool bright = (image % 2 == 0 ? pixel / 4 : pixel % 4) == 0;
      pixels.push_back(static_cast<std::uint8_t>((bright ? 128 : 0) + (noise >> 25)));
    }
  }

  // [fit]
  const auto images = separa::as_rows(pixels, 16);  // A view of a std::vector<std::uint8_t>.
  const auto lda = separa::fit_lda(images, y);      // Lda<double, int>
  const std::vector<int> predicted = lda.predict(images);
  // [/fit]
  std::cout << separa::confusion_matrix(y, predicted);
  return predicted == y ? 0 : 1;
}
