// A value that a const object derives from its state when it is first needed.
#pragma once

#include <atomic>
#include <memory>

namespace separa::detail {

/// Safe to read from many threads, with no lock: threads that race each make the value, and one is kept.
/// A copy starts empty.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy& /*other*/) noexcept {}
  Lazy(Lazy&& other) noexcept : value_(other.value_.exchange(nullptr)) {}
  Lazy& operator=(const Lazy& other) noexcept {
    if (this != &other) delete value_.exchange(nullptr);
    return *this;
  }
  Lazy& operator=(Lazy&& other) noexcept {
    delete value_.exchange(other.value_.exchange(nullptr));
    return *this;
  }
  ~Lazy() { delete value_.load(); }

  template <class Make>
  const T& get(const Make& make) const {
    const T* known = value_.load();
    if (known != nullptr) return *known;
    auto made = std::make_unique<const T>(make());
    return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<const T*> value_{nullptr};
};

/// For a value whose type only an optional header knows.
class LazyAny {
 public:
  /// Every call must make the same type.
  template <class Make>
  const auto& get(const Make& make) const {
    using T = decltype(make());
    return *static_cast<const T*>(value_.get([&make] { return std::make_shared<const T>(make()); }).get());
  }

 private:
  Lazy<std::shared_ptr<const void>> value_;
};

}  // namespace separa::detail
