#include "bench/simulated/heap.hpp"

#include <malloc.h>
#include <simgrid/actor.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace seam::simulated {
namespace {

void count(void* memory, int sign) {
  if (sg_actor_self() == nullptr) return;
  auto* heap = static_cast<Heap*>(sg_actor_self_get_data());
  if (heap == nullptr) return;
  heap->bytes += sign * static_cast<std::int64_t>(malloc_usable_size(memory));
  heap->peak_bytes = std::max(heap->peak_bytes, heap->bytes);
}

void* counted(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  count(memory, 1);
  return memory;
}

[[gnu::noinline]] void release(void* memory) {
  count(memory, -1);
  std::free(memory);
}

}  // namespace

Heap* count_heap_in(Heap* heap) {
  auto* before = static_cast<Heap*>(sg_actor_self_get_data());
  sg_actor_self_set_data(heap);
  return before;
}

}  // namespace seam::simulated

using seam::simulated::counted;
using seam::simulated::release;

void* operator new(std::size_t bytes) { return counted(std::malloc(bytes)); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return operator new(bytes);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted(memalign(static_cast<std::size_t>(alignment), bytes));
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { release(memory); }
