// Labels and statistics as flat buffers, for ranks that share one byte order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "separa/detail/core/moments/statistic.hpp"

namespace separa::detail::mpi {

/// Tells apart the label types whose bytes differ in meaning. 0 stands for no labels.
template <class Label>
inline constexpr std::int64_t label_signature = 4 * sizeof(Label) +
                                                2 * std::is_floating_point_v<Label> + std::is_signed_v<Label>;

/// A number is its bytes. Text is its length and then its characters.
template <class Label>
void append(std::string& bytes, const Label& label) {
  if constexpr (std::is_same_v<Label, std::string>) {
    append(bytes, label.size());
    bytes += label;
  } else {
    bytes.append(reinterpret_cast<const char*>(&label), sizeof(label));
  }
}

template <class Label>
Label take(const char*& next) {
  if constexpr (std::is_same_v<Label, std::string>) {
    const auto length = take<std::size_t>(next);
    next += length;
    return {next - length, length};
  } else {
    Label label{};
    std::memcpy(&label, next, sizeof(label));
    next += sizeof(label);
    return label;
  }
}

/// Calls `visit(data, size)` on each run of a statistic's numbers. Of a scatter, that is the lower triangle.
template <class AnyStatistic, class Visit>
void visit_runs(AnyStatistic& statistic, const Visit& visit) {
  visit(&statistic.input_epsilon, 1);
  visit(&statistic.sum_epsilon, 1);
  visit(statistic.counts.data(), statistic.counts.size());
  visit(statistic.mean_weights.data(), statistic.counts.size());
  visit(statistic.faded.data(), statistic.faded.size());
  visit(statistic.origins.data(), statistic.origins.size());
  visit(statistic.offsets.data(), statistic.offsets.size());
  for (auto& scatter : statistic.scatters) {
    for (Index j = 0; j < scatter.cols(); ++j) visit(&scatter(j, j), scatter.rows() - j);
  }
}

/// The shape comes first, because MPI gives a reduction nothing but the two messages.
inline std::vector<double> pack(Statistic statistic) {
  statistic.track_fading();  // So that all messages have one length.
  std::vector<double> message{statistic.kind == Scatter::per_class ? 1.0 : 0.0,
                              static_cast<double>(statistic.features()),
                              static_cast<double>(statistic.groups()), static_cast<double>(statistic.rows)};
  visit_runs(statistic,
             [&](const double* data, Index size) { message.insert(message.end(), data, data + size); });
  return message;
}

inline Statistic unpack(const double* message) {
  Statistic statistic(message[0] != 0 ? Scatter::per_class : Scatter::pooled, static_cast<Index>(message[1]),
                      static_cast<Index>(message[2]));
  statistic.rows = static_cast<std::int64_t>(message[3]);
  statistic.track_fading();
  const double* next = message + 4;
  visit_runs(statistic, [&](double* data, Index size) {
    std::copy_n(next, size, data);
    next += size;
  });
  return statistic;
}

}  // namespace separa::detail::mpi
