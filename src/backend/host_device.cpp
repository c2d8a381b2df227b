#include "backend/host_device.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <new>
#include <random>
#include <system_error>

#include "base/fail.hpp"

namespace seam::detail {
namespace {

constexpr std::align_val_t cache_line{64};

[[noreturn]] void fail_sharing(const char* action, int error_number) {
  fail(ErrorCode::unavailable, "cannot ", action,
       " shared memory: ", std::generic_category().message(error_number),
       "; make room in /dev/shm, or set same_node=off");
}

// Closes the descriptor. Returns null, with errno set, on failure.
void* map_and_close(int descriptor, std::size_t bytes) {
  void* const data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  const int error_number = errno;
  ::close(descriptor);
  errno = error_number;
  return data == MAP_FAILED ? nullptr : data;
}

}  // namespace

std::string HostDevice::name() const {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

void* HostDevice::allocate(std::size_t bytes, Memory memory) {
  return memory == Memory::shareable ? allocate_shareable(bytes)
                                     : ::operator new(bytes, cache_line);
}

void* HostDevice::allocate_shareable(std::size_t bytes) {
  std::random_device random;
  const std::string name = concat("/seam-", getpid(), "-", random(), "-", random());
  const int descriptor = shm_open(name.c_str(), O_CREAT | O_EXCL | O_RDWR, S_IRUSR | S_IWUSR);
  if (descriptor < 0) fail_sharing("create", errno);
  // Reserving the pages now turns a full /dev/shm into an error, rather than a later SIGBUS.
  int error_number = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
  void* data = nullptr;
  if (error_number == 0) {
    data = map_and_close(descriptor, bytes);
    error_number = errno;
  } else {
    ::close(descriptor);
  }
  if (data == nullptr) {
    shm_unlink(name.c_str());
    fail_sharing("reserve", error_number);
  }
  shared_names_[data] = name;
  return data;
}

void HostDevice::release(void* data, std::size_t bytes, Memory memory) noexcept {
  if (memory != Memory::shareable) return ::operator delete(data, cache_line);
  const auto entry = shared_names_.find(data);
  shm_unlink(entry->second.c_str());
  shared_names_.erase(entry);
  munmap(data, bytes);
}

Residence HostDevice::locate(const void* data) const {
  return gpu_.is_gpu_only(data) ? Residence::foreign : Residence::device;
}

void HostDevice::copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

void HostDevice::fill(void* to, unsigned char byte, std::size_t bytes, Stream /*stream*/) {
  if (bytes > 0) std::memset(to, byte, bytes);
}

SharedHandle HostDevice::share(void* data, std::size_t bytes) {
  SharedHandle handle{.bytes = bytes};
  shared_names_.at(data).copy(handle.token.data(), handle.token.size() - 1);
  return handle;
}

// Without its name the memory goes when its last user does, even if the job is killed.
void HostDevice::withdraw(const SharedHandle& handle) noexcept { shm_unlink(handle.token.data()); }

void* HostDevice::open(const SharedHandle& handle) {
  const int descriptor = shm_open(handle.token.data(), O_RDWR, 0);
  void* const data = descriptor < 0 ? nullptr : map_and_close(descriptor, handle.bytes);
  if (data == nullptr) fail_sharing("open another rank's", errno);
  return data;
}

void HostDevice::close(void* data, const SharedHandle& handle) noexcept {
  munmap(data, handle.bytes);
}

void HostDevice::signal(std::span<const FlagStore> stores, Stream /*stream*/) {
  for (const FlagStore& store : stores) __atomic_store_n(store.flag, store.value, __ATOMIC_RELEASE);
}

bool HostDevice::await(std::span<Flag* const> flags, Stream /*stream*/) {
  return std::all_of(flags.begin(), flags.end(),
                     [](const Flag* flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE) != 0; });
}

}  // namespace seam::detail
