// Built with -fno-exceptions -fno-rtti: errors reach the handler, and fixed-size prediction needs no heap.
#define EIGEN_RUNTIME_NO_MALLOC
#undef NDEBUG  // Eigen reports a forbidden allocation through an assertion.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <separa/json.hpp>
#include <separa/separa.hpp>
#include <string>

#include "check.hpp"

namespace {

using build_test::require;

bool heap_is_allowed = true;

void allow_heap(bool allowed) {
  heap_is_allowed = allowed;
  Eigen::internal::set_is_malloc_allowed(allowed);
}

template <int Dim>
void predict_one_needs_no_heap() {
  const auto sample = build_test::gaussian_classes(60, Dim, 3, 20.0);
  const Eigen::Matrix<double, Eigen::Dynamic, Dim> X = sample.X;
  const auto lda = separa::fit_lda(X, sample.y).template cast<float>();
  const auto qda = separa::fit_qda(X, sample.y).template cast<float>();
  const Eigen::Matrix<float, Dim, 1> x = X.row(2).transpose().template cast<float>();
  Eigen::Vector3f posteriors;
  allow_heap(false);
  lda.predict_proba_one(x, posteriors);
  require(posteriors(2) > 0.5F, "the row's class has the largest posterior");
  require(lda.transform_one(x).size() == 2, "three classes give two scores");
  require(lda.predict_one(x) == 2, "LDA cast to float finds the row's class");
  require(qda.predict_one(x) == 2, "QDA cast to float finds the row's class");
  allow_heap(true);
}

void a_saved_model_predicts_with_no_heap() {
  using Saved = separa::Lda<double, std::string, 4>;
  const auto iris = separa::load<Saved>(std::ifstream(SEPARA_TEST_DIR "/saved/v1/lda.json"));
  allow_heap(false);
  require(iris.predict_one(Eigen::Vector4d(5.1, 3.5, 1.4, 0.2)) == "setosa", "a loaded model knows a setosa");
  allow_heap(true);
}

struct Outcome {
  int status = 0;
  std::string standard_error;
};

/// How a process that fits one class ends.
Outcome fit_one_class(separa::ErrorHandler handler) {
  int ends[2];
  require(pipe(ends) == 0, "a pipe opens");
  if (fork() == 0) {
    dup2(ends[1], STDERR_FILENO);
    separa::set_error_handler(handler);
    const auto sample = build_test::gaussian_classes(10, 2, 1, 0.0);
    separa::fit_lda(Eigen::MatrixX2d(sample.X), sample.y);
    std::_Exit(EXIT_SUCCESS);
  }
  close(ends[1]);
  Outcome outcome;
  for (char c = 0; read(ends[0], &c, 1) == 1;) outcome.standard_error += c;
  wait(&outcome.status);
  return outcome;
}

bool aborted(const Outcome& outcome) {
  return WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT;
}

void errors_reach_the_handler() {
  const Outcome standard = fit_one_class(nullptr);
  require(aborted(standard), "the default handler aborts");
  require(standard.standard_error.find("class") != std::string::npos, "the default handler prints the cause");

  const Outcome replaced = fit_one_class([](const separa::Error& error) {
    std::_Exit(error.code() == separa::ErrorCode::class_count ? 42 : 1);
  });
  require(WIFEXITED(replaced.status) && WEXITSTATUS(replaced.status) == 42,
          "a handler gets the error's code");
  require(aborted(fit_one_class([](const separa::Error&) {})), "the program aborts if the handler returns");
}

}  // namespace

void* operator new(std::size_t bytes) {
  require(heap_is_allowed, "predict_one does not allocate");
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

int main() {
  predict_one_needs_no_heap<2>();
  predict_one_needs_no_heap<12>();
  a_saved_model_predicts_with_no_heap();
  errors_reach_the_handler();
}
