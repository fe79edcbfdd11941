#include "tools/launch/installation.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "tools/launch/command_line.hpp"
#include "tools/launch/linked_mpi.hpp"

namespace a2av::launch {

std::string library_folder() {
  std::string folder = installed_path("lib");
  if (!path_exists(folder + "/liba2av_capture.so"))
    fail("liba2av_capture.so is not in {}; keep bin/ and lib/ together", folder);
  if (folder.find_first_of(":,") != std::string::npos)
    fail("the loader and mpirun cannot take a path with ':' or ',': move {}", folder);
  return folder;
}

std::vector<std::string> installed_recorders() {
  std::vector<std::string> abis;
  for (const char* abi : {"openmpi", "mpich", "standard"}) {
    if (path_exists(installed_path(fmt::format("lib/a2av/liba2av_recorder_{}.so", abi))))
      abis.emplace_back(abi);
  }
  return abis;
}

void require_recorders(const std::vector<std::string>& command) {
  for (const CommandPart& part : split_command(command)) {
    const auto mpi = part.tool == Tool::program ? linked_mpi(part.words[0]) : std::nullopt;
    if (!mpi || !mpi->found || std::ranges::count(installed_recorders(), mpi->abi) > 0) continue;
    fail("{} uses {}, and {}. Nothing was started", part.words[0], mpi->version,
         mpi->abi.empty()
             ? "a2av does not know that library's ABI; link it to Open MPI, or to an MPI with MPICH's "
               "or the standard ABI"
             : "this a2av has no recorder for it; use an archive, or build a2av against that library");
  }
}

void require_launcher_alone(const std::vector<std::string>& launcher, std::string_view command,
                            std::string_view example) {
  for (const CommandPart& part : split_command(launcher)) {
    if (part.tool == Tool::program && linked_mpi(part.words[0]))
      fail_usage("{} runs replays, not {}: give the launcher and its options alone, as in -- {}", command,
                 part.words[0], example);
  }
}

}  // namespace a2av::launch
