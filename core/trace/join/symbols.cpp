#include "core/trace/join/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

#include "core/base/files.hpp"

namespace a2av {
namespace {

template <class T>
using Malloced = std::unique_ptr<T, decltype(&std::free)>;

std::string demangled(const char* name) {
  if (name == nullptr) return {};
  if (!std::string_view(name).starts_with("_Z")) return name;
  const Malloced<char> plain(abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : name;
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute{};
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

class Binary {
 public:
  Binary(const std::string& path, std::int64_t run_wall_ns) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    if (status.st_mtim.tv_sec > run_wall_ns / 1'000'000'000)
      return;  // rebuilt since, so its lines would mislead
    static const Dwfl_Callbacks callbacks{nullptr, dwfl_build_id_find_debuginfo, nullptr, nullptr};
    session_.reset(dwfl_begin(&callbacks));
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  /// Innermost first.
  [[nodiscard]] Site frames_at(Frame frame) const {
    if (module_ == nullptr) return {frame};
    const Dwarf_Addr address = frame.address - 1;  // inside the call, not after it
    int line = 0;
    if (const char* file =
            dwfl_lineinfo(dwfl_module_getsrc(module_, address), nullptr, &line, nullptr, nullptr, nullptr)) {
      frame.file = file;
      frame.line = static_cast<std::uint32_t>(line);
    }
    Site frames = peel_inlined(address, frame);
    GElf_Off offset = 0;
    GElf_Sym symbol{};
    const char* name = dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
    frame.function = offset < symbol.st_size ? demangled(name) : "";
    frames.push_back(frame);
    return frames;
  }

 private:
  /// The functions inlined at `address`. Leaves in `frame` the place where the outermost of them was called.
  Site peel_inlined(Dwarf_Addr address, Frame& frame) const {
    Site frames;
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = dwfl_module_addrdie(module_, address, &bias);
    Dwarf_Files* files = nullptr;
    Dwarf_Die* found = nullptr;
    if (unit == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0 ||
        dwarf_getscopes(unit, address - bias, &found) <= 0) {
      return frames;
    }
    const Malloced<Dwarf_Die> lexical(found, std::free);
    const int count = dwarf_getscopes_die(lexical.get(), &found);
    if (count <= 0) return frames;
    const Malloced<Dwarf_Die> scopes(found, std::free);
    for (Dwarf_Die& scope : std::span(scopes.get(), static_cast<std::size_t>(count))) {
      if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
      frame.function = demangled(dwarf_diename(&scope));
      frames.push_back(frame);
      const char* file = dwarf_filesrc(files, number_of(scope, DW_AT_call_file), nullptr, nullptr);
      frame.file = file == nullptr ? "" : file;
      frame.line = static_cast<std::uint32_t>(number_of(scope, DW_AT_call_line));
    }
    return frames;
  }

  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
};

bool in_mpi_library(const Frame& frame) {
  if (frame.module.empty()) return false;
  const std::string name = file_name(frame.module);
  return std::ranges::any_of(std::array{"libmpi.", "libmpi_", "libmpich", "libmpifort"},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

void resolve_sites(std::vector<Site>& sites, std::int64_t run_wall_ns) {
  std::map<std::string, Binary> binaries;
  std::map<std::pair<std::string, std::uint64_t>, Site> known;
  for (Site& site : sites) {
    Site resolved;
    for (const Frame& frame : site) {
      if (resolved.empty() && in_mpi_library(frame)) continue;
      const auto [entry, added] = known.try_emplace({frame.module, frame.address});
      if (added)
        entry->second =
            binaries.try_emplace(frame.module, frame.module, run_wall_ns).first->second.frames_at(frame);
      resolved.insert(resolved.end(), entry->second.begin(), entry->second.end());
    }
    if (!resolved.empty()) site = std::move(resolved);
  }
}

}  // namespace a2av
