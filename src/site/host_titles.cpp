#include "site/host_titles.hpp"

#include "site/gbk.hpp"
#include "site/title_table.hpp"

namespace moeconf {
namespace {

/// Removes the first word from a list of the title table.
std::string_view takeListedWord(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

bool listsWord(std::string_view words, std::string_view wanted) {
  while (!words.empty()) {
    if (takeListedWord(words) == wanted) {
      return true;
    }
  }
  return false;
}

bool containsListedWord(std::string_view title, std::string_view words) {
  while (!words.empty()) {
    if (contains(title, takeListedWord(words))) {
      return true;
    }
  }
  return false;
}

/// The rank that the rest of a title gives to its noun.
std::optional<TitleRank> rankOfNoun(std::string_view title, std::string_view noun) {
  if (title.starts_with(noun)) {
    title.remove_prefix(noun.size());
  } else if (title.ends_with(noun)) {
    title.remove_suffix(noun.size());
  } else {
    return std::nullopt;
  }

  if (title.empty()) {
    return TitleRank::Likely;
  }
  for (const titles::Networks& networks : titles::kNetworks) {
    if (listsWord(networks.words, title)) {
      return networks.rank;
    }
  }
  return std::nullopt;
}

std::optional<TitleMeaning> meaningOfCompound(std::string_view title) {
  for (const titles::Nouns& nouns : titles::kNouns) {
    std::string_view words = nouns.words;
    while (!words.empty()) {
      if (const auto rank = rankOfNoun(title, takeListedWord(words))) {
        return TitleMeaning{nouns.key, *rank};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<TitleMeaning> meaningOfTitle(std::string_view title) {
  const std::string wanted = normalTitle(title);
  if (const auto key = hostKeyNamed(wanted)) {
    return TitleMeaning{*key, TitleRank::Exact};
  }

  for (const titles::WholeTitles& whole : titles::kWholeTitles) {
    if (listsWord(whole.words, wanted)) {
      return whole.meaning;
    }
  }
  return meaningOfCompound(wanted);
}

std::optional<HostKey> hostKeyTitled(std::string_view title) {
  const auto meaning = meaningOfTitle(title);
  if (!meaning) {
    return std::nullopt;
  }
  return meaning->key;
}

std::optional<HostKey> hostKeyNamed(std::string_view word) {
  const std::string wanted = folded(word);
  for (const std::string_view name : kNames<HostKey>) {
    if (name.size() == wanted.size() && lower(name) == wanted) {
      return enumNamed<HostKey>(name);
    }
  }
  return std::nullopt;
}

std::optional<HostKey> hostKeyNear(std::string_view title) {
  Strings candidates = namesOf<HostKey>();
  candidates.emplace_back("hostname");
  candidates.emplace_back("ipaddress");

  // A word with another first letter is another word: `services` is not `devices`.
  const std::string initial = lower(title.substr(0, 1));
  std::erase_if(candidates, [&](const std::string& name) { return !name.starts_with(initial); });

  const auto meant = nearest(title, candidates);
  if (!meant) {
    return std::nullopt;
  }
  return hostKeyTitled(*meant);
}

std::string normalTitle(std::string_view title) {
  // Every known title is far shorter. The limit bounds the work on a file that is not a table.
  constexpr std::size_t kLongestTitle = 80;
  title = title.substr(0, kLongestTitle);

  std::string text = folded(titleFromGbk(title).value_or(std::string(title)));
  for (const std::string_view mark : {"*", ".", "\n", "(", ")", "（", "）"}) {
    if (contains(text, mark)) {
      text = replaced(text, mark, "");
    }
  }
  return text;
}

bool isVagueTitle(std::string_view title) {
  const auto meaning = meaningOfTitle(title);
  return meaning && meaning->rank == TitleRank::Vague;
}

bool isPasswordTitle(std::string_view title) {
  return containsListedWord(normalTitle(title), titles::kPasswordWords);
}

bool isTitleOfOtherAddress(std::string_view title) {
  return containsListedWord(normalTitle(title), titles::kOtherAddressWords);
}

}  // namespace moeconf
