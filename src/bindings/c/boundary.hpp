// What every C entry point does: check its pointers, and turn exceptions into status codes.
#pragma once

#include <seam/seam.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <seam/options.hpp>
#include <span>
#include <utility>

#include "base/communicator.hpp"
#include "base/fail.hpp"

namespace seam::c {

using detail::fail;

/// Keeps the exception being handled for seam_last_error, and returns its code.
seam_status record_error() noexcept;

template <class Body>
seam_status status_of(Body&& body) noexcept {
  try {
    body();
    return SEAM_SUCCESS;
  } catch (...) {
    return record_error();
  }
}

template <class Handle>
Handle& live(Handle* handle) {
  if (handle == nullptr) {
    fail(ErrorCode::invalid_state, "the handle is null: it was never created, or has been freed");
  }
  return *handle;
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(ErrorCode::invalid_argument, "`", name, "` is a null pointer");
  return *pointer;
}

/// Refusing anything else now lets a later release give the reserved words a meaning.
template <class Struct>
void require_zero_reserved(const Struct& given, const char* name) {
  if (std::ranges::all_of(given.reserved, [](auto word) { return word == 0; })) return;
  fail(ErrorCode::invalid_argument, "`reserved` is not zero in this ", name,
       "; give the struct an initialiser");
}

/// Keeps an address in the first two reserved words. Its complement follows it, so that the litter
/// in a struct without an initialiser is still refused, and not taken for one.
template <class Struct, class Pointee>
void keep_address(Struct& given, Pointee* address) {
  given.reserved[0] = reinterpret_cast<std::uintptr_t>(address);
  given.reserved[1] = address != nullptr ? ~given.reserved[0] : 0;
}

/// Takes it out again. Null if there is none.
template <class Pointer, class Struct>
Pointer take_address(Struct& given) {
  if (given.reserved[0] == 0 || given.reserved[1] != ~given.reserved[0]) return nullptr;
  given.reserved[1] = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<Pointer>(std::exchange(given.reserved[0], 0));
}

/// An empty array may be null.
template <class T>
std::span<T> array(T* data, std::size_t count, const char* name) {
  if (count == 0) return {};
  if (count > PTRDIFF_MAX / sizeof(T)) {  // NOLINT(bugprone-sizeof-expression): T may be a handle.
    fail(ErrorCode::invalid_argument, "`", name, "` has ", count, " entries; is a count negative?");
  }
  return {&required(data, name), count};
}

/// Collective. Parses the options and runs `read_arguments`. A failure of either reaches all
/// ranks, which would otherwise wait in the set-up for the one that left.
template <class Step>
Options read_together(MPI_Comm comm, const char* options, Step&& read_arguments) {
  Options parsed;
  detail::Communicator(comm).collectively([&] {
    read_arguments();
    if (options != nullptr) parsed = parse_options(options);
  });
  return parsed;
}

/// Gives the object that `make` returns a handle, or leaves NULL.
template <class Handle, class Make>
seam_status give_handle(Handle** handle, const char* name, const Make& make) noexcept {
  return status_of([&] {
    required(handle, name) = nullptr;
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): `status_of` handles it.
    *handle = new Handle{make()};
  });
}

template <class Handle>
seam_status free_handle(Handle** handle) noexcept {
  return status_of([&] { delete std::exchange(required(handle, "handle"), nullptr); });
}

/// First calls `end` on the operations in flight, since a destructor could not report a failure.
/// The handle is freed even then.
template <class Handle, class Operation>
seam_status free_handle(Handle** handle, void (Operation::*end)()) noexcept {
  return status_of([&] {
    const std::unique_ptr<Handle> freed(std::exchange(required(handle, "handle"), nullptr));
    if (!freed) return;
    for (Operation& operation : freed->in_flight) (operation.*end)();
  });
}

/// Answers a query for a list.
template <class Entries, class T>
void give_list(const Entries& entries, T* list, std::size_t capacity, std::size_t* count) {
  if (count != nullptr) *count = entries.size();
  if (list == nullptr) return;
  if (capacity < entries.size()) {
    fail(ErrorCode::invalid_argument, "the list has room for ", capacity, " entries and needs ",
         entries.size());
  }
  std::copy(entries.begin(), entries.end(), list);
}

}  // namespace seam::c
