// A communicator takes its algorithm from a control variable when it is made. So each algorithm gets a
// duplicate that is made while the variable names it.

#include "exchange/methods/open_mpi.hpp"

#include <cstdlib>

#include "core/base/error.hpp"
#include "exchange/methods/components.hpp"
#include "exchange/methods/library.hpp"

namespace a2av::exchange {
namespace {

class ControlVariable {
 public:
  explicit ControlVariable(const char* name) {
    // Started once and left on: each start makes Open MPI load and register all its components again.
    static const bool started = [] {
      int level = 0;
      MPI_Query_thread(&level);  // Open MPI takes the level asked for here as its own too
      return MPI_T_init_thread(level, &level) == MPI_SUCCESS;
    }();
    int index = 0;
    int count = 0;
    if (!started || MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS ||
        MPI_T_cvar_handle_alloc(index, nullptr, &handle_, &count) != MPI_SUCCESS) {
      fail("the ompi-* exchanges need Open MPI with its tuned collectives, and this library has no {}", name);
    }
  }
  ControlVariable(const ControlVariable&) = delete;
  ControlVariable& operator=(const ControlVariable&) = delete;
  ~ControlVariable() { MPI_T_cvar_handle_free(&handle_); }

  [[nodiscard]] int read() const {
    int value = 0;
    MPI_T_cvar_read(handle_, &value);
    return value;
  }
  void write(int value) const {
    if (MPI_T_cvar_write(handle_, &value) != MPI_SUCCESS)
      fail("this Open MPI does not let its MPI_Alltoallv algorithm be switched");
  }

 private:
  MPI_T_cvar_handle handle_{};
};

constexpr const char* algorithm_variable = "coll_tuned_alltoallv_algorithm";

}  // namespace

std::unique_ptr<Exchange> make_with_algorithm(Communicator& communicator, const Call& call, int algorithm) {
  OwnedComm& duplicate = communicator.by_algorithm[algorithm];
  if (!duplicate) {
    const ControlVariable variable(algorithm_variable);
    const int before = variable.read();
    MPI_Comm comm = MPI_COMM_NULL;
    variable.write(algorithm);
    MPI_Comm_dup(communicator.recorded(), &comm);
    variable.write(before);
    duplicate = OwnedComm(comm);
  }
  return make_library_call(communicator, duplicate.get(), call,
                           {Collective::alltoallv, Mode::blocking, call.form.in_place});
}

void allow_open_mpi_algorithms() { setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 1); }

void require_open_mpi_algorithms() {
  if (const std::string component = alltoallv_component(); !may_be_tuned(component))
    fail("the ompi-* exchanges are algorithms of Open MPI's component tuned, and here {} takes the call",
         component);
  const ControlVariable variable(algorithm_variable);
  variable.write(variable.read());
}

bool has_open_mpi_algorithms() try {
  require_open_mpi_algorithms();
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace a2av::exchange
