#include "document/secrets_by_form.hpp"

#include <algorithm>

#include "document/character_set.hpp"
#include "document/text.hpp"

namespace moeconf {
namespace {

/// How a service starts its tokens, and the fewest characters that one has after that.
struct TokenPrefix {
  std::string_view text;
  std::size_t leastRest;
};

constexpr TokenPrefix kTokenPrefixes[] = {
    {"hf_", 20},    {"sk-", 16},   {"ghp_", 20},  {"gho_", 20}, {"ghs_", 20}, {"github_pat_", 20},
    {"glpat-", 16}, {"xoxb-", 16}, {"xoxp-", 16}, {"AKIA", 16}, {"AIza", 30}, {"eyJ", 30},
};

/// A name such as `hf_models_Qwen3_30B` is made of short words. A token has a long run of letters
/// with digits or capitals among them.
bool looksRandom(std::string_view word) {
  constexpr std::size_t kShortestRun = 8;

  const auto isUnusual = [](char c) { return isDigit(c) || (c >= 'A' && c <= 'Z'); };
  return std::ranges::any_of(split(word, "_-."), [&](std::string_view run) {
    return run.size() >= kShortestRun && std::ranges::count_if(run, isUnusual) > 2;
  });
}

bool isWellKnownToken(std::string_view word) {
  return std::ranges::any_of(kTokenPrefixes, [&](const TokenPrefix& prefix) {
    return word.starts_with(prefix.text) && word.size() >= prefix.text.size() + prefix.leastRest &&
           looksRandom(word);
  });
}

/// `rest` follows the scheme. People leave `@`, `/` and `#` in a password as they are, so the last
/// `@` ends it.
std::optional<std::string_view> passwordInUrl(std::string_view rest) {
  // A user without a password is a token, if it is too long for a name.
  constexpr std::size_t kLongestUserName = 15;
  static constexpr CharacterSet kUrlEnds(" \t\n\"");

  const std::string_view url = kUrlEnds.textBefore(rest.substr(0, rest.find("://")));
  const std::size_t at = url.rfind('@');
  if (at == std::string_view::npos) {
    return std::nullopt;
  }

  const std::string_view user = url.substr(0, std::min(url.find(':'), at));
  const std::string_view host = url.substr(0, url.find('/'));
  const bool isHostAndPort = !contains(host, "@") && allDigits(host.substr(host.find(':') + 1)) &&
                             !contains(url.substr(at), ":");
  if (contains(user, "/") || isHostAndPort) {
    return std::nullopt;
  }

  if (user.size() < at) {
    return url.substr(user.size() + 1, at - user.size() - 1);
  }
  if (user.size() > kLongestUserName || looksRandom(user)) {
    return user;
  }
  return std::nullopt;
}

/// `rest` follows the colon of `user:password@proxy`. An image's `name:tag@sha256:digest` has the
/// same form.
std::optional<std::string_view> passwordWithoutScheme(std::string_view rest) {
  constexpr std::size_t kLongestLogin = 200;
  static constexpr CharacterSet kLoginEnds(" \t\n\"'/,");

  const std::string_view login = kLoginEnds.textBefore(rest.substr(0, kLongestLogin));
  const std::size_t at = login.rfind('@');
  if (at == std::string_view::npos || login.substr(at).starts_with("@sha")) {
    return std::nullopt;
  }
  return login.substr(0, at);
}

/// `rest` follows `-----BEGIN`.
std::optional<std::string_view> privateKey(std::string_view rest) {
  constexpr std::string_view kHeadingEnd = "PRIVATE KEY-----";
  constexpr std::size_t kLongestHeading = 40;

  const std::size_t at = rest.substr(0, kLongestHeading).find(kHeadingEnd);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  rest.remove_prefix(at + kHeadingEnd.size());
  return trim(rest.substr(0, rest.find("-----END")));
}

}  // namespace

std::optional<std::string_view> secretByForm(std::string_view word, std::string_view after) {
  constexpr std::string_view kAfterScheme = "://";
  static constexpr CharacterSet kBearerEnds(" \t\n'\"\\,");

  if (isWellKnownToken(word)) {
    return word;
  }
  if (after.starts_with(kAfterScheme)) {
    return passwordInUrl(after.substr(kAfterScheme.size()));
  }
  if (after.starts_with(':') && word != "mailto") {
    return passwordWithoutScheme(after.substr(1));
  }
  if (oneOf(word, {"Bearer", "bearer"}) && after.starts_with(' ')) {
    return kBearerEnds.textBefore(after.substr(1));
  }
  if (word == "-----BEGIN") {
    return privateKey(after);
  }
  return std::nullopt;
}

}  // namespace moeconf
