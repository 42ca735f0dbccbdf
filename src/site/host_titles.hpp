#pragma once

#include "site/host_keys.hpp"

// The titles under which inventories give the keys of a host.
namespace moeconf {

/// How strongly a title claims its key, from the weakest to the strongest.
enum class TitleRank {
  /// `host`, `node` or `server`, which may hold the name or the address.
  Vague,
  /// The title names the management network.
  Management,
  /// People give this title to the key, but also to other things.
  Likely,
  /// A vague title above addresses. Only the column's values can tell this.
  VagueAboveAddresses,
  /// The title names the network that carries the service.
  Service,
  /// The spec's name for the key, or a title that can mean nothing else.
  Exact,
};

struct TitleMeaning {
  HostKey key;
  TitleRank rank;
};

/// A vague title counts as the name.
std::optional<TitleMeaning> meaningOfTitle(std::string_view title);
std::optional<HostKey> hostKeyTitled(std::string_view title);

/// Finds a key by the spec's name for it, in any letter case and with or without `_` and `-`.
std::optional<HostKey> hostKeyNamed(std::string_view word);

/// Finds the key that an unknown title is probably a misspelling of.
std::optional<HostKey> hostKeyNear(std::string_view title);

/// Returns a title in the form in which it is compared: folded, without punctuation, and in UTF-8
/// even if it was saved as GBK.
std::string normalTitle(std::string_view title);

bool isVagueTitle(std::string_view title);
bool isPasswordTitle(std::string_view title);

/// True for the title of an address at which no host can serve, such as a BMC's or a gateway's.
bool isTitleOfOtherAddress(std::string_view title);

}  // namespace moeconf
