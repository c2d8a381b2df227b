// Peers that kernels cannot address, as those of another node, on a machine that has none.
#pragma once

#include <functional>

#include "exchange/exchange_state.hpp"
#include "runtime/access.hpp"
#include "transport/symmetric.hpp"

namespace seam::test {

/// Passes all calls on to a library, but hides some PEs' memory, so that it takes puts to reach
/// them.
class Distant final : public detail::OneSided {
 public:
  Distant(OneSided& library, std::function<bool(int pe)> is_hidden)
      : library_(library), is_hidden_(std::move(is_hidden)) {}

  int pe() override { return library_.pe(); }
  std::byte* allocate(std::size_t bytes) override {
    allocated += bytes;
    return library_.allocate(bytes);
  }
  std::byte* address_on(int pe, std::byte* place) override {
    return is_hidden_(pe) ? nullptr : library_.address_on(pe, place);
  }
  void put(std::byte* to, const std::byte* from, std::size_t bytes, detail::Signal* signal, int pe,
           Stream stream) override {
    ++puts;
    library_.put(to, from, bytes, signal, pe, stream);
  }
  void complete_puts(Stream stream) override { library_.complete_puts(stream); }
  void raise(detail::Signal* signal, int pe, Stream stream) override {
    library_.raise(signal, pe, stream);
  }
  void take_delivery(detail::Signal* signal, Stream stream) override {
    library_.take_delivery(signal, stream);
  }

  /// A handle that was made with `send=staged,receive=staged` goes through this library instead.
  void serve(detail::Context& context) {
    constexpr detail::Placement own{detail::Memory::shareable};
    *std::ranges::find(context.transports, Path::staged, &detail::Transport::path) = {
        Path::staged, {}, own, own, [this](const detail::Connection& connection) {
          return connect_symmetric(connection, heap);
        }};
  }

  detail::SymmetricHeap heap{*this, 4096};  ///< So small that it has to grow.
  std::size_t allocated = 0;
  std::size_t puts = 0;

 private:
  OneSided& library_;
  std::function<bool(int)> is_hidden_;
};

}  // namespace seam::test
