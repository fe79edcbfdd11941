#pragma once

#include <array>
#include <string_view>

namespace a2av::figures {

/// A drawing has the light one, and a dark page puts the other in its place. So no two have the same light
/// one.
struct Colour {
  std::string_view light;
  std::string_view dark;
};

inline constexpr Colour paper{"#ffffff", "#1a1e24"};
inline constexpr Colour ink{"#1c2027", "#e7e9ec"};
inline constexpr Colour soft_ink{"#5c636e", "#a2aab5"};
inline constexpr Colour rule_ink{"#dedcd5", "#323842"};
inline constexpr Colour plain{"#8b929c", "#737c88"};
inline constexpr Colour good{"#18794e", "#55c48f"};
inline constexpr Colour bad{"#bb3a26", "#f08570"};
inline constexpr std::array single_colours{paper, ink, soft_ink, rule_ink, plain, good, bad};

inline constexpr auto series_colours = std::to_array<Colour>({{"#2f6fb7", "#5d9be0"},
                                                              {"#e08a2b", "#eba24f"},
                                                              {"#2a9d8f", "#47bfb0"},
                                                              {"#9a5fb5", "#b98ad1"},
                                                              {"#c9485b", "#e5788a"},
                                                              {"#7f8a36", "#a9b557"},
                                                              {"#4fb0d9", "#8ad3f0"},
                                                              {"#8a6a4f", "#b8977a"}});
/// From teal to red, for curves that follow one another.
inline constexpr auto ordered_colours = std::to_array<Colour>({{"#8fd3c7", "#a5e3d8"},
                                                               {"#57bdb8", "#6fd1cc"},
                                                               {"#33a3bd", "#55bcd6"},
                                                               {"#2f86c0", "#58a6e0"},
                                                               {"#3f68bd", "#6c90e6"},
                                                               {"#5d4fb3", "#9082e8"},
                                                               {"#8243a8", "#b379d9"},
                                                               {"#a63b93", "#d570c3"},
                                                               {"#c23a70", "#ec6f9f"},
                                                               {"#d1484b", "#f57d7f"},
                                                               {"#c4581a", "#f7914f"}});
inline constexpr auto load_colours = std::to_array<Colour>({{"#b9c6d6", "#44505f"},
                                                            {"#6f9fd0", "#4f83bd"},
                                                            {"#e9b949", "#d9b04a"},
                                                            {"#e07b2b", "#f08a3c"},
                                                            {"#b3261e", "#ff5d52"}});

}  // namespace a2av::figures
