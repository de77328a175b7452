// Two threads against one. It is a program of its own, because it is compiled with OpenMP.
#include "fits.hpp"

namespace bench::threads {

const Suite suite([] {
  for (const int count : {1, 2}) {
    const auto threaded = [count](auto call) {
      return [count, call](const auto&... arguments) {
        Eigen::setNbThreads(count);
        return call(arguments...);
      };
    };
    const std::string who = "threads_" + std::to_string(count);
    for (const Shape shape : {tall, broad, images}) {
      in_both_orders(shape, who, [&](const auto& subject) {
        subject.time("fit_pca", shape.scatter(), threaded(fit_pca));
        subject.time("fit_lda", shape.scatter(), threaded(fit_lda));
        subject.time("fit_qda", shape.scatter(), threaded(fit_qda));
      });
    }
    for (const Shape shape : {tall, broad, fewer_images}) {
      in_both_orders(shape, who, [&](const auto& subject) {
        subject.time_with("lda_predict", shape.linear_scores(), fit_lda, threaded(predict));
        subject.time_with("qda_predict", shape.quadratic_scores(), fit_qda, threaded(predict));
      });
    }
  }
});

}  // namespace bench::threads
