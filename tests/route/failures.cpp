#include "route/failures.hpp"

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdlib>
#include <new>

#include "support/world.hpp"

namespace {
thread_local long allocations_until_failure = 0;  // None fails if this is 0.
}

// Algorithms that ask without exceptions can do without, so those requests are not failed.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return std::malloc(bytes == 0 ? 1 : bytes);
}

void* operator new(std::size_t bytes) {
  const bool fails = allocations_until_failure == 1;
  if (allocations_until_failure > 0) --allocations_until_failure;
  void* memory = fails ? nullptr : operator new(bytes, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace seam::test {

void expect_error(const std::function<void()>& step, ErrorCode code, const std::string& text) {
  try {
    step();
    ADD_FAILURE() << "no error; expected: " << text;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, text, error.what());
  }
}

void expect_allocation_failures_to_spread(const std::function<void()>& step, int victim) {
  for (long doomed = 1;; ++doomed) {
    bool heard = false;
    allocations_until_failure = world_rank() == victim ? doomed : 0;
    try {
      step();
    } catch (const Error& error) {
      heard = error.code() == ErrorCode::out_of_memory;
    }
    int failed = allocations_until_failure == 0 ? 1 : 0;
    allocations_until_failure = 0;
    MPI_Bcast(&failed, 1, MPI_INT, victim, MPI_COMM_WORLD);
    EXPECT_EQ(heard, failed != 0) << "allocation " << doomed;
    if (failed == 0) {
      EXPECT_GT(doomed, 1);
      return;
    }
  }
}

}  // namespace seam::test
