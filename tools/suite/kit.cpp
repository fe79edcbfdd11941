#include "tools/suite/kit.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/outputs.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/base/work_folder.hpp"
#include "core/trace/file/container.hpp"
#include "core/trace/file/rank_log_format.hpp"
#include "core/trace/file/trace_file.hpp"

namespace a2av::suite {
namespace {

/// A kit goes to strangers, and its replays need none of this.
Trace traffic_alone(Trace trace) {
  trace.timings = {};
  trace.sites.clear();
  for (Call& call : trace.calls) call.site = no_id;
  trace.hosts.clear();
  trace.processes.clear();
  trace.tallies.clear();
  if (trace.rest) trace.rest->forget_times();
  trace.notes.clear();
  std::erase_if(trace.provenance, [](const auto& entry) {
    return entry.first != "about" && entry.first != "traffic" && entry.first != device_fact;
  });
  return trace;
}

std::string rank_list(const Requirements& requirements) {
  std::vector<std::string> counts;
  for (const Rank ranks : requirements.ranks) counts.push_back(std::to_string(ranks));
  return join(counts, ",");
}

std::string readme_text(const Manifest& manifest) {
  const Requirements& requirements = manifest.requirements;
  std::string members;
  for (const Member& member : manifest.members) {
    std::vector<std::string> identities;
    for (const MemberFile& file : member.files) identities.push_back(format_identity(file.identity));
    members +=
        fmt::format("| {} | {:g} | {} |\n", member.name, member.weight,
                    member.synthetic ? "generated: " + member.synthetic->family : join(identities, ", "));
  }
  return fmt::format(R"(# {0}, version {1}

This is a benchmark of MPI_Alltoallv. It needs a2av and your MPI library, and no application.

1. Unpack a2av, and put its `bin/` on your `PATH`. Load your MPI.
2. Go to a folder that all hosts share. Under Slurm, add your partition and account to this:

   ```
   sbatch KIT/run.sbatch KIT results
   ```

   Elsewhere, inside one allocation:

   ```
   a2av suite run KIT -o results{2} -- mpirun -np {{ranks}}
   ```

   `KIT` is this folder. Type `{{ranks}}` as it stands. If the job ends early, run the same command again: it goes on.
3. Send back the whole folder `results`, unchanged.

Rank counts: {3}. Ranks per node: {4}. Launches of each member: {5}.

You may tune the MPI library, the binding and the network. Change no file in this folder: the score checks that every
member ran as it was sent.

| Member | Weight | Trace |
|---|---|---|
{6})",
                     printable(manifest.name), manifest.version,
                     requirements.ranks.empty() ? " --ranks 40,80,160" : "",
                     requirements.ranks.empty() ? "as agreed" : rank_list(requirements),
                     requirements.ranks_per_node ? std::to_string(*requirements.ranks_per_node) : "as agreed",
                     requirements.launches.value_or(usual_launches), members);
}

std::string batch_script(const Requirements& requirements) {
  const Rank most = requirements.ranks.empty() ? 160 : std::ranges::max(requirements.ranks);
  const Rank per_node = requirements.ranks_per_node.value_or(std::min<Rank>(most, 40));
  return fmt::format(
      R"(#!/usr/bin/env bash
#   sbatch run.sbatch KIT RESULTS
# Load your MPI and put a2av on PATH first. LAUNCH='mpirun -np {{ranks}}' uses that instead of srun.
#SBATCH --job-name=a2av-suite
#SBATCH --nodes={0}
#SBATCH --ntasks-per-node={1}
#SBATCH --exclusive
#SBATCH --time=00:35:00
set -euo pipefail

srun="srun --nodes={{nodes}} --ntasks={{ranks}} --ntasks-per-node=$SLURM_NTASKS_PER_NODE"
read -ra launch <<<"${{LAUNCH:-$srun}}"
exec a2av suite run "${{1:?name the kit}}" -o "${{2:?name a folder for the results}}" --max-time "${{LIMIT:-30min}}" \
  {2}--ranks-per-node "$SLURM_NTASKS_PER_NODE" -- "${{launch[@]}}"
)",
      (most + per_node - 1) / per_node, per_node,
      requirements.ranks.empty()
          ? R"(--ranks "${RANKS:-${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * SLURM_NTASKS_PER_NODE))}}" )"
          : "");
}

std::string file_in_kit(const Member& member, const Trace& trace) {
  // No member's name has a comma.
  return member.files.size() > 1 ? fmt::format("{},{}.a2av", member.name, trace.ranks)
                                 : member.name + ".a2av";
}

/// A trace is one of them only if it has nothing but traffic: the user may have put a capture in its place.
std::vector<std::string> kit_files_in(const std::string& folder) {
  if (!has_mark(fmt::format("{}/{}", folder, manifest_file), "\"format_version\"")) return {};
  std::vector<std::string> names{std::string(manifest_file)};
  if (has_mark(folder + "/README.md", "This is a benchmark of MPI_Alltoallv. It needs a2av"))
    names.emplace_back("README.md");
  if (has_mark(folder + "/run.sbatch", "--job-name=a2av-suite")) names.emplace_back("run.sbatch");
  const Kit kit = read_kit(folder);
  for (const Member& member : kit.manifest.members) {
    for (const auto& [name, identity] : member.files) {
      const std::string path = fmt::format("{}/{}", folder, name);
      if (name != file_name(name) || !has_mark(path, trace_magic)) continue;
      const Trace trace = read_trace(path);
      if (name == file_in_kit(member, trace) && trace_identity(trace) == identity &&
          encode_trace(traffic_alone(trace)) == encode_trace(trace))
        names.push_back(name);
    }
  }
  return names;
}

}  // namespace

Trace Kit::trace_of(const MemberFile& file) const {
  const std::string path = folder + "/" + file.name;
  Trace trace = read_trace(path);
  if (trace_identity(trace) != file.identity)
    fail("{} is not the trace that {} names; get the kit again", path, manifest_file);
  return trace;
}

bool is_standard_kit(std::string_view name) {
  return name == "standard" || name == "standard-1" || name == "standard-2";
}

Kit read_kit(const std::string& path) {
  if (is_standard_kit(path) && !path_exists(fmt::format("{}/{}", path, manifest_file)))
    return standard_kit(path);
  finish_replacing(path);
  const std::string file = is_folder(path) ? fmt::format("{}/{}", path, manifest_file) : path;
  if (!path_exists(file) || !file.ends_with(".json"))
    fail("{} is not a kit, which is a folder with a {}; `a2av suite create` makes one", path, manifest_file);
  return {is_folder(path) ? path : absolute_path(path + "/.."),
          decode_record(read_text(file), file).manifest};
}

Kit standard_kit(std::string_view name) {
  return read_kit(
      installed_path(name == "standard-1" ? "share/a2av/patterns" : "share/a2av/patterns/applications"));
}

void write_kit(const std::string& folder, Manifest manifest, bool force) {
  check_manifest(manifest);
  if (has_files(folder) && !force)
    fail("{} exists; choose another folder, or add --force to replace the kit in it", folder);
  const std::vector<std::string> earlier = kit_files_in(folder);
  // All are read first, so that one that is missing leaves no half kit.
  std::vector<std::pair<std::string, std::string>> files;
  for (Member& member : manifest.members) {
    for (MemberFile& file : member.files) {
      for (const std::string& name : earlier) {
        if (absolute_path(file.name) == absolute_path(fmt::format("{}/{}", folder, name)))
          refuse_input(file.name);
      }
      const Trace trace = traffic_alone(read_trace(file.name));
      if (!trace.complete) warn(file.name + " is incomplete: its capture did not run to the end");
      file = {file_in_kit(member, trace), trace_identity(trace)};
      files.emplace_back(file.name, encode_trace(trace));
    }
  }
  files.insert(files.end(), {{"README.md", readme_text(manifest)},
                             {"run.sbatch", batch_script(manifest.requirements)},
                             {std::string(manifest_file), encode_manifest(manifest)}});
  const WorkFolder draft(folder);
  for (const auto& [name, bytes] : files) write_file(draft.path() + "/" + name, bytes);
  replace_files(folder, draft.path(), earlier);
}

}  // namespace a2av::suite
