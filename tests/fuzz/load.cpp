// Any bytes give a separa::Error, or a model that can be used and saved again.
#include <cstdint>
#include <random>

#include "calls.hpp"

namespace {

template <class Model>
void load_as(const nlohmann::json& document) {
  fuzz::each([&] {
    const auto model = separa::from_json<Model>(document);
    fuzz::use(model);
    for (const bool whole : {false, true}) {
      std::stringstream file;
      separa::save(model, file, {/*covariance=*/whole, /*binary=*/whole});
      separa::load<Model>(file);
    }
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream in(std::string(data, data + size));
  nlohmann::json document;
  try {
    document = separa::read_json(in);
  } catch (const separa::Error&) {
    return 0;
  }
  load_as<separa::Pca<>>(document);
  load_as<separa::Fisher<double, std::string>>(document);
  load_as<separa::Lda<double, std::string>>(document);
  load_as<separa::Qda<double, std::string>>(document);
  load_as<separa::Mda<double, std::string>>(document);
  load_as<separa::Selection>(document);
  load_as<separa::KernelMap<>>(document);
  load_as<separa::Pipeline<separa::Lda<double, std::string>>>(document);
  load_as<separa::Pipeline<separa::Qda<double, std::string>>>(document);
  load_as<separa::Moments>(document);
  load_as<separa::PooledMoments<std::string>>(document);
  load_as<separa::ClassMoments<std::string>>(document);
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// Changing bytes nearly always breaks the syntax, so most mutations change one value of the document.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  nlohmann::json document = nlohmann::json::parse(data, data + size, nullptr, /*allow_exceptions=*/false);
  if (!document.is_object() || random() % 4 == 0) return LLVMFuzzerMutate(data, size, room);

  nlohmann::json* value = &document;
  while (value->is_structured() && !value->empty() && (value == &document || random() % 8 != 0)) {
    value = &*std::next(value->begin(), static_cast<std::ptrdiff_t>(random() % value->size()));
  }
  const nlohmann::json extremes{0,      1,       -1,        2,    0.5,   1e-320,
                                1e-300, 1e-150,  1e-9,      1e9,  1e150, 1e300,
                                -1e300, 1.7e308, INT64_MAX, true, false, nlohmann::json::array()};
  if (value->is_array() && !value->empty() && random() % 2 == 0) {
    value->push_back(nlohmann::json(value->back()));
  } else if (value->is_structured() && !value->empty()) {
    value->erase(value->begin());
  } else {
    *value = extremes[random() % extremes.size()];
  }
  const std::string text = document.dump();
  return text.copy(reinterpret_cast<char*>(data), room);
}
