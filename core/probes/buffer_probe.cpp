#include "core/probes/buffer_probe.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <span>

namespace a2av::probes {
namespace {

/// No larger than any page. Hardware prefetchers stay within it, so it is probed once at most.
constexpr Bytes frame_bytes = 4096;
/// Further than the lines that are fetched along with another. AMD's Zen 3 fetches those 320 bytes away.
constexpr Bytes witness_distance = 512;
constexpr Bytes witness_bytes = 8;

std::uintptr_t address_of(const std::byte* byte) { return reinterpret_cast<std::uintptr_t>(byte); }
const std::byte* page_of(const std::byte* byte) { return byte - address_of(byte) % page_bytes(); }

/// The kernel copies the 8 bytes of a signal set before it sees that the request is not valid.
bool is_readable(const std::byte* witness) {
  constexpr int no_such_request = -1;
  return syscall(SYS_rt_sigprocmask, no_such_request, witness, nullptr, witness_bytes) != 0 &&
         errno == EINVAL;
}

bool sees_unreadable_pages() {
  const Mapping page(1);
  page.touch();
  return is_readable(page.data()) && mprotect(page.data(), 1, PROT_NONE) == 0 && !is_readable(page.data());
}

[[gnu::noinline]] std::int64_t load_ticks(const std::byte* byte) {
  const std::int64_t before = ticks();
  [[maybe_unused]] const std::byte value = *static_cast<const volatile std::byte*>(byte);
  return ticks() - before;
}

/// The line to time, and other bytes of its frame. Loading those first keeps a TLB miss out of the time.
struct Target {
  const std::byte* byte = nullptr;
  const std::byte* witness = nullptr;

  [[nodiscard]] std::int64_t time() const {
    load_ticks(witness);
    return load_ticks(byte);
  }
};

Target target_within(const Footprint& footprint, Bytes from, Bytes to) {
  Target target;
  footprint.for_each_run(from, to, [&](const std::byte* run, Bytes bytes) {
    for (Bytes length = 0; bytes > 0 && target.witness == nullptr; run += length, bytes -= length) {
      length = std::min(bytes, frame_bytes - address_of(run) % frame_bytes);
      if (target.byte == nullptr || address_of(target.byte) / frame_bytes != address_of(run) / frame_bytes)
        target.byte = run;
      if (length >= witness_bytes && run + length - witness_bytes >= target.byte + witness_distance)
        target.witness = run + length - witness_bytes;
    }
  });
  return target;
}

/// PAGEMAP_SCAN, of Linux 6.7, which older headers lack.
Pages pages_at(int pagemap, const std::byte* byte) {
  constexpr std::uint64_t present = 1 << 3;
  constexpr std::uint64_t huge = 1 << 6;
  struct {
    std::uint64_t start, end, categories;
  } region{};
  struct {
    std::uint64_t size, flags, start, end, walk_end, regions, region_count, max_pages;
    std::uint64_t inverted, required, any_of, returned;
  } scan{};
  scan.size = sizeof scan;
  scan.start = address_of(page_of(byte));
  scan.end = scan.start + page_bytes();
  scan.regions = reinterpret_cast<std::uintptr_t>(&region);
  scan.region_count = 1;
  scan.required = present;
  scan.returned = present | huge;
  if (ioctl(pagemap, _IOWR('f', 16, scan), &scan) != 1) return Pages::undetermined;
  return (region.categories & huge) != 0 ? Pages::huge : Pages::small;
}

/// Sorted.
using LoadTimes = std::array<std::int64_t, 32>;

std::int64_t quartile(std::span<const std::int64_t> sorted, std::size_t which) {
  return sorted[sorted.size() * which / 4];
}

/// Halfway between the medians, if the middle halves do not meet.
std::optional<std::int64_t> boundary(std::span<const std::int64_t> near, std::span<const std::int64_t> far) {
  if (quartile(near, 3) >= quartile(far, 1)) return std::nullopt;
  return (quartile(near, 2) + quartile(far, 2) + 1) / 2;
}

}  // namespace

BufferProbe::BufferProbe(const CacheSweeper& sweeper) : can_check_pages_(sees_unreadable_pages()) {
  // Other programs can blur one attempt.
  for (int attempt = 0; attempt < 4 && !(least_shared_ && least_memory_); ++attempt) calibrate(sweeper);
}

void BufferProbe::calibrate(const CacheSweeper& sweeper) {
  const Mapping own(LoadTimes{}.size() * frame_bytes, Pages::small);
  const auto times_after = [&](auto displace) {
    own.touch();
    displace();
    LoadTimes times{};
    for (std::size_t frame = 0; frame < times.size(); ++frame) {
      const std::byte* byte = own.data() + scattered(frame, times.size()) * frame_bytes + frame * line_bytes;
      times[frame] = Target{byte, byte + witness_distance}.time();
    }
    std::ranges::sort(times);
    return times;
  };
  const LoadTimes core = times_after([] {});
  const LoadTimes shared =
      times_after([&] { sweeper.move_to_shared([&] { rewrite_lines(own.data(), own.size()); }); });
  const LoadTimes memory = times_after([&] {
    flush_lines(own.data(), own.size());
    finish_flushing();
  });
  least_memory_ = boundary(core, memory);
  least_shared_.reset();
  if (!least_memory_) return;
  // The shared cache does not keep every line, and some processors have none.
  const std::int64_t nearly_memory = (*least_memory_ + quartile(memory, 1)) / 2;
  const std::span kept(shared.begin(), std::ranges::lower_bound(shared, nearly_memory));
  if (kept.size() < shared.size() / 4) {
    least_shared_ = least_memory_;
    return;
  }
  least_shared_ = boundary(core, kept);
  least_memory_ = boundary(kept, memory);
}

Location BufferProbe::location_of(std::int64_t load_ticks) const {
  if (least_memory_ && load_ticks >= *least_memory_) return Location::memory;
  if (!least_shared_) return Location::undetermined;
  return load_ticks >= *least_shared_ ? Location::shared : Location::core;
}

ProbedBuffer BufferProbe::look(const Footprint& footprint) const {
  ProbedBuffer sighting;
  if (footprint.bytes() == 0) return sighting;
  FoundBuffer& found = sighting.found;
  found.alignment = static_cast<std::uint16_t>(address_of(footprint.first_byte()) % FoundBuffer::aligned_to);
  found.parts = static_cast<std::uint8_t>(
      std::clamp<Bytes>(footprint.bytes() / (2 * frame_bytes), 1, FoundBuffer::max_parts));
  for (std::size_t step = 0; step < FoundBuffer::max_parts; ++step) {
    const std::size_t part = scattered(step, FoundBuffer::max_parts);
    if (part >= found.parts) continue;
    const Bytes from = start_of_part(footprint.bytes(), part, found.parts);
    const Bytes length = start_of_part(footprint.bytes(), part + 1, found.parts) - from;
    const Bytes searched = std::min(length, 2 * witness_distance + 2 * line_bytes);
    const Bytes first = from + (length - searched) / 2;
    const Target target = target_within(footprint, first, first + searched);
    const std::optional<bool> resident = is_resident(sighting.bytes[part] = target.byte);
    if (resident == false) found.locations[part] = Location::unmapped;
    if (resident == true && can_check_pages_ && target.witness != nullptr && is_readable(target.witness))
      found.locations[part] = location_of(target.time());
  }
  return sighting;
}

std::optional<bool> is_resident(const std::byte* byte) {
  unsigned char resident = 0;
  if (syscall(SYS_mincore, page_of(byte), 1, &resident) != 0) return std::nullopt;
  return (resident & 1) != 0;
}

void ProbedBuffer::finish() {
  for (std::size_t part = 0; part < found.parts; ++part) {
    if (found.locations[part] == Location::unmapped && is_resident(bytes[part]) != true)
      found.locations[part] = Location::undetermined;
  }
  // It takes longer than all the rest, and makes no odds to a few pages.
  if (found.parts < FoundBuffer::max_parts) return;
  const int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (pagemap < 0) return;
  std::array<int, 3> votes{};
  for (std::size_t part = 2; part < found.parts; part += 3)
    ++votes[static_cast<std::size_t>(pages_at(pagemap, bytes[part]))];
  found.pages = static_cast<Pages>(std::ranges::max_element(votes) - votes.begin());
  close(pagemap);
}

}  // namespace a2av::probes
