#pragma once

#include "analysis/compare/comparison.hpp"
#include "report/document/document.hpp"

namespace a2av::report {

/// "4.00 KiB", or "imbalance 2"
std::string parameter_words(const Sweep& sweep, Id point, std::size_t parameter);
/// Of all of the point's parameters but that one.
std::vector<std::string> other_parameters(const Sweep& sweep, Id point, std::size_t parameter);

/// What each parameter does, and last what imbalance costs at which sizes.
void add_sweep_conclusion(Document& document, const Platform& platform);
/// Which of two platforms suffers more from imbalance.
std::string sufferer_text(const Platform& baseline, const Platform& other, const Ratio& slowdowns);

}  // namespace a2av::report
