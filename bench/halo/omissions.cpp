#include "bench/halo/omissions.hpp"

#include <utility>

#include "kernels/kernels.hpp"
#include "kernels/lattice/launch.hpp"

namespace seam::bench {
namespace {

using namespace detail;

template <class Kernel, class Argument>
class Omitted : public Kernel {
 public:
  Omitted(std::unique_ptr<Kernel> kernel, const bool& omitted)
      : kernel_(std::move(kernel)), omitted_(omitted) {}

  void run(Argument argument, Stream stream) const override {
    if (!omitted_) kernel_->run(argument, stream);
  }

 protected:
  std::unique_ptr<Kernel> kernel_;
  const bool& omitted_;
};

struct OmittedFold : Omitted<FoldKernel, const FoldCall&> {
  using Omitted::Omitted;
  [[nodiscard]] std::size_t scratch_words() const override { return kernel_->scratch_words(); }
};

struct OmittedGroups : Omitted<GroupKernel, const GroupCall&> {
  using Omitted::Omitted;
  [[nodiscard]] Index slab_count() const override { return kernel_->slab_count(); }
  [[nodiscard]] Index slab_of(Index point) const override { return kernel_->slab_of(point); }
  [[nodiscard]] std::unique_ptr<GroupMask> plan_mask(
      const Lists<Index>& masked, const std::vector<bool>& members) const override {
    return kernel_->plan_mask(masked, members);
  }
};

class OmittingDevice final : public Device, Kernels {
 public:
  OmittingDevice(std::shared_ptr<Device> device, const Omissions& omissions)
      : real_(std::move(device)), omit_(omissions) {}

  void copy(void* to, const void* from, std::size_t bytes, Stream stream) override {
    if (!omit_.copies) real_->copy(to, from, bytes, stream);
  }

  void copy_rows(std::byte* to, std::size_t to_pitch, const std::byte* from, std::size_t from_pitch,
                 std::size_t bytes, std::size_t count, Stream stream) override {
    // They stand in for a pack.
    if (!omit_.packing) real_->copy_rows(to, to_pitch, from, from_pitch, bytes, count, stream);
  }

  Kernels& kernels() override { return *this; }
  std::unique_ptr<FoldKernel> plan_fold(const FoldRows& rows) override {
    return std::make_unique<OmittedFold>(real_->kernels().plan_fold(rows), omit_.packing);
  }
  std::unique_ptr<UpdateKernel> plan_updates(std::span<const Update> updates) override {
    return std::make_unique<Omitted<UpdateKernel, const FoldCall&>>(
        real_->kernels().plan_updates(updates), omit_.packing);
  }
  std::unique_ptr<GroupKernel> plan_groups(const Lists<Index>& groups,
                                           std::size_t points) override {
    return std::make_unique<OmittedGroups>(real_->kernels().plan_groups(groups, points),
                                           omit_.local_work);
  }
  std::unique_ptr<MoveKernel> plan_moves(std::span<const Move> moves) override {
    return std::make_unique<Omitted<MoveKernel, std::size_t>>(real_->kernels().plan_moves(moves),
                                                              omit_.forwarding);
  }
  void run_sites(const SiteKernel& kernel, Stream stream) override {
    const auto is_omitted = [&]<class Kernel>(const Kernel& which) {
      if constexpr (std::is_base_of_v<qcd::HopArguments, Kernel>)
        return which.ghost_hops == 0 ? omit_.local_work : omit_.boundary;
      return std::is_base_of_v<qcd::PackArguments, Kernel> && omit_.packing;
    };
    if (!std::visit(is_omitted, kernel.which)) real_->kernels().run_sites(kernel, stream);
  }

  // The rest is the real device's.
  // clang-format off
  void run_teams(const TeamKernel& k, Stream s) override { real_->kernels().run_teams(k, s); }
  [[nodiscard]] Backend backend() const override { return real_->backend(); }
  [[nodiscard]] std::string name() const override { return real_->name(); }
  [[nodiscard]] bool uses_host_memory() const override { return real_->uses_host_memory(); }
  void* allocate(std::size_t n, Memory m) override { return real_->allocate(n, m); }
  void release(void* p, std::size_t n, Memory m) noexcept override { real_->release(p, n, m); }
  Residence locate(const void* p) const override { return real_->locate(p); }
  void fill(void* p, unsigned char b, std::size_t n, Stream s) override { real_->fill(p, b, n, s); }
  Stream create_stream() override { return real_->create_stream(); }
  void destroy_stream(Stream s) noexcept override { real_->destroy_stream(s); }
  void synchronize(Stream s) override { real_->synchronize(s); }
  void synchronize_all() override { real_->synchronize_all(); }
  [[nodiscard]] bool is_capturing(Stream s) const override { return real_->is_capturing(s); }
  Event create_event() override { return real_->create_event(); }
  void destroy_event(Event e) noexcept override { real_->destroy_event(e); }
  void record(Event e, Stream s) override { real_->record(e, s); }
  void wait(Stream s, Event e) override { real_->wait(s, e); }
  bool has_happened(Event e) override { return real_->has_happened(e); }
  int enter() override { return real_->enter(); }
  void leave(int previous) noexcept override { real_->leave(previous); }
  void enter_in_background() override { real_->enter_in_background(); }
  void halt() noexcept override { real_->halt(); }
  void prepare_to_halt() override { real_->prepare_to_halt(); }
  [[nodiscard]] std::string why_no_sharing() const override { return real_->why_no_sharing(); }
  SharedHandle share(void* p, std::size_t n) override { return real_->share(p, n); }
  void withdraw(const SharedHandle& h) noexcept override { real_->withdraw(h); }
  void* open(const SharedHandle& h) override { return real_->open(h); }
  void close(void* p, const SharedHandle& h) noexcept override { real_->close(p, h); }
  void signal(std::span<const FlagStore> f, Stream s) override { real_->signal(f, s); }
  bool await(std::span<Flag* const> f, Stream s) override { return real_->await(f, s); }
  // clang-format on
  bool signal_and_await(std::span<const FlagStore> stores, std::span<Flag* const> flags,
                        Stream stream) override {
    return real_->signal_and_await(stores, flags, stream);
  }

 private:
  std::shared_ptr<Device> real_;
  const Omissions& omit_;
};

class OmittingChannel final : public Channel {
 public:
  OmittingChannel(std::unique_ptr<Channel> channel, Omissions& omissions)
      : Channel(channel->traits), real_(std::move(channel)), omit_(omissions) {}

  void reserve(std::size_t word_bytes) override { real_->reserve(word_bytes); }
  void post_receives(std::size_t word_bytes) override {
    if (!omit_.messages) real_->post_receives(word_bytes);
  }
  void withdraw() override { real_->withdraw(); }
  bool acquire(const Step& step, Stream stream, bool block) override {
    return unless_omitted([&] { return real_->acquire(step, stream, block); });
  }
  void enqueue(const Step& step, Stream stream) override {
    if (!omit_.messages) real_->enqueue(step, stream);
  }
  void start(const Step& step, LinkRange sends) override {
    if (!omit_.messages) real_->start(step, sends);
  }
  bool test(const Step& step, LinkRange receives) override {
    return unless_omitted([&] { return real_->test(step, receives); });
  }
  bool await(const Step& step, LinkRange receives, Stream stream, bool block) override {
    return unless_omitted([&] { return real_->await(step, receives, stream, block); });
  }
  void release(Stream stream) override {
    if (!omit_.messages) real_->release(stream);
  }
  bool drain(bool block) override { return real_->drain(block); }
  std::optional<int> late_peer(const Step& step) override { return real_->late_peer(step); }

 private:
  // A channel's own copies are of its flags, which it must see.
  template <class Wait>
  bool unless_omitted(Wait&& wait) {
    if (omit_.messages) return true;
    if (!omit_.copies || traits.needs_host) return wait();  // Perhaps on the progress thread.
    omit_.copies = false;
    const bool done = wait();
    omit_.copies = true;
    return done;
  }

  std::unique_ptr<Channel> real_;
  Omissions& omit_;
};

}  // namespace

std::shared_ptr<Device> with_omissions(std::shared_ptr<Device> device, const Omissions& omissions) {
  return std::make_shared<OmittingDevice>(std::move(device), omissions);
}

void omit_messages(TransportContext& context, Omissions& omissions) {
  for (Transport& transport : context.transports) {
    transport.connect = [connect = transport.connect, &omissions](const Connection& connection) {
      return std::make_unique<OmittingChannel>(connect(connection), omissions);
    };
  }
}

}  // namespace seam::bench
