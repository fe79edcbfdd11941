#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "tests/unit/support.hpp"
#include "tools/launch/forwarding.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

launch::Launch captured(std::string_view line, launch::Environment environment = {}) {
  const auto given = words(line);
  return launch::with_capture({{given.begin(), given.end()}, std::move(environment)}, "/lib",
                              {{"A2AV_OUTPUT", "logs"}});
}

std::string captured_line(std::string_view line, launch::Environment environment = {}) {
  return join(captured(line, std::move(environment)).command, " ");
}

}  // namespace

TEST_CASE("nothing after the program's name changes") {
  const std::string launcher =
      GENERATE("", "mpirun", "mpirun -np 4 --oversubscribe", "mpiexec.hydra -n 2 -genv A b", "srun -n4 -l",
               "mpirun --unknown-switch", "mpirun -np 1 first : -np 1", "flux run -N 2",
               "timeout 10 mpirun env A=1", "srun --");
  const std::string program = GENERATE("./app", "/elsewhere/app", "3d_app", "sh");
  const std::string arguments =
      GENERATE("--tune fast", "--export=NONE", "--export NONE", "-envlist A", "-genvnone", "LD_PRELOAD=x",
               "--mca mca_base_env_list A", "-genv LD_PRELOAD x", "srun --export=NONE a", "env LD_PRELOAD=x",
               "--env-remove=*");
  const std::string line(trim(launcher + " " + program + " " + arguments));
  launch::Launch launch = captured(line);
  CHECK(join(launch.command, " ") == line);
  if (arguments == "--tune fast" && launcher.find("mpi") != std::string::npos) {
    CHECK(launch.environment["OMPI_MCA_mca_base_env_list"] == "LD_PRELOAD;A2AV_OUTPUT");
  } else {
    CHECK(launch.environment["OMPI_MCA_mca_base_envar_file_prefix"] == "/lib/a2av/forward.conf");
  }
}

TEST_CASE("the preload is added to whatever a launcher is told to export") {
  const auto [given, wanted] = GENERATE(table<std::string, std::string>({
      {"srun --export=NONE app", "srun --export=LD_PRELOAD,A2AV_OUTPUT app"},
      {"srun -p debug --export PATH app", "srun -p debug --export PATH,LD_PRELOAD,A2AV_OUTPUT app"},
      {"srun --export=ALL,X=1 app", "srun --export=ALL,X=1 app"},
      {"srun --export=X=1,ALL app", "srun --export=X=1,ALL app"},
      {"srun --export=LD_PRELOAD=x app",
       "srun --export=LD_PRELOAD=/lib/liba2av_capture.so:x,A2AV_OUTPUT app"},
      {"srun --export=NONE a : --export=NONE b",
       "srun --export=LD_PRELOAD,A2AV_OUTPUT a : --export=LD_PRELOAD,A2AV_OUTPUT b"},
      {"time salloc -N 2 -p big srun --export=NONE a",
       "time salloc -N 2 -p big srun --export=LD_PRELOAD,A2AV_OUTPUT a"},
      {"mpiexec -genvlist PATH app", "mpiexec -genvlist PATH,LD_PRELOAD,A2AV_OUTPUT app"},
      {"mpiexec -genvnone app", "mpiexec -genvlist LD_PRELOAD,A2AV_OUTPUT app"},
      {"mpiexec -envlist A a : -envnone b",
       "mpiexec -envlist A,LD_PRELOAD,A2AV_OUTPUT a : -envlist LD_PRELOAD,A2AV_OUTPUT b"},
      {"mpiexec --envnone --env LD_PRELOAD=x app",
       "mpiexec --envlist LD_PRELOAD,A2AV_OUTPUT --env LD_PRELOAD=/lib/liba2av_capture.so:x app"},
      {"mpiexec -genv LD_PRELOAD x.so app", "mpiexec -genv LD_PRELOAD /lib/liba2av_capture.so:x.so app"},
      {"mpirun --map-by node -x LD_PRELOAD=x app",
       "mpirun --map-by node -x LD_PRELOAD=/lib/liba2av_capture.so:x app"},
      {"mpirun --tune a app", "mpirun --tune a,/lib/a2av/forward.conf app"},
      {"mpirun --tune a app --tune b", "mpirun -x A2AV_OUTPUT -x LD_PRELOAD --tune a app --tune b"},
      {"mpirun --mca mca_base_env_list A;LD_PRELOAD=x app",
       "mpirun --mca mca_base_env_list A;LD_PRELOAD=/lib/liba2av_capture.so:x;A2AV_OUTPUT app"},
      {"flux run --env-remove=* -n 2 app",
       "flux run --env-remove=* --env=LD_PRELOAD --env=A2AV_OUTPUT -n 2 app"},
  }));
  CHECK(captured_line(given) == wanted);
}

TEST_CASE("the variables that narrow a launcher's exports are extended too") {
  const std::string name = GENERATE("SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV");
  CHECK(captured("./job.sh", {{name, "NONE"}}).environment[name] == "LD_PRELOAD,A2AV_OUTPUT");
  CHECK(captured("mpiexec app", {{"PALS_ENVLIST", "A"}}).environment["PALS_ENVLIST"] ==
        "A,LD_PRELOAD,A2AV_OUTPUT");
  CHECK(captured("mpiexec app", {{"PALS_ENVALL", "0"}}).environment["PALS_ENVLIST"] ==
        "LD_PRELOAD,A2AV_OUTPUT");
}

TEST_CASE("a preload that srun would not have exported stays behind") {
  CHECK(captured_line("srun --export=NONE app", {{"LD_PRELOAD", "mine.so"}}) ==
        "srun --export=LD_PRELOAD=/lib/liba2av_capture.so,A2AV_OUTPUT app");
}
