#include "core/trace/import/unusable.hpp"

#include <array>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace a2av {
namespace {

/// A file's name in lower case, and its first bytes.
struct Glimpse {
  std::string name;
  std::string start;

  [[nodiscard]] bool has(std::string_view text) const { return start.find(text) != std::string::npos; }
};

struct UnusableFormat {
  std::string_view name;
  bool (*recognise)(const Glimpse&);
  std::string_view why;
  std::string_view instead;
};

constexpr std::string_view capture_instead = "Run the application under `a2av capture`";
constexpr std::string_view pytorch_instead =
    "Import PyTorch's own execution traces, the JSON files of torch.profiler.ExecutionTraceObserver";
constexpr std::string_view benchmark_instead =
    "`a2av generate uniform` makes the same traffic, and `a2av export --format osu` gives a replay's times "
    "as such a table";

constexpr auto unusable_formats = std::to_array<UnusableFormat>({
    {"an OTF2 trace",
     [](const Glimpse& file) {
       return file.name.ends_with(".otf2") || (file.has(std::string_view("\0", 1)) &&
                                               (file.name.ends_with(".evt") || file.name.ends_with(".def")));
     },
     "OTF2 keeps only the total bytes of a collective, not those for each peer", capture_instead},
    {"a DUMPI trace",
     [](const Glimpse& file) {
       return file.start.starts_with(
                  "\xff\xaa\xdd"
                  "DUMPI") ||
              (file.has("fileprefix=") && file.has("numprocs="));
     },
     "a2av does not decode its binary records",
     "Run the application under `a2av capture`, or list dumpi2ascii's counts as call,src,dst,bytes"},
    {"a Chakra trace",
     [](const Glimpse& file) { return file.name.ends_with(".et") || file.name.ends_with(".et.gz"); },
     "its collectives have one size, not one for each peer", pytorch_instead},
    {"a dump of NCCL's flight recorder",
     [](const Glimpse& file) {
       return file.has("entries") && file.has("record_id") && file.has("profiling_name");
     },
     "it keeps the sizes of whole tensors, not their splits", pytorch_instead},
    {"the output of an OSU benchmark", [](const Glimpse& file) { return file.has("# OSU MPI"); },
     "it has times for equal messages, and no matrix", benchmark_instead},
    {"the output of Intel's MPI Benchmarks",
     [](const Glimpse& file) {
       return file.has("MPI Benchmarks") || (file.has("# Benchmarking ") && file.has("#repetitions"));
     },
     "it has times for equal messages, and no matrix", benchmark_instead},
});

}  // namespace

void refuse_unusable(const std::string& path) {
  if (!is_regular_file(path)) return;
  const Glimpse file{lowercase(file_name(path)), read_file(path, 1 << 14)};
  for (const auto& [name, recognise, why, instead] : unusable_formats) {
    if (recognise(file)) fail("{} is {}. a2av takes no matrices from it: {}. {}", path, name, why, instead);
  }
}

}  // namespace a2av
