// An exchange that knows only contiguous bytes has to gather and scatter those of derived datatypes, and that
// is part of its time.

#include <utility>

#include "exchange/methods/exchange.hpp"

namespace a2av::exchange {
namespace {

class Packing final : public Exchange {
 public:
  Packing(const Listing& entry, Communicator& communicator, const Call& call, Memory& memory)
      : call_(call), memory_(memory) {
    Call plain{call.form, call.needs_alltoallw, call.sends, call.receives};
    if (!call.send_types.empty()) plain.sends = packed(call.sends);
    if (!call.receive_types.empty()) plain.receives = packed(call.receives);
    send_bytes_ = call.send_types.empty() ? 0 : buffer_bytes(plain.sends);
    const Bytes bytes = send_bytes_ + (call.receive_types.empty() ? 0 : buffer_bytes(plain.receives));
    memory.grow(memory.packed, bytes);
    inner_ = make_exchange(entry, communicator, plain, memory);
  }

  [[nodiscard]] bool in_place() const override { return inner_->in_place(); }

  void start(Regions regions) override {
    regions_ = regions;
    std::byte* own = memory_.packed.data.get();
    const Regions inner{call_.send_types.empty() ? regions.send : own,
                        call_.receive_types.empty() ? regions.receive : own + send_bytes_};
    std::byte* to = in_place() ? inner.receive : inner.send;
    for_each_run(
        in_place() ? regions.receive : regions.send, call_.sends, call_.send_types,
        [&](const std::byte* run, Bytes bytes) { memory_.copy(std::exchange(to, to + bytes), run, bytes); });
    inner_->start(inner);
  }

  void finish() override {
    inner_->finish();
    const std::byte* from = memory_.packed.data.get() + send_bytes_;
    for_each_run(regions_.receive, call_.receives, call_.receive_types, [&](std::byte* run, Bytes bytes) {
      memory_.copy(run, std::exchange(from, from + bytes), bytes);
    });
  }

 private:
  template <class Visit>
  void for_each_run(const std::byte* buffer, std::span<const Message> messages, const MessageTypes& types,
                    Visit visit) {
    if (types.empty()) return;
    footprint_.clear();
    add_footprint(footprint_, buffer, messages, types);
    footprint_.for_each_run(0, footprint_.bytes(), visit);
    memory_.finish_copies();
  }

  Call call_;
  Memory& memory_;
  Bytes send_bytes_ = 0;
  std::unique_ptr<Exchange> inner_;
  Regions regions_;
  Footprint footprint_;
};

}  // namespace

std::unique_ptr<Exchange> make_packing(const Listing& entry, Communicator& communicator, const Call& call,
                                       Memory& memory) {
  return std::make_unique<Packing>(entry, communicator, call, memory);
}

}  // namespace a2av::exchange
