#include "replay/state/state_setter.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace a2av::replay {
namespace {

/// Calls `visit(first byte, count)` for the runs of the parts whose location is `wanted`.
template <class Wanted, class Visit>
void for_each_run_in(const Footprint& footprint, const FoundBuffer& found, Wanted wanted, Visit visit) {
  const std::size_t parts = std::max<std::size_t>(found.parts, 1);
  for (std::size_t part = 0; part < parts; ++part) {
    if (!wanted(found.locations[part])) continue;
    footprint.for_each_run(probes::start_of_part(footprint.bytes(), part, parts),
                           probes::start_of_part(footprint.bytes(), part + 1, parts), visit);
  }
}

template <class Visit>
void for_each_buffer(StagedCalls calls, Visit visit) {
  for (const BuffersInState* call : calls) {
    visit(call->receive, call->state.receive);
    visit(call->send, call->state.send);
  }
}

double bytes_in(StagedCalls calls, Location location) {
  double bytes = 0;
  for_each_buffer(calls, [&](const Footprint& footprint, const FoundBuffer& found) {
    bytes += found.share(location) * static_cast<double>(footprint.bytes());
  });
  return bytes;
}

void touch(StagedCalls calls, Location location) {
  for_each_buffer(calls, [&](const Footprint& footprint, const FoundBuffer& found) {
    for_each_run_in(
        footprint, found, [&](Location at) { return at == location; }, probes::rewrite_lines);
  });
}

/// The first `unmapped_bytes` of the unmapped parts are left alone, since their pages are to go.
void write_and_flush(const Footprint& footprint, const FoundBuffer& found, Bytes unmapped_bytes) {
  for (std::size_t part = 0; part < found.parts; ++part) {
    const Location location = found.locations[part];
    Bytes from = probes::start_of_part(footprint.bytes(), part, found.parts);
    const Bytes to = probes::start_of_part(footprint.bytes(), part + 1, found.parts);
    if (location == Location::unmapped) {
      const Bytes going = std::min(unmapped_bytes, to - from);
      unmapped_bytes -= going;
      from += going;
    }
    footprint.for_each_run(from, to, probes::rewrite_lines);
    if (location == Location::memory || location == Location::unmapped)
      footprint.for_each_run(from, to, probes::flush_lines);
  }
}

/// A colder canary takes longer to read.
double reading_work(StagedCalls calls) {
  const std::int32_t coldness = calls[0]->state.coldness.caches;
  return coldness == Coldness::undetermined ? 0 : 1 + static_cast<double>(coldness) / Coldness::swept;
}

/// Gives back the pages of that many bytes, in the parts that are marked so.
void unmap_pages(const BuffersInState& call) {
  const Bytes page = probes::bytes_of_page(call.state.receive.pages);
  Bytes left = call.unmapped_bytes;
  std::byte* begin = nullptr;
  std::byte* end = nullptr;
  const auto give_back = [&] {
    if (begin != end) probes::replace_pages(begin, static_cast<Bytes>(end - begin), call.state.receive.pages);
  };
  const auto add = [&](std::byte* run, Bytes bytes) {
    bytes = std::min(bytes, left);
    if (bytes == 0) return;
    left -= bytes;
    std::byte* first = run - reinterpret_cast<std::uintptr_t>(run) % page;
    if (first < begin || first > end) {
      give_back();
      begin = end = first;
    }
    end = std::max(end, run + bytes + (0 - reinterpret_cast<std::uintptr_t>(run + bytes)) % page);
  };
  for_each_run_in(
      call.receive, call.state.receive, [](Location at) { return at == Location::unmapped; }, add);
  give_back();
}

}  // namespace

void BuffersInState::set_unmapped(Bytes bytes) {
  unmapped_bytes = bytes;
  if (bytes == 0) return;
  FoundBuffer& found = state.receive;
  found.parts = std::max<std::uint8_t>(found.parts, 1);
  for (std::size_t part = found.parts; part > 0 && (found.share(Location::unmapped) + 0.5 / found.parts) *
                                                           static_cast<double>(receive.bytes()) <
                                                       static_cast<double>(bytes);)
    found.locations[--part] = Location::unmapped;
  if (found.share(Location::unmapped) == 0) found.locations[found.parts - 1] = Location::unmapped;
}

void StateSetter::calibrate(std::int32_t coldest) {
  sweeper_.allocate();
  buffers_.emplace(sweeper_);
  library_sweeper_.emplace(sweeper_, coldest);
  sweeping_ = touching_ = staging_ = {2 * library_sweeper_->ns_per_depth()};
}

double StateSetter::data_depth(StagedCalls calls) const {
  if (calls[0]->swept) return 1;
  return library_sweeper_ ? library_sweeper_->depth_for(calls[0]->state.coldness.caches, calls[0]->gap_ns)
                          : 0;
}

/// None where the quick step goes as deep.
double StateSetter::own_depth(StagedCalls calls) const {
  if (!library_sweeper_) return 0;
  const double depth = library_sweeper_->depth_for(calls[0]->state.coldness.own_paths, calls[0]->gap_ns);
  return depth > data_depth(calls) ? depth : 0;
}

void StateSetter::move_to_shared(StagedCalls calls) const {
  if (bytes_in(calls, Location::shared) > 0) sweeper_.move_to_shared([&] { touch(calls, Location::shared); });
}

void StateSetter::stage_buffers(StagedCalls calls) const {
  // The own paths include the kernel's, and its tables of the buffers' pages. The ranks' agreement then warms
  // what other calls use too.
  if (const double depth = own_depth(calls); depth > 0) sweeper_.sweep_data(depth);
  for (const BuffersInState* call : calls) {
    write_and_flush(call->receive, call->state.receive, call->unmapped_bytes);
    write_and_flush(call->send, call->state.send, 0);
  }
  probes::finish_flushing();
  for (const BuffersInState* call : calls) unmap_pages(*call);
  if (data_depth(calls) <= 1) move_to_shared(calls);
}

double StateSetter::sweeping_work(StagedCalls calls) const {
  const double depth = data_depth(calls);
  const double shared = depth > 1 ? bytes_in(calls, Location::shared) : 0;
  return depth + (calls[0]->swept ? 1 : 0) +
         (shared == 0 ? 0 : 1.5 + 2 * shared / static_cast<double>(sweeper_.core_bytes()));
}

double StateSetter::touching_work(StagedCalls calls) const {
  return bytes_in(calls, Location::core) / static_cast<double>(sweeper_.core_bytes());
}

template <class Work>
void StateSetter::Pace::time(double work, Work run) {
  const std::int64_t began_ns = monotonic_ns();
  run();
  if (work < 0.05) return;
  const double wanted_ns = 1.5 * static_cast<double>(monotonic_ns() - began_ns) / work;
  ns_per_work = std::clamp(wanted_ns, ns_per_work * 0.99, ns_per_work * 1.25);
}

std::int64_t StateSetter::core_time_ns(StagedCalls calls) const {
  return sweeping_.allow_ns(sweeping_work(calls)) + touching_.allow_ns(touching_work(calls)) +
         reading_.allow_ns(reading_work(calls));
}

void StateSetter::stage_core(StagedCalls calls, std::int64_t deadline_ns,
                             const std::function<void(std::int64_t)>& wait_until) {
  const std::int64_t allowed_ns = core_time_ns(calls);
  if (allowed_ns == 0) return;
  library_sweeper_->warm();
  const double depth = data_depth(calls);
  const double touches = touching_work(calls);
  wait_until(deadline_ns - allowed_ns);
  sweeping_.time(sweeping_work(calls), [&] {
    if (calls[0]->swept) probes::CacheSweeper::sweep_code();
    sweeper_.sweep_data(depth);
    if (depth > 1) move_to_shared(calls);
  });
  deadline_ns -= reading_.allow_ns(reading_work(calls));
  wait_until(deadline_ns - touching_.allow_ns(touches));
  touching_.time(touches, [&] { touch(calls, Location::core); });
  const std::int32_t wanted = calls[0]->state.coldness.caches;
  if (wanted == Coldness::undetermined) return;
  wait_until(deadline_ns);
  std::int32_t found = 0;
  reading_.time(reading_work(calls), [&] { found = library_sweeper_->learn(wanted, calls[0]->gap_ns); });
  check_.add_coldness(wanted, found);
}

void StateSetter::stage_within(const BuffersInState& call, std::int64_t spare_ns) {
  const std::array calls{&call};
  const double work = static_cast<double>(call.send.bytes() + call.receive.bytes()) /
                          static_cast<double>(sweeper_.core_bytes()) +
                      own_depth(calls) + sweeping_work(calls) + touching_work(calls);
  if (library_sweeper_ && staging_.allow_ns(work) < spare_ns) {
    return staging_.time(work, [&] {
      stage_buffers(calls);
      const double depth = data_depth(calls);
      sweeper_.sweep_data(depth);
      if (depth > 1) move_to_shared(calls);
      touch(calls, Location::core);
    });
  }
  if (call.state.receive.moved) {
    for_each_run_in(
        call.receive, call.state.receive, [](Location at) { return at != Location::unmapped; },
        probes::rewrite_lines);
  } else {
    unmap_pages(call);
  }
  if (call.state.send.moved || spare_ns > 0)
    call.send.for_each_run(0, call.send.bytes(), probes::rewrite_lines);
}

void StateSetter::probe(const BuffersInState& call) {
  ++check_.probes;
  check_.add_buffer(call.state.send, buffers_->look(call.send).found, call.send.bytes());
  check_.add_buffer(call.state.receive, buffers_->look(call.receive).found, call.receive.bytes());
}

}  // namespace a2av::replay
