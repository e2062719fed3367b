#pragma once

#include <constshape/diagnostics/copy.hpp>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <utility>

namespace constshape::detail {

/// A growing array for constant evaluation. std::vector is not constexpr in g++ 11, and costs many times the steps.
template <class T>
class List {
 public:
  constexpr List() = default;
  constexpr List(int size, const T& value)
      : owned_(new T[static_cast<unsigned>(size) + 1]), items_(owned_), size_(size), capacity_(size + 1) {
    for (int i = 0; i < size; ++i) items_[i] = value;
  }
  /// An empty list that fills `room` before it allocates. g++ takes long over each item that `new` makes.
  template <std::size_t Capacity>
  constexpr explicit List(T (&room)[Capacity]) : items_(room), capacity_(Capacity) {}
  constexpr List(std::initializer_list<T> items) {
    for (const T& item : items) push_back(item);
  }
  constexpr List(const List& other) {
    for (const T& item : other) push_back(item);
  }
  constexpr List(List&& other) noexcept { swap(other); }
  constexpr List& operator=(List other) noexcept {
    swap(other);
    return *this;
  }
  constexpr ~List() { delete[] owned_; }

  /// Returns the item's index. It is taken by value, so that an item of this list survives its growth.
  constexpr int push_back(T item) {
    if (size_ == capacity_) grow();
    items_[size_] = item;
    return size_++;
  }

  constexpr void append(const T* items, int count) {
    while (size_ + count > capacity_) grow();
    copy_n(items, count, items_ + (size_ += count) - count);
  }

  /// The last item takes its place.
  constexpr void remove(int index) { items_[index] = items_[--size_]; }

  constexpr int size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() { return items_; }
  constexpr T* end() { return size_ == 0 ? items_ : items_ + size_; }
  constexpr const T* begin() const { return items_; }
  constexpr const T* end() const { return size_ == 0 ? items_ : items_ + size_; }
  constexpr T& operator[](int index) { return items_[index]; }
  constexpr const T& operator[](int index) const { return items_[index]; }

 private:
  constexpr void grow() {
    capacity_ = capacity_ < 4 ? 8 : 2 * capacity_;
    T* items = new T[static_cast<unsigned>(capacity_)];
    copy_n(items_, size_, items);
    delete[] owned_;
    items_ = owned_ = items;
  }

  constexpr void swap(List& other) noexcept {
    std::swap(owned_, other.owned_);
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* owned_ = nullptr;
  T* items_ = nullptr;
  int size_ = 0;
  int capacity_ = 0;
};

/// A list in an array of the exact size, which can outlive constant evaluation.
template <class T, int Count>
struct FrozenList {
  T items[static_cast<std::size_t>(Count) + 1]{};  ///< The last is spare, and stays as `T{}`.

  constexpr explicit FrozenList(const List<T>& list) { copy_n(list.begin(), Count, items); }
  constexpr std::span<const T> all() const { return {items, static_cast<std::size_t>(Count)}; }
};

}  // namespace constshape::detail
