#pragma once

#include "analysis/compare/comparison.hpp"
#include "analysis/experiments/design.hpp"
#include "report/document/document.hpp"

namespace a2av::report {

inline Bounds bounds_of(const Result& result) { return {result.model() != nullptr}; }

/// All of it, for `a2av info` and the page.
Document platform_document(const Platform& platform);
/// What a replay ends with. `agreement` sets it beside its application.
Document replay_document(const Platform& platform, const std::optional<Comparison>& agreement);
/// What a simulation ends with.
Document simulation_document(const Platform& platform);
Document link_check_document(const LinkCheck& check, const HostFigures& hosts);

// Parts that several documents have.

Figure context_facts(const Context& context, std::vector<std::pair<std::string, std::string>> facts = {});
void add_explanation(Document& document, const Platform& platform);
/// What a reader must know before trusting its times, unless the document has it.
void add_caveats(Document& document, const Context& context);
void add_caveats(Document& document, const Platform& platform);
/// What the median host delivers, and which hosts are slow.
void add_rates(Document& document, const Context& context, const HostFigures& hosts);
/// The slow hosts of a check of links and what to do, or why it names none.
std::vector<std::string> link_check_findings(const LinkCheck& check, const HostFigures& hosts);
Figure rates_figure(const Context& context, const HostFigures& hosts);
void add_hottest_links(Document& document, const PlacedLinks& placed);
/// Of the first placement and the fastest other, if there is a fabric.
void add_links(Document& document, const Design& design, const Platform& platform);

/// The command that does the same work as that result did, with those flags added.
std::string replay_again(const Result& result, std::vector<std::string> flags, std::string_view folder);
std::string explain_command(const Result& result);

}  // namespace a2av::report
