// The defaults pull weakly on the fit. Large messages tell the rates, and empty ones the latencies.
#include "model/fit/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "model/fit/candidate.hpp"
#include "model/fit/checks.hpp"

namespace a2av::model {
namespace {

/// The 95% point of χ² with one degree of freedom.
constexpr double usual_allowance = 3.84;

/// How many times as large, or as small, the furthest parameter is.
double distance_between(const Parameters& a, const Parameters& b) {
  double furthest = a.library == b.library ? 1 : INFINITY;
  for (const ParameterRow& row : parameter_table)
    furthest = std::fmax(furthest, std::fmax(a.*row.field / b.*row.field, b.*row.field / a.*row.field));
  return furthest;
}

std::vector<Parameters> alternatives_to(Candidate& best, const std::deque<Candidate>& all, double allowance) {
  std::vector<Parameters> found;
  for (const Candidate& other : all) {
    if (&other != &best && other.cost() <= best.cost() + allowance) found.push_back(other.best());
  }
  for (const Vector& point : best.fit().far_points(allowance)) found.push_back(best.parameters_at(point));
  const Parameters centre = best.best();
  std::ranges::stable_sort(found, std::greater(),
                           [&](const Parameters& each) { return distance_between(each, centre); });
  std::erase_if(found, [&](const Parameters& each) { return distance_between(each, centre) < 1.01; });
  // The others are not known at all, and need only two sets between them.
  for (const double factor : {4.0, 0.25}) {
    Parameters unknowns = centre;
    for (std::size_t i = 0; const ParameterRow& row : parameter_table) {
      // Even on one machine, crowding comes and goes with the size.
      if (best.is_idle(i++) || row.field == &Parameters::crowding_time)
        row.slow_down(unknowns, row.told == Told::by_any ? factor : factor > 1 ? row.most : row.least);
    }
    found.insert(found.begin(), unknowns);
  }
  return found;
}

std::vector<std::string> undetermined_in(const ParameterSets& platform) {
  constexpr double widest_pinned = 2;
  std::vector<std::string> names;
  if (std::ranges::any_of(platform.alternatives, [&](const Parameters& each) {
        return library_text(each.library) != library_text(platform.best.library);
      }))
    names.emplace_back("algorithm");
  for (const ParameterRow& row : parameter_table) {
    if (const auto [least, most] = span_of(platform, row);
        row.told == Told::by_any && most > widest_pinned * least)
      names.emplace_back(row.name);
  }
  return names;
}

Candidate& cheapest(std::deque<Candidate>& candidates) {
  return *std::ranges::min_element(candidates, {}, &Candidate::cost);
}

/// What the measured nodes lose says a little of what more will.
void carry_losses_on(ParameterSets& platform, const Parameters& defaults) {
  constexpr double own_share = 0.25;
  for (const auto& [measured, further] :
       {std::pair(&Parameters::link_loss, &Parameters::further_link_loss),
        std::pair(&Parameters::message_loss, &Parameters::further_message_loss)}) {
    const double more = own_share * (platform.best.*measured - defaults.*measured);
    platform.best.*further = std::max(0.0, platform.best.*further + more);
    for (Parameters& alternative : platform.alternatives)
      alternative.*further =
          std::max(0.0, alternative.*further + (alternative.*further < defaults.*further ? 0 : more));
  }
}

/// Returns the libraries that are to be tried.
std::vector<Library> gather(const FitSources& sources, FitData& data, Calibration& calibration) {
  std::vector<Library> libraries{{},
                                 {Algorithm::linear},
                                 {Algorithm::pairwise, EmptyMessages::skipped},
                                 {Algorithm::linear, EmptyMessages::skipped},
                                 library_with(Algorithm::scattered)};
  Rank& nodes = data.defaults.measured_nodes = 2;
  for (const auto& input : sources.inputs) {
    if (!has_times_to_fit(*input)) fail("{} has no times to fit", input->name);
    if (fitted_work(*input) > max_fitted_work)
      fail("{} has calls that are too large to fit; calibrate on a smaller run, or with a launcher",
           input->name);
    std::ranges::move(fitted_batches(*input), std::back_inserter(data.batches));
    nodes = std::max(nodes, input->wiring.hosts);
    if (!input->library || !calibration.mpi.empty()) continue;
    libraries = {*input->library};
    calibration.mpi = input->mpi.substr(0, input->mpi.find_first_of(",\n"));
  }
  if (sources.tables.empty()) return libraries;
  // Equal messages hardly tell the algorithms apart.
  if (calibration.mpi.empty()) {
    const TimesRow& first = sources.tables[0].rows[0];
    libraries = {library_of(first)};
    calibration.mpi =
        library_named({first.library}) ? first.library : "MPICH, for a library whose own is not public";
  }
  data.table_calls = calls_of(sources.tables, libraries[0]);
  const TableCall first = data.table_calls[0];
  std::erase_if(data.table_calls, [](const TableCall& call) { return !call.obstacle.empty(); });
  if (data.table_calls.empty()) fail("the model can run no row of {}: {}", first.table->name, first.obstacle);
  for (const TableCall& call : data.table_calls) {
    nodes = std::max(nodes, call.row->nodes);
    calibration.platform.ranks_per_node =
        std::max(calibration.platform.ranks_per_node, call.row->ranks_per_node);
  }
  return libraries;
}

}  // namespace

double fitted_work(const FitInput& input) {
  double most = 0;
  const Scenario& scenario = input.runs[0].scenario;
  for (const Batch& batch : scenario.batches())
    most = std::max(most, scenario.work(batch, input.library.value_or(Library())));
  return most;
}

bool has_times_to_fit(const FitInput& input) { return !fitted_batches(input).empty(); }

Calibration calibrate(const FitSources& sources, const Parameters& defaults) {
  constexpr int first_iterations = 2;
  constexpr int most_iterations = 20;
  constexpr Bytes eager_limit_of_tcp = 64 << 10;

  Calibration calibration;
  FitData data{.defaults = defaults};
  std::deque<Candidate> candidates;
  for (const Library& library : gather(sources, data, calibration))
    candidates.emplace_back(data, library).fit().improve(first_iterations);
  for (Candidate& candidate : candidates) {
    if (candidate.cost() <= 2 * (cheapest(candidates).cost() + usual_allowance))
      candidate.fit().improve(most_iterations);
  }
  const auto try_from = [&](const Parameters& start) {
    const double before = cheapest(candidates).cost();
    LeastSquares& fit = candidates.emplace_back(cheapest(candidates), start).fit();
    fit.improve(first_iterations);
    if (fit.cost() < before + usual_allowance) fit.improve(most_iterations);
  };
  // With one stream on each host, a slow link looks like a slow core. Links differ far more than cores do.
  if (Parameters swapped = cheapest(candidates).best();
      swapped.off_node_rate < Parameters().off_node_rate / 4) {
    swapped.link_rate =
        std::min(swapped.link_rate, std::exchange(swapped.off_node_rate, Parameters().off_node_rate));
    try_from(swapped);
  }
  // Where the two directions of a link share it, that is too far from the default for the fit to find.
  if (Parameters shared = cheapest(candidates).best(); cheapest(candidates).misfit() > 2 * least_error) {
    shared.two_way_cost = 0.5;
    try_from(shared);
  }
  Candidate* best = &cheapest(candidates);
  Parameters more_eager = best->best();
  more_eager.library.eager.usual = eager_limit_of_tcp;
  candidates.emplace_back(*best, more_eager).fit().improve(first_iterations);
  if (candidates.back().cost() < best->cost() - 1) {
    best = &candidates.back();
    best->fit().improve(most_iterations);
  } else {
    candidates.pop_back();
  }
  // With the steps in size out of the way, what is left tells the losses.
  std::deque<Candidate> refined;
  for (int turn = 0; turn < 3 && !data.table_calls.empty(); ++turn) {
    if (turn > 0) best->fit().improve(most_iterations);
    Parameters with_factors = best->best();
    fit_size_factors(data.table_calls, with_factors);
    best = &refined.emplace_back(*best, with_factors);
  }
  if (!refined.empty()) candidates.clear();

  ParameterSets& platform = calibration.platform;
  const double misfit = best->misfit();
  platform.best = best->best();
  platform.error = std::hypot(least_error, 2 * misfit);
  // Where even the best fits badly, the data decide less.
  platform.alternatives =
      alternatives_to(*best, candidates, usual_allowance * std::max(1.0, misfit / least_error));
  carry_losses_on(platform, defaults);
  calibration.undetermined = undetermined_in(platform);
  for (std::size_t i = 0; const ParameterRow& row : parameter_table) {
    if (best->is_idle(i++) && row.told != Told::by_any) calibration.published.emplace_back(row.name);
  }
  for (const auto& input : sources.inputs) calibration.inputs.push_back(set_beside(*input, platform.best));
  for (const TimesTable& table : sources.tables) {
    FittedInput& sums = calibration.inputs.emplace_back(FittedInput{table.name});
    for (const TableCall& call : data.table_calls) {
      sums.measured += call.table == &table ? call.row->seconds : 0;
      sums.predicted += call.table == &table ? call.seconds(platform.best) : 0;
    }
  }
  return calibration;
}

}  // namespace a2av::model
