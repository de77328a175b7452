/* The instrument's side of spectra.cpp. In the folder where that has run:
 *
 *     cc -I. path/to/spectra.c -lm && ./a.out <oil.txt */
#include <stdio.h>
#include <string.h>

#include "oil.h"

static const char* verdict(const oil_real* x) {
  oil_real proba[OIL_CLASSES];
  const int best = oil_predict_proba(x, proba);
  if (best < 0 || oil_is_stranger(x)) return "stranger";
  return proba[best] < (oil_real)0.9 ? "unsure" : oil_class_name(best);
}

static int read_spectrum(oil_real* x) {
  for (int j = 0; j < OIL_FEATURES; ++j) {
    double value;
    if (scanf("%lf", &value) != 1) return 0;
    x[j] = (oil_real)value;
  }
  return 1;
}

int main(void) {
  oil_real x[OIL_FEATURES];
  char expected[32];
  int count = 0;
  int agreed = 0;
  for (; read_spectrum(x) && scanf("%31s", expected) == 1; ++count)
    agreed += strcmp(verdict(x), expected) == 0;
  printf("The header agrees with the library on %d of %d spectra.\n", agreed, count);
  return count > 0 && agreed == count ? 0 : 1;
}
