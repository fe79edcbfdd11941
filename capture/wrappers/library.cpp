// What liba2av_capture.so is for, and the names that it exports.

#include "capture/wrappers/functions.hpp"
#include "core/preload/exports.hpp"
#include "core/preload/resolve.hpp"

namespace a2av::preload {
namespace {

#define NAMES(function, arguments, nesting) #function, "P" #function,
constinit auto capture_exports = exports_named(std::to_array<const char*>(
    {A2AV_WRAPPED_FUNCTIONS(NAMES) A2AV_REST_FUNCTIONS(NAMES) A2AV_FUNCTIONS_WITH_CALLBACKS(NAMES)}));

[[gnu::constructor]] void load_capture() { correct_exports(capture_exports); }

}  // namespace

constinit const Purpose purpose{"recorder", "nothing is captured"};

}  // namespace a2av::preload
