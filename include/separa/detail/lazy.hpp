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

/// The same for values whose types the owner does not know: one of each type.
class Cache {
 public:
  /// The value of the type that `make` returns.
  template <class Make>
  const auto& get(const Make& make) const {
    using T = decltype(make());
    const Lazy<std::unique_ptr<const Entry>>* link = &first_;
    for (;;) {
      const Entry& entry = *link->get([] { return std::unique_ptr<const Entry>(new EntryOf<T>); });
      if (entry.type == &EntryOf<T>::mark) return static_cast<const EntryOf<T>&>(entry).value.get(make);
      link = &entry.next;
    }
  }

 private:
  struct Entry {
    explicit Entry(const char* mark) : type(mark) {}
    virtual ~Entry() = default;

    const char* type;
    Lazy<std::unique_ptr<const Entry>> next;
  };

  template <class T>
  struct EntryOf : Entry {
    /// Its address stands for T without RTTI. A shared library may have its own, and then its own entry.
    static inline char mark = 0;

    EntryOf() : Entry(&mark) {}

    Lazy<T> value;
  };

  Lazy<std::unique_ptr<const Entry>> first_;
};

}  // namespace separa::detail
