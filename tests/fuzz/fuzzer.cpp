// libFuzzer's entry points. A2AV_FUZZ names the target.

#include <algorithm>
#include <cstdlib>

#include "core/trace/file/container.hpp"
#include "tests/fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

const a2av::Named<a2av::fuzz::Target>& chosen() {
  static const char* name = std::getenv("A2AV_FUZZ");
  static const auto& row = a2av::row_named(a2av::fuzz::targets(), name == nullptr ? "" : name);
  return row;
}

/// Changes what is inside a section, where checksums and compression would stop every plain mutation.
std::string with_mutated_section(std::string_view file, unsigned seed) {
  a2av::Container container = a2av::unpack(file, "input");
  if (container.sections.empty()) return {};
  a2av::StoredSection& section = container.sections[seed % container.sections.size()];
  std::string raw = a2av::decompress_section(section);
  const std::size_t size = raw.size();
  raw.resize(size + 64);
  raw.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(raw.data()), size, raw.size()));
  section = a2av::compress_section(section.tag, section.required, raw);
  return a2av::pack(container);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) try {
  if (chosen().name != "trace" || seed % 13 == 0) return LLVMFuzzerMutate(data, size, most);
  const std::string file = with_mutated_section({reinterpret_cast<const char*>(data), size}, seed);
  return file.size() > most ? size : static_cast<std::size_t>(std::ranges::copy(file, data).out - data);
} catch (const a2av::Error&) {
  return LLVMFuzzerMutate(data, size, most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto target = chosen().value;
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const a2av::Error&) {
    return 0;  // a clear refusal is a right answer
  }
  return 0;
}
